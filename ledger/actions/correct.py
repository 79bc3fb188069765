"""The old home of these commands."""

from ledger.actions.redact import redact as redact
from ledger.actions.retire import retire as retire
from ledger.actions.retract import retract as retract
