"""Markdown, reStructuredText and plain text, as their readers see them."""
