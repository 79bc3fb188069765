"""Warnings about the history, which stop nothing."""

from functools import cache


@cache
def warn(message: str) -> None:
    """Once, though a command opens the history many times."""
    import logging

    logging.getLogger("ledger").warning("ledger: %s", message)
