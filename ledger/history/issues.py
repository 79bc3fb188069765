"""What the history knows of watched issues, and how a fresh look at one is recorded."""

from dataclasses import dataclass, field
from datetime import timedelta

from ledger.history.reading import History
from ledger.history.writing import Draft
from ledger.model.entry import Entry
from ledger.model.times import between, now
from ledger.model.values import Record

_COUNTS = {"comments", "thumbs_up"}


@dataclass(frozen=True)
class Sighting:
    """A fresh look at an issue or a pull request. `problem` says what could not be read."""

    key: str
    facts: Record = field(default_factory=dict)
    problem: str | None = None


@dataclass(frozen=True)
class Known:
    facts: Record
    entry: Entry | None = None
    refreshed_at: str | None = None
    problem: str | None = None


def known(key: str, history: History) -> Known:
    latest = history.latest_of([key.lower()])
    entry = history.entry(latest.entry) if latest.entry else None
    if not entry or history.corrections.retraction_of(entry):
        return Known({}, problem=latest.reason)
    return Known(history.evidence(entry).get("facts", {}), entry, latest.observed_at, latest.reason)


def record_sighting(sighting: Sighting, draft: Draft) -> tuple[Record, Entry | None]:
    """Its line for the run's roll, and a new entry if something changed."""
    problem = {"why": draft.blob(sighting.problem)} if sighting.problem else {}
    if not sighting.facts:
        return {"outcome": "SKIPPED", **problem}, None
    before = known(sighting.key, draft.history)
    # What this look could not see, such as tags without git, stays as it was last seen.
    facts = dict(sorted((before.facts | sighting.facts).items()))
    changes = [name for name in facts if before.facts.get(name) != facts[name]]
    if last := before.entry:
        is_recent = between(last.recorded_at, now()) < timedelta(days=1)
        if not changes or (is_recent and _COUNTS.issuperset(changes)):
            return {"entry": last.id, **problem}, None
    fields = {
        "ref": sighting.key,
        "state": facts["state"],
        "changes": changes if before.facts else [],
        "private": facts["private"],
        "blobs": {"evidence": draft.blob({"facts": facts})},
    }
    entry = draft.add("issue", fields, [sighting.key])
    return {"entry": entry.id, **problem}, entry
