"""Whether an example gave what it shows, and what may explain it if it did not."""
