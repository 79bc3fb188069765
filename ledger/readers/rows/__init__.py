"""Rows of JSON, JSON Lines and CSV, as streams."""
