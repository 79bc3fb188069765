"""Watched issues: how far each fix has come."""
