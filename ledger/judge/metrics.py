"""Moved to `ledger.judge.rows.metrics`."""

from ledger.judge.rows.metrics import Counts as Counts
from ledger.judge.rows.metrics import Recomputed as Recomputed
from ledger.judge.rows.metrics import check_metric as check_metric
from ledger.judge.rows.metrics import is_of_ranks as is_of_ranks
from ledger.judge.rows.metrics import numbers as numbers
from ledger.judge.rows.metrics import of_ranks as of_ranks
from ledger.judge.rows.metrics import rank as rank
from ledger.judge.rows.metrics import recompute as recompute
from ledger.judge.rows.metrics import score as score

import sys  # isort: skip

sys.modules[__name__] = sys.modules["ledger.judge.rows.metrics"]
