"""Requests and downloads, with the user's logins and certificates."""
