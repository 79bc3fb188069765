"""`status`, `log`, `show` and `issues`: what the history says, now or at an earlier time."""

from collections.abc import Sequence

from ledger.claims.workspace import Selection, Workspace, overlap
from ledger.history.lookup import entries_named, find, selected_standings
from ledger.history.reading import History, open_history
from ledger.history.standing import standings
from ledger.history.state import state_of
from ledger.model.entry import CheckedEntry, Entry, IssueEntry
from ledger.model.reports.entries import Logged, OpenedEntry, RecordedCheck, Shown
from ledger.model.reports.issues import Tracked
from ledger.model.standing import Standing


def status(
    workspace: Workspace, selection: Selection, time: str | None = None, *, hindsight: bool = True
) -> list[Standing]:
    """Without `hindsight`, corrections that were made after `time` are not applied."""
    with open_history(workspace.root) as present:
        history = History(present.index, time, hindsight)
        return selected_standings(workspace, history, selection)


def log(workspace: Workspace, name: str | None) -> list[Logged]:
    """The entries of one claim or issue, or all of them, oldest first."""
    with open_history(workspace.root) as history:
        return [_logged(entry, history) for entry in entries_named(workspace, history, name)]


def show(workspace: Workspace, name: str) -> Shown:
    """The evidence of a claim or an entry."""
    with open_history(workspace.root) as history:
        found = find(workspace, history, name)
        sweep = state_of(found.standing, history).sweep if found.standing else None
        return Shown(found.standing, sweep, _open(found.entry, history) if found.entry else None)


def _logged(entry: Entry, history: History) -> Logged:
    return Logged(entry, retracted=bool(history.corrections.retraction_of(entry)))


def _open(entry: Entry, history: History) -> OpenedEntry:
    retraction = history.corrections.retraction_of(entry)
    reviews = history.corrections.reviews_of(entry)
    remarks = [_logged(remark, history) for remark in (retraction, *reviews) if remark]
    check = issue_facts = None
    if isinstance(entry, CheckedEntry):
        check = RecordedCheck(
            history.claim_of(entry),
            history.evidence_of(entry),
            history.environment_of(entry),
            history.evidence_json(entry),
            history.environment_json(entry),
        )
    elif isinstance(entry, IssueEntry):
        issue_facts = history.evidence_json(entry).get("facts")
    stored = history.entry_json(entry)
    return OpenedEntry(entry, bool(retraction), stored, remarks, check, issue_facts)


def watched(
    workspace: Workspace, vendors: Sequence[str], stages: Sequence[str], triages: Sequence[str]
) -> list[Tracked]:
    """The watched issues that pass all three filters. An empty filter passes any."""
    # Late, so that `status` does not pay for it.
    from ledger.tracking.stages import track

    with open_history(workspace.root) as history:
        found = track(workspace.watches, standings(workspace.claims, history), history)
    return [
        tracked
        for tracked in found
        if overlap(vendors, [tracked.watch.vendor])
        and overlap(stages, [tracked.stage])
        and overlap(triages, [tracked.watch.triage])
    ]
