"""Turns results into history: a new entry where something changed, else a confirmation."""

from functools import lru_cache
from pathlib import Path

from msgspec import Struct, structs

from ledger.history.freshness import seen_otherwise
from ledger.history.issues import record_look
from ledger.history.mending import is_known
from ledger.history.reading import History, open_history
from ledger.history.run_writer import Draft, Parts
from ledger.history.store.runs import Roll
from ledger.model import fingerprints
from ledger.model.claim import Claim
from ledger.model.entry import Entry, IssueEntry, JudgedEntry, ReleaseEntry, VerdictEntry
from ledger.model.evidence import RecordedEnvironment
from ledger.model.observation import Result
from ledger.model.outcome import Outcome
from ledger.model.reports.checks import Recorded
from ledger.model.reports.issues import IssueLook
from ledger.model.standing import Latest
from ledger.model.values import Json
from ledger.system.host import tool_version

# Most claims of a run read the same few things.
_of_subject = lru_cache(fingerprints.of_subject)


def verdict_entry(result: Result, draft: Draft, causes: list[str]) -> VerdictEntry:
    claim, publishable = result.claim, result.publishable
    rule = _rule_of(claim)
    return VerdictEntry(
        claim=claim.id,
        says=publishable.says,
        verdict=result.outcome,
        basis=str(result.basis),
        version=result.version,
        quoted=result.quoted,
        release=_release_of(result),
        shelf_life_days=result.keeps,
        stage=result.stage,
        rule=rule,
        rule_edited=_is_edited(rule, claim, draft.history) if rule else None,
        private=is_private(result),
        digests={
            **claim.digests,
            "subject": subject_fingerprint(result),
            "quote": fingerprints.of_quote(claim.source.get("quote")),
        },
        scripts=[(path, claim.script_hashes.get(path)) for path in claim.scripts],
        blobs=_blobs(result, publishable, draft),
        causes=causes,
    )


def environment_of(result: Result) -> RecordedEnvironment:
    return structs.replace(result.environment, tool=tool_version())


def subject_fingerprint(result: Result) -> str:
    return _of_subject(tuple(read.fingerprint for read in result.inputs))


def is_private(result: Result) -> bool:
    return any(reading.private for reading in result.inputs)


def _blobs(result: Result, publishable: Claim, draft: Draft) -> dict[str, str]:
    evidence = {
        "outcome": str(result.outcome),
        "reason": result.reason,
        "probes": [finding.as_json() for finding in result.findings],
        "read": {reading.what: reading.fingerprint for reading in result.inputs},
    }
    blobs = {
        "definition": draft.blob(publishable.definition),
        "evidence": draft.blob(evidence),
        "environment": draft.blob(environment_of(result).as_json()),
    }
    for number, text in enumerate(publishable.scripts.values()):
        blobs[f"script {number}"] = draft.blob(text)
    return blobs


def _release_of(result: Result) -> str | None:
    for reading in result.inputs:
        if reading.what == "package" and result.version:
            return reading.version
    return None


def _rule_of(claim: Claim) -> str | None:
    rules = [probe.options["rule"] for probe in claim.probes if "rule" in probe.options]
    return fingerprints.of_rules(rules) if rules else None


def _is_edited(rule: str, claim: Claim, history: History) -> bool:
    """A rule chosen after seeing the result proves less, so readers must be told."""
    for entry in history.entries(claim.names):
        if isinstance(entry, JudgedEntry) and entry.rule:
            return entry.rule != rule
    return False


class SweptAt(Struct, frozen=True):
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
            latest = history.latest_of(result.claim.names)
            last = history.last_known(latest)
            self.recorded[result.claim.id] = record(result, draft, last, latest)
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
    if last and is_whole and not corrects and _confirms(result, last, history):
        return Recorded(result, last, previous=previous)
    causes = _causes_of(result, last, latest, history) if last else []
    entry: JudgedEntry = verdict_entry(result, draft, causes)
    if swept:
        entry = ReleaseEntry(**structs.asdict(entry), sweep=swept.sweep, point=swept.point)
    entry = draft.append(entry, result.claim.names)
    return Recorded(result, entry, changed=True, previous=previous, corrects=corrects)


def _confirms(result: Result, entry: JudgedEntry, history: History) -> bool:
    return (
        entry.verdict is result.outcome
        and not entry.differs_from(result.claim.digests)
        and entry.version == result.version
        and entry.stage == result.stage
        # It differs when an issue or a pull request changes state, which the evidence must show.
        and entry.shelf_life_days == result.keeps
        # Evidence that was taken for public must stop being published.
        and (entry.private or not is_private(result))
        # A quote that could not be looked for has not changed.
        and result.quoted in (None, entry.quoted)
        and not _is_outdated(entry, result, history)
    )


def _is_outdated(entry: JudgedEntry, result: Result, history: History) -> bool:
    # Mostly nothing has moved, and then the evidence need not be opened.
    if entry.digests["subject"] == subject_fingerprint(result):
        return False
    return any(seen_otherwise(result, history.evidence_of(entry)))


def _causes_of(result: Result, last: JudgedEntry, latest: Latest, history: History) -> list[str]:
    """What differs from the last time that the claim was observed."""
    edited = last.differs_from(result.claim.digests)
    flipped = last.verdict is not result.outcome
    then, now = history.environment_of(last, latest), environment_of(result)
    new_subject = "target" in edited or last.version != result.version
    # An edited probe reads other things, which says nothing about whether the subject moved.
    moved = not edited and last.digests["subject"] != subject_fingerprint(result)
    causes = []
    if new_subject or moved:
        causes.append("subject")
    # Another release brings its own dependencies; that is no second cause.
    if _differs(then.packages, now.packages) and not new_subject:
        causes.append("dependencies")
    if (
        _differs(then.python, now.python)
        or _differs(then.node, now.node)
        or _differs(then.platform, now.platform)
        or _differs(then.sandbox, now.sandbox)
    ):
        causes.append("platform")
    if "probe" in edited:
        causes.append("probe")
    if "wording" in edited:
        causes.append("claim")
    if _differs(then.tool, now.tool):
        causes.append("tool")
    if flipped and not causes:
        # What a probe finds over the network may move without our seeing it.
        online = result.claim.needs.network and now.packages is not None
        causes.append("subject" if online else "unexplained")
    return causes


def _differs(then: Json, now: Json) -> bool:
    return then is not None and now is not None and then != now and is_known(then)
