"""Child processes, and the walls around those that run a vendor's code."""
