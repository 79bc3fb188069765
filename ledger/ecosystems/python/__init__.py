"""Python's packages, through an index and uv."""
