"""Python's package indexes: which are asked, and what they list."""
