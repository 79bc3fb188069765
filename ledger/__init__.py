"""Check what vendors claim against the real thing, and keep every change of verdict."""

__version__ = "0.1.0"
