"""Whether an entry's evidence still shows what its probes see."""

import re
from collections.abc import Iterator

from ledger.model.claim import Probe
from ledger.model.evidence import Evidence, Finding
from ledger.model.matchers import Matchers, words_of
from ledger.model.observation import Result
from ledger.model.outcome import Outcome
from ledger.model.values import Json, compact, fold, spelling


def changed_readings(result: Result, evidence: Evidence) -> set[str]:
    """The releases, commits and files that are no longer as the evidence read them."""
    then = evidence.read
    return {r.what for r in result.inputs if then.get(r.what) not in (None, r.fingerprint)}


def seen_otherwise(result: Result, evidence: Evidence) -> Iterator[tuple[Probe, str]]:
    """Each probe that sees something else in a thing that has changed, with that thing's name.

    Both must hold: a probe may see a new random value each time, and a file may change anywhere.
    """
    changed = changed_readings(result, evidence)
    read = {reading.what for reading in result.inputs}
    # A control's finding comes last, and has no probe here.
    findings = zip(result.claim.probes, evidence.probes, result.findings, strict=False)
    for probe, then, now in findings:
        own = (probe.input_names & read) or {"package"}
        if own & changed and _differ(probe, then, now):
            yield probe, min(own & changed)


def _differ(probe: Probe, then: Finding, now: Finding) -> bool:
    # Times that were taken of another release say nothing of this one.
    if then.outcome != now.outcome or probe.is_timed:
        return True
    if not then.has_observed or not now.has_observed:
        return _figures(then) != _figures(now)
    old, new = then.observed, now.observed
    if probe.item:
        path = probe.matchers.path or ""
        return bool(_facts_in(path, old) != _facts_in(path, new))
    if isinstance(old, str) and isinstance(new, str):
        if now.outcome == Outcome.PASS:
            return _deciding_lines(probe.matchers, old) != _deciding_lines(probe.matchers, new)
        return fold(old) != fold(new) or _figures(then) != _figures(now)
    if _disagree(old, new):
        return True
    return then.has_details and now.has_details and _disagree(then.details, now.details)


def _figures(finding: Finding) -> list[str]:
    """The numbers in a finding's reason, which is all that is stored of some observations.

    Its wording may change between versions, so only these are compared.
    """
    return sorted(re.findall(r"\d+(?:\.\d+)?", finding.reason))


def _facts_in(path: str, facts: Json) -> Json:
    """Comments and reactions tick on, which matters only to a claim about them."""
    if not isinstance(facts, dict):
        return facts
    named = {key: _facts_in(path, value) for key, value in facts.items() if key in path}
    return named if named or not path else facts


def _deciding_lines(matchers: Matchers, text: str) -> list[str]:
    """The lines that made a text pass; all of it where they cannot be told from the rest."""
    if matchers.equals is not None or matchers.matches is not None:
        return [fold(text)]
    sought = words_of(matchers.contains)
    if matchers.figure is not None:
        sought.append(spelling(matchers.figure))
    lines = [fold(line) for line in text.splitlines()]
    deciding = []
    for words in sought:
        deciding += [line for line in lines if fold(words) in line] or [fold(text)]
    return deciding


def _disagree(old: Json, new: Json) -> bool:
    """A later version of the tool may record more. A file's hash is what was read, not seen."""
    if isinstance(old, dict) and isinstance(new, dict):
        return any(_disagree(old[key], new[key]) for key in (old.keys() & new.keys()) - {"sha256"})
    return compact(old) != compact(new)
