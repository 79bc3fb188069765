"""Verdicts on measured times."""
