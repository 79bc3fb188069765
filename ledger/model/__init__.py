"""Frozen types and the error hierarchy. Imports nothing else of ours."""
