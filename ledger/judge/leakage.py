"""Moved to `ledger.judge.rows.leakage`."""

from ledger.judge.rows.leakage import repeats as repeats
