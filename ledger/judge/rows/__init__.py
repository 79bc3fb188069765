"""Figures and comparisons that follow from many rows."""
