"""Keeps secrets and local details out of what is shown or recorded."""
