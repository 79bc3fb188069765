"""What vendors keep outside their packages: git repositories and GitHub."""
