"""`status`: the standing verdicts, now or at an earlier time."""

from ledger.claims.workspace import Selection, Workspace
from ledger.history.lookup import selected_standings
from ledger.history.reading import History, open_history
from ledger.model.standing import Standing


def status(
    workspace: Workspace, selection: Selection, time: str | None = None, *, hindsight: bool = True
) -> list[Standing]:
    """Without `hindsight`, corrections that were made after `time` are not applied."""
    with open_history(workspace.root) as present:
        history = History(present.index, time, hindsight)
        return selected_standings(workspace, history, selection)
