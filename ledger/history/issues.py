"""What the history knows of watched issues, and how a fresh look at one is recorded."""

from datetime import timedelta

from ledger.history.reading import History
from ledger.history.run_writer import Draft
from ledger.history.store.runs import RollLine
from ledger.model.entry import IssueEntry
from ledger.model.issues import IssueRef, encode_facts, readable_facts, updated_facts
from ledger.model.reports.issues import IssueLook, KnownIssue
from ledger.model.times import between, now

_COUNTS = {"comments", "thumbs_up"}


def known_issue(ref: IssueRef, history: History) -> KnownIssue:
    latest = history.latest_of([ref.key])
    entry = history.entry(latest.entry) if latest.entry else None
    if not entry or history.corrections.retraction_of(entry):
        return KnownIssue(problem=latest.reason)
    facts = readable_facts(history.evidence_json(entry).get("facts"))
    return KnownIssue(facts, entry, latest.observed_at, latest.reason)


def record_look(look: IssueLook, draft: Draft) -> tuple[RollLine, IssueEntry | None]:
    """Its line for the run's roll, and a new entry if something changed."""
    problem: RollLine = {"why": draft.blob(look.problem)} if look.problem else {}
    if not look.facts:
        return {"outcome": "SKIPPED", **problem}, None
    before = known_issue(IssueRef(look.key), draft.history)
    facts = updated_facts(before.facts, look.facts)
    stored = encode_facts(facts)
    changes = []
    if before.entry and before.facts:
        then = encode_facts(before.facts)
        changes = [name for name, value in stored.items() if then.get(name) != value]
        is_recent = between(before.entry.recorded_at, now()) < timedelta(days=1)
        if not changes or (is_recent and _COUNTS.issuperset(changes)):
            return {"entry": before.entry.id, **problem}, None
    entry = IssueEntry(
        ref=look.key,
        state=facts.state,
        changes=changes,
        private=facts.private,
        blobs={"evidence": draft.blob({"facts": stored})},
    )
    entry = draft.append(entry, [look.key])
    return {"entry": entry.id, **problem}, entry
