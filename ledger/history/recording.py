"""Turns results into history: a new entry where something changed, else a confirmation."""

from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from ledger.history.confirming import causes_of, confirms
from ledger.history.issues import record_look
from ledger.history.new_entries import environment_of, verdict_entry
from ledger.history.reading import History, open_history
from ledger.history.store.run_writer import Draft, Parts
from ledger.history.store.runs import Roll
from ledger.model.claim import Claim
from ledger.model.entry import Entry, IssueEntry, JudgedEntry, ReleaseEntry
from ledger.model.observation import Result
from ledger.model.outcome import Outcome
from ledger.model.recorded import Recorded
from ledger.model.reports.issues import IssueLook
from ledger.model.standing import Latest


class SweptAt(NamedTuple):
    sweep: str
    point: str


class Recorder:
    """Only the last part of a run has its roll, so that the rolls of like runs are alike."""

    def __init__(self, root: Path, *, dry: bool = False) -> None:
        self._root, self.dry = root, dry
        self._waiting: list[Result] = []
        self._parts = Parts()
        self.recorded: dict[str, Recorded] = {}
        self.issue_looks: list[IssueLook] = []
        self.issue_entries: list[IssueEntry] = []

    def add(self, result: Result) -> None:
        self._waiting.append(result)

    def tick(self) -> None:
        if self._waiting and self._parts.is_due():
            with open_history(self._root) as history:
                draft = self._draft(history)
                if draft.entries and not self.dry:
                    draft.write()
            self._waiting = []

    def finish(self) -> None:
        with open_history(self._root) as history:
            draft = self._draft(history)
            roll, environments = self._roll(draft)
            for look in self.issue_looks:
                roll[look.key], entry = record_look(look, draft)
                if entry:
                    self.issue_entries.append(entry)
            if roll and not self.dry:
                draft.write(roll, {"environments": draft.blob(dict(sorted(environments.items())))})

    def _draft(self, history: History) -> Draft:
        draft = Draft(history, "verify")
        history.load_standing_entries(
            name for result in self._waiting for name in result.claim.names
        )
        for result in self._waiting:
            self.recorded[result.claim.id] = _record_verdict(result, draft)
        return draft

    def _roll(self, draft: Draft) -> tuple[Roll, dict[str, str]]:
        roll: Roll = {}
        environments: dict[str, str] = {}
        fresh = {result.claim.id for result in self._waiting}
        for name, recorded in sorted(self.recorded.items()):
            result, entry = recorded.result, recorded.entry
            if not entry:
                if result.outcome is not Outcome.UNCHECKED:
                    roll[name] = {"outcome": str(result.outcome), "why": draft.blob(result.reason)}
            # Another run may have seen something newer since our earlier part.
            elif name in fresh or not _overtaken(result.claim, entry, draft.history):
                slot = result.claim.setup.key[:8]
                if result.environment.packages is not None:
                    slot += "+"
                if slot not in environments:
                    environments[slot] = draft.blob(environment_of(result).as_json())
                roll[name] = {"entry": entry.id, "in": slot}
        return roll, environments


def _overtaken(claim: Claim, entry: Entry, history: History) -> bool:
    latest = history.latest_of(claim.names)
    # Behind a gap, an earlier part that only confirmed the entry has left no trace yet.
    return entry.id not in (latest.entry, latest.doubted)


def _record_verdict(result: Result, draft: Draft) -> Recorded:
    latest = draft.history.latest_of(result.claim.names)
    return record(result, draft, draft.history.last_known(latest), latest)


def record(
    result: Result,
    draft: Draft,
    last: JudgedEntry | None,
    latest: Latest,
    swept: SweptAt | None = None,
) -> Recorded:
    """Confirms `last`, or adds an entry after it."""
    history = draft.history
    previous = last.verdict if last else None
    if not result.outcome.is_verdict:
        return Recorded(result, previous=previous)
    corrects = bool(last and history.corrections.retraction_of(last))
    # A verdict whose evidence went with a gap is recorded afresh, so that it can be cited again.
    is_whole = last and not (history.has_gaps and history.lacks_blobs(last))
    if last and is_whole and not corrects and confirms(result, last, history):
        return Recorded(result, last, previous=previous)
    causes = causes_of(result, last, latest, history) if last else []
    entry: JudgedEntry = verdict_entry(result, draft, causes)
    if swept:
        entry = ReleaseEntry(**structs.asdict(entry), sweep=swept.sweep, point=swept.point)
    entry = draft.append(entry, result.claim.names)
    return Recorded(result, entry, changed=True, previous=previous, corrects=corrects)
