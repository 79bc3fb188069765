"""Whether the code works at each end of a dependency's range, and where it stops working."""
