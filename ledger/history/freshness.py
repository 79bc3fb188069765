"""Whether an entry's evidence still shows what its probes see."""

import re
from collections.abc import Iterator

import msgspec

from ledger.model.claim import Probe
from ledger.model.evidence import Finding
from ledger.model.observation import Result
from ledger.model.outcome import Outcome
from ledger.model.values import Json, Record, compact, fold, spelling

GITHUB_KINDS = ("issue", "pull_request")


def changed_readings(result: Result, evidence: Record) -> set[str]:
    then = evidence["read"]
    return {r.what for r in result.readings if then.get(r.what) not in (None, r.fingerprint)}


def seen_otherwise(result: Result, evidence: Record) -> Iterator[tuple[Probe, str]]:
    """Each probe that sees something else in a thing that has changed, with that thing's name.

    Both must hold: a probe may see a new random value each time, and a file may change anywhere.
    """
    changed = changed_readings(result, evidence)
    read = {reading.what for reading in result.readings}
    # A control's finding comes last, and has no probe here.
    seen = [finding.as_json() for finding in msgspec.convert(result.findings, list[Finding])]
    findings = zip(result.claim.probes, evidence["probes"], seen, strict=False)
    for probe, then, now in findings:
        own = (_named_by(probe) & read) or {"package"}
        if own & changed and _differ(probe, then, now):
            yield probe, min(own & changed)


def _named_by(probe: Probe) -> set[str]:
    if probe.kind == "compare":
        return {side.get("results") for side in probe.target.values()}
    return {str(probe.target)}


def _differ(probe: Probe, then: Record, now: Record) -> bool:
    if then["outcome"] != now["outcome"]:
        return True
    if "observed" not in then or "observed" not in now:
        return _figures(then) != _figures(now)
    old, new = then["observed"], now["observed"]
    if probe.kind in GITHUB_KINDS:
        path = probe.options.get("path", "")
        return bool(_facts_in(path, old) != _facts_in(path, new))
    if isinstance(old, str) and isinstance(new, str):
        if now["outcome"] == Outcome.PASS:
            return _deciding_lines(probe, old) != _deciding_lines(probe, new)
        return fold(old) != fold(new) or _figures(then) != _figures(now)
    details = then.get("details", {}), now.get("details", {})
    return _disagree(old, new) or _disagree(*details)


def _figures(finding: Record) -> list[str]:
    """Of its reason, whose words are the tool's and may change with it."""
    return sorted(re.findall(r"\d+(?:\.\d+)?", finding["reason"]))


def _facts_in(path: str, facts: Json) -> Json:
    """Comments and reactions tick on, which matters only to a claim about them."""
    if not isinstance(facts, dict):
        return facts
    named = {key: _facts_in(path, value) for key, value in facts.items() if key in path}
    return named if named or not path else facts


def _deciding_lines(probe: Probe, text: str) -> list[str]:
    """The lines that made a text pass; all of it where they cannot be told from the rest."""
    if probe.options.keys() & {"equals", "matches"}:
        return [fold(text)]
    lines = [fold(line) for line in text.splitlines()]
    deciding = []
    for matcher in ("contains", "figure"):
        sought = probe.options.get(matcher, [])
        for words in sought if isinstance(sought, list) else [sought]:
            deciding += [line for line in lines if fold(spelling(words)) in line] or [fold(text)]
    return deciding


def _disagree(old: Json, new: Json) -> bool:
    """A later version of the tool may record more. A file's hash is what was read, not seen."""
    if isinstance(old, dict) and isinstance(new, dict):
        return any(_disagree(old[key], new[key]) for key in (old.keys() & new.keys()) - {"sha256"})
    return compact(old) != compact(new)
