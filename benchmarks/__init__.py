"""`make bench`: each piece of work beside its baseline, in one run, as a ratio."""
