"""Moved to `ledger.model.values`."""

from ledger.model.values import plain_words as plain_words
