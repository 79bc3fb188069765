"""The Python API. Each function returns what its command prints with `--json`."""

import os
from collections.abc import Sequence

from ledger.claims.workspace import Selection, find_root, load_workspace
from ledger.model.values import Record

Folder = str | os.PathLike[str] | None


def verify(workspace: Folder = None, ids: Sequence[str] = (), *, record: bool = True) -> Record:
    """Runs the claims that `ids` match, or all of them."""
    from ledger.actions.verify import VerifyOptions, verify
    from ledger.model.progress import NoProgress
    from ledger.publish.verification import verify_json

    options = VerifyOptions(_selection(ids), record=record)
    report = verify(load_workspace(find_root(workspace)), options, NoProgress())
    if report.interrupted:
        raise KeyboardInterrupt
    return verify_json(report)


def status(workspace: Folder = None, ids: Sequence[str] = ()) -> Record:
    """The standing verdicts of the claims that `ids` match, or of all."""
    from ledger.actions.lookup import selected_standings
    from ledger.history.reading import open_history
    from ledger.publish.status import status_json

    loaded = load_workspace(find_root(workspace))
    with open_history(loaded.root) as history:
        return status_json(selected_standings(loaded, history, _selection(ids)))


def _selection(ids: Sequence[str]) -> Selection:
    return Selection([ids] if isinstance(ids, str) else ids)
