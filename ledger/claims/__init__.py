"""Reads and validates claim files, with the position of every mistake."""
