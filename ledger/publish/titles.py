"""A verdict in a plain sentence, and the releases that a fault affects."""

from itertools import groupby, takewhile

from ledger.model.claim import Claim
from ledger.model.entry import Entry, JudgedEntry
from ledger.model.evidence import AlteredClaim, Evidence
from ledger.model.outcome import Outcome
from ledger.model.range_search import is_affected
from ledger.model.setup import NPM_PREFIX
from ledger.model.sweep import Point, Sweep
from ledger.model.values import clip, fold
from ledger.probes import KINDS
from ledger.probes.faults import does_not

MEANINGS = {
    "PASS": "holds",
    "FAIL": "does not hold",
    "PARTIAL": "holds in part",
    "INCONCLUSIVE": "could not be decided",
}


def subject_of(entry: Entry, claim: Claim) -> str:
    """The exact release or commit, in words."""
    if isinstance(entry, JudgedEntry) and entry.release:
        return f"{claim.package_name} {entry.release}"
    return f"commit {entry.version}" if entry.version else ""


def title_of(entry: JudgedEntry, claim: Claim, evidence: Evidence, sweep: Sweep | None) -> str:
    """What was found, with code between backticks. `claim` and `evidence` are the entry's own."""
    meaning = MEANINGS[entry.verdict]
    if entry.verdict is Outcome.FAIL:
        once_held = _once_held(entry, sweep)
        if fault := _fault(claim, evidence, once_held, entry.quoted):
            where = entry.release or subject_of(entry, claim)
            return f"{fault} in {where}" if where else fault
        meaning = does_not("hold", once_held)
    words = clip(fold(claim.says).removesuffix("."), 300)
    subject = subject_of(entry, claim).removeprefix(NPM_PREFIX)
    return f"“{words}” {meaning} in {subject}" if subject else f"“{words}” {meaning}"


def _once_held(entry: JudgedEntry, sweep: Sweep | None) -> bool:
    points = sweep.points if sweep else ()
    earlier = list(takewhile(lambda point: point.version != entry.release, points))
    return len(earlier) < len(points) and any(p.verdict is Outcome.PASS for p in earlier)


def _fault(claim: Claim, evidence: Evidence, once_held: bool, quoted: bool | None) -> str:
    """That of the first probe that failed, if its kind can state one."""
    # Words that were taken back are no fault of the vendor's text.
    if isinstance(claim, AlteredClaim) or quoted is False:
        return ""
    for probe, finding in zip(claim.probes, evidence.probes, strict=False):
        if finding.outcome == Outcome.FAIL:
            return clip(KINDS[probe.kind].fault(probe, finding, once_held), 300)
    return ""


def range_of(entry: JudgedEntry, sweep: Sweep | None) -> str:
    """Each stretch of releases with its ends, which were tried, and how many inside it were."""
    if entry.verdict is not Outcome.FAIL or not entry.release:
        return sweep.summary if sweep else ""
    if not sweep or sweep.axis != "release":
        return f"Affected: {entry.release}. No other release was checked."
    labels = {True: "Affected", False: "Not affected", None: "Undecided"}
    stretches: dict[str, list[str]] = {label: [] for label in labels.values()}
    tried = [point for point in sweep.line if point.outcome]
    for affected, group in groupby(tried, lambda point: is_affected(point, entry)):
        stretches[labels[affected]].append(_stretch(list(group), sweep.line))
    stretches["Not tried"] = _open_ends(tried, sweep.line, entry)
    return " ".join(f"{label}: {'; '.join(each)}." for label, each in stretches.items() if each)


def _open_ends(tried: list[Point], line: list[Point], fault: JudgedEntry) -> list[str]:
    """Where a fault reaches the last release that was tried, it may go on."""
    ends = zip(
        ("before", "after"), (*tried[:1], *tried[-1:]), (*line[:1], *line[-1:]), strict=False
    )
    return [
        f"{side} {point.version}"
        for side, point, outermost in ends
        if point is not outermost and is_affected(point, fault)
    ]


def _stretch(tried: list[Point], line: list[Point]) -> str:
    first, last = tried[0], tried[-1]
    size, notes = line.index(last) - line.index(first) + 1, []
    if last is line[-1] and last.is_listed and last.entry:
        notes.append(f"the newest on {last.entry.recorded_at[:10]}")
    # Only a listing shows which releases lie between two.
    if size > 1 and not all(point.is_listed for point in tried):
        notes.append(f"{len(tried)} releases tried")
    elif len(tried) < size:
        notes.append(f"{len(tried)} of these {size} releases tried")
    ends = first.version if first is last else f"{first.version} to {last.version}"
    return f"{ends} ({'; '.join(notes)})" if notes else ends
