"""Uses that were typed as questions: their answers at one release, and over a range."""
