"""A run's context, checking one claim, and checking many."""
