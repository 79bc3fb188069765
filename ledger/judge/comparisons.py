"""Moved to `ledger.judge.rows.comparisons`."""

from ledger.judge.rows.comparisons import ScoredSide as ScoredSide
from ledger.judge.rows.comparisons import compare as compare
from ledger.judge.rows.comparisons import unfairness as unfairness
