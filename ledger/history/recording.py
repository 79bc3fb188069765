"""Turns results into history: a new entry where something changed, else a confirmation."""

from pathlib import Path

import msgspec

from ledger import __version__
from ledger.history.freshness import seen_otherwise
from ledger.history.issues import Sighting, record_sighting
from ledger.history.mending import is_known
from ledger.history.reading import History, open_history
from ledger.history.rolls import Latest, Roll
from ledger.history.writing import Draft, Parts
from ledger.model import fingerprints
from ledger.model.claim import Claim
from ledger.model.entry import Entry
from ledger.model.evidence import Finding, RecordedEnvironment
from ledger.model.observation import Result
from ledger.model.outcome import Outcome
from ledger.model.recorded import Recorded as Recorded
from ledger.model.values import Record, compact


class Recorder:
    """Only the last part of a run has its roll, so that the rolls of like runs are alike."""

    def __init__(self, root: Path, *, dry: bool = False) -> None:
        self._root, self.dry = root, dry
        self._waiting: list[Result] = []
        self._parts = Parts()
        self.recorded: dict[str, Recorded] = {}
        self.sightings: list[Sighting] = []
        self.issue_entries: list[Entry] = []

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
            for sighting in self.sightings:
                roll[sighting.key], entry = record_sighting(sighting, draft)
                self.issue_entries += [entry] if entry else []
            if roll and not self.dry:
                draft.write(roll, {"environments": draft.blob(dict(sorted(environments.items())))})

    def _draft(self, history: History) -> Draft:
        draft = Draft(history, "verify")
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
                slot = result.claim.setup.key[:8] + (
                    "+" if "packages" in _environment(result) else ""
                )
                if slot not in environments:
                    environments[slot] = draft.blob(_environment(result))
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
    result: Result, draft: Draft, last: Entry | None, latest: Latest, sweep: Record | None = None
) -> Recorded:
    """Confirms `last` or adds an entry after it. With `sweep`'s fields, the entry is a sweep's."""
    history = draft.history
    previous = last.verdict if last else None
    if not result.outcome.is_verdict:
        return Recorded(result, previous=previous)
    corrects = bool(last and history.corrections.retraction_of(last))
    # A verdict whose evidence went with a gap is recorded afresh, so that it can be cited again.
    is_whole = last and not (history.has_gaps and history.lacks_blobs(last))
    if last and is_whole and not corrects and confirms(result, last, history):
        return Recorded(result, last, previous=previous)
    causes = _causes(result, last, latest, history) if last else []
    fields = entry_fields(result, draft) | {"causes": causes, **(sweep or {})}
    entry = draft.add("release" if sweep else "verdict", fields, result.claim.names)
    return Recorded(result, entry, changed=True, previous=previous, corrects=corrects)


def confirms(result: Result, entry: Entry, history: History) -> bool:
    return (
        entry.verdict is result.outcome
        and not entry.differs_from(result.claim.digests)
        and entry.get("version") == result.version
        and entry.get("stage") == result.stage
        # It differs when an issue or a pull request changes state, which the evidence must show.
        and entry.get("keeps") == result.keeps
        # Evidence that was taken for public must stop being published.
        and (bool(entry.get("private")) or not any(reading.private for reading in result.readings))
        # A quote that could not be looked for has not changed.
        and result.quoted in (None, entry.get("quoted"))
        and not _is_outdated(entry, result, history)
    )


def _is_outdated(entry: Entry, result: Result, history: History) -> bool:
    # Mostly nothing has moved, and then the evidence need not be opened.
    if not entry.differs_from({"subject": _subject_state(result)}):
        return False
    return any(seen_otherwise(result, history.evidence(entry)))


def entry_fields(result: Result, draft: Draft) -> Record:
    """All that it takes to cite the result or to run it again."""
    claim = result.claim
    kept = result.publishable
    evidence = {
        "outcome": str(result.outcome),
        "reason": result.reason,
        "probes": [f.as_json() for f in msgspec.convert(result.findings, list[Finding])],
        "read": {reading.what: reading.fingerprint for reading in result.readings},
    }
    quote = fingerprints.of_quote(claim.source.get("quote"))
    scripts = {f"script {n}": draft.blob(text) for n, text in enumerate(kept.scripts.values())}
    return {
        "claim": claim.id,
        "says": kept.says,
        "verdict": str(result.outcome),
        "basis": str(result.basis),
        "version": result.version,
        "quoted": result.quoted,
        "release": next(
            (r.version for r in result.readings if r.what == "package" and result.version), None
        ),
        "keeps": result.keeps,
        **({"stage": result.stage} if result.stage else {}),
        **_rule_fields(claim, draft.history),
        "private": any(reading.private for reading in result.readings),
        "digests": {**claim.digests, "subject": _subject_state(result), "quote": quote},
        "scripts": [[path, claim.script_hashes.get(path)] for path in claim.scripts],
        "blobs": {
            "definition": draft.blob(kept.definition),
            "evidence": draft.blob(evidence),
            "environment": draft.blob(_environment(result)),
            **scripts,
        },
    }


def _rule_fields(claim: Claim, history: History) -> Record:
    """A rule chosen after seeing the result proves less, so readers must be told."""
    if not (rules := [probe.options["rule"] for probe in claim.probes if "rule" in probe.options]):
        return {}
    first = next((e.get("rule") for e in history.entries(claim.names) if e.get("rule")), None)
    rule = fingerprints.of_rules(rules)
    return {"rule": rule, "rule_edited": first not in (None, rule)}


def _environment(result: Result) -> Record:
    return {
        **msgspec.convert(result.environment, RecordedEnvironment).as_json(),
        "tool": __version__,
    }


def _subject_state(result: Result) -> str:
    return fingerprints.of_subject(reading.fingerprint for reading in result.readings)


def _causes(result: Result, last: Entry, latest: Latest, history: History) -> list[str]:
    """What differs from the last time that the claim was observed."""
    edited = last.differs_from(result.claim.digests)
    then, now = history.environment(last, latest), _environment(result)

    def differs(*keys: str) -> bool:
        known = (key for key in keys if key in then and key in now and is_known(then[key]))
        return any(compact(then[key]) != compact(now[key]) for key in known)

    new_subject = "target" in edited or last.get("version") != result.version
    # An edited probe reads other things, which says nothing about whether the subject moved.
    moved = not edited and bool(last.differs_from({"subject": _subject_state(result)}))
    # What a probe finds over the network may move without our seeing it.
    online = result.claim.needs_network and "packages" in now
    moved_unseen = online and not edited and last.verdict is not result.outcome
    causes = {
        "subject": new_subject or moved or moved_unseen,
        # Another release brings its own dependencies; that is no second cause.
        "dependencies": differs("packages") and not new_subject,
        "platform": differs("python", "platform", "sandbox"),
        "probe": "probe" in edited,
        "claim": "wording" in edited,
        "tool": differs("tool"),
    }
    named = [cause for cause, applies in causes.items() if applies]
    return named or (["unexplained"] if last.verdict is not result.outcome else [])
