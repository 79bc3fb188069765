"""Issues, pull requests and comments, through GitHub's API."""
