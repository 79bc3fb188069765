"""Claims from the user's own code."""
