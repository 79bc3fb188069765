"""`show`: all that the history has on one claim or entry."""

from ledger.claims.workspace import Workspace
from ledger.history.lookup import find
from ledger.history.reading import History, open_history
from ledger.history.sweeps import recorded_sweep
from ledger.model.entry import CheckedEntry, Entry, IssueEntry
from ledger.model.reports.entries import Logged, OpenedEntry, RecordedCheck, Shown


def show(workspace: Workspace, name: str) -> Shown:
    with open_history(workspace.root) as history:
        found = find(workspace, history, name)
        sweep = recorded_sweep(found.standing.claim, history) if found.standing else None
        return Shown(found.standing, sweep, _open(found.entry, history) if found.entry else None)


def _open(entry: Entry, history: History) -> OpenedEntry:
    corrections = history.corrections
    retraction = corrections.retraction_of(entry)
    remarks = [
        Logged(remark, retracted=bool(corrections.retraction_of(remark)))
        for remark in (retraction, *corrections.reviews_of(entry))
        if remark
    ]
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
