"""`log`: the entries of the history, oldest first."""

from ledger.claims.workspace import Workspace
from ledger.history.lookup import entries_named
from ledger.history.reading import open_history
from ledger.model.reports.entries import Logged


def log(workspace: Workspace, name: str | None) -> list[Logged]:
    with open_history(workspace.root) as history:
        return [
            Logged(entry, retracted=bool(history.corrections.retraction_of(entry)))
            for entry in entries_named(workspace, history, name)
        ]
