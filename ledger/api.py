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
    from ledger.publish.json_reports import verify_json

    options = VerifyOptions(_selection(ids), record=record)
    report = verify(load_workspace(find_root(workspace)), options, NoProgress())
    if report.interrupted:
        raise KeyboardInterrupt
    return verify_json(report)


def status(workspace: Folder = None, ids: Sequence[str] = ()) -> Record:
    """The standing verdicts of the claims that `ids` match, or of all."""
    from ledger.actions.history import status
    from ledger.publish.json_reports import status_json

    return status_json(status(load_workspace(find_root(workspace)), _selection(ids)))


def _selection(ids: Sequence[str]) -> Selection:
    return Selection([ids] if isinstance(ids, str) else ids)
