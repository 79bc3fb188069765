"""The old home of these look-ups."""

from ledger.actions.issues import watched
from ledger.history.lookup import by_name, find, selected_standings
from ledger.history.lookup import entries_named as log

__all__ = ["by_name", "find", "log", "selected_standings", "watched"]
