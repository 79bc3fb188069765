"""Moved to `ledger.judge.rows.statistics`."""

from ledger.judge.rows.statistics import mcnemar as mcnemar
from ledger.judge.rows.statistics import paired_permutation as paired_permutation
from ledger.judge.rows.statistics import rows_needed as rows_needed
from ledger.judge.rows.statistics import wilson_interval as wilson_interval
