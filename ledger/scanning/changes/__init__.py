"""What is new in a change: against a git revision, or after an upgrade."""
