"""`issues`: where each watched issue stands."""

from collections.abc import Sequence

from ledger.claims.workspace import Workspace, overlap
from ledger.history.reading import open_history
from ledger.history.standing import standings
from ledger.model.reports.issues import Tracked
from ledger.tracking.stages import track


def watched(
    workspace: Workspace, vendors: Sequence[str], stages: Sequence[str], triages: Sequence[str]
) -> list[Tracked]:
    with open_history(workspace.root) as history:
        found = track(workspace.watches, standings(workspace.claims, history), history)
    return [
        tracked
        for tracked in found
        if overlap(vendors, [tracked.watch.vendor])
        and overlap(stages, [tracked.stage])
        and overlap(triages, [tracked.watch.triage])
    ]
