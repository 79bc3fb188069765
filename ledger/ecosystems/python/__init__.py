"""Python's packages, through an index and uv."""

# Fixed for probes, so that the order of a set is the same in every run.
HASH_SEED = "0"
