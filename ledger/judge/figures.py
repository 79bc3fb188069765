"""Moved to `ledger.judge.values.figures`."""

from ledger.judge.values.figures import parse_figure as parse_figure
from ledger.judge.values.figures import rounds_to as rounds_to
from ledger.judge.values.figures import states as states
