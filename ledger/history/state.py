"""Joins a claim's standing verdict, its earlier ones and its sweep into one state."""

from msgspec.structs import replace

from ledger.ecosystems import ecosystem_of
from ledger.history.reading import History
from ledger.history.sweeps import recorded_sweep
from ledger.model.entry import JudgedEntry, ReleaseEntry, VerdictEntry
from ledger.model.standing import Standing, State
from ledger.model.sweep import Point, Sweep


def state_of(standing: Standing, history: History) -> State:
    if sweep := recorded_sweep(standing.claim, history):
        sweep = _with_every_verdict(sweep, standing, history)
        return State(standing, sweep, sweep.points)
    unswept = _with_every_verdict(Sweep(standing.claim, "release", []), standing, history)
    return State(standing, None, [point for point in unswept.points if point.verdict])


def _with_every_verdict(sweep: Sweep, standing: Standing, history: History) -> Sweep:
    """Where a release was tried twice, the standing verdict counts, or else the later one."""
    points = {point.version: point for point in sweep.points}
    current = standing.entry if standing.verdict else None
    judged = _judged_releases(sweep, current, history) if sweep.axis == "release" else []
    if current and (at := _place(current, sweep)):
        judged.append((at, current))
    for version, entry in judged:
        point = points.setdefault(version, Point(version, is_listed=False))
        is_later = not point.entry or point.entry.recorded_at < entry.recorded_at
        if not history.corrections.retraction_of(entry) and (is_later or entry is current):
            points[version] = point.judged_by(entry)
    joined = replace(sweep, points=[points[version] for version in _in_order(sweep, set(points))])
    if current and not _place(current, sweep) and joined.line:
        return replace(joined, overtaken=joined.line[-1].verdict is not current.verdict)
    return joined


def _place(entry: VerdictEntry, sweep: Sweep) -> str | None:
    """A release has a place by its number. A commit has one only if the sweep listed it."""
    if sweep.axis == "release":
        return entry.release
    listed = (point.version for point in sweep.points)
    return next((c for c in listed if entry.version and c.startswith(entry.version)), None)


def _judged_releases(
    sweep: Sweep, current: VerdictEntry | None, history: History
) -> list[tuple[str, JudgedEntry]]:
    """Each release's latest entries, retracted or not, of the claim as it is but for its pin."""
    claim = sweep.claim
    entries = [
        entry
        for entry in history.entries(claim.names)
        if isinstance(entry, JudgedEntry) and entry != current
    ]
    if not claim.package or not entries:
        return []
    key = claim.sweep_key("release")
    swept = {e.point: e for e in entries if isinstance(e, ReleaseEntry) and e.sweep == key}
    verified = {
        entry.release: entry
        for entry in entries
        if isinstance(entry, VerdictEntry)
        and entry.release
        and entry.differs_from(claim.digests) <= {"target"}
        and (then := history.claim_of(entry)).package
        and then.sweep_key("release") == key
    }
    return [*swept.items(), *verified.items()]


def _in_order(sweep: Sweep, versions: set[str]) -> list[str]:
    """The listed ones keep their order, since a package may have lowered its numbers."""
    ordered = [point.version for point in sweep.points]
    if len(versions) == 1:
        return list(versions)
    if new := versions.difference(ordered):
        by_number = ecosystem_of(sweep.claim.package).sort_versions(versions)
        for lower, version in zip([None, *by_number], by_number, strict=False):
            if version in new:
                ordered.insert(ordered.index(lower) + 1 if lower else 0, version)
    return ordered
