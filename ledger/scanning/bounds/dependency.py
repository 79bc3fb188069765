"""One declared dependency, checked at its floor and at the newest release allowed."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ledger.ecosystems.releases import Release
from ledger.model.errors import Broken, CannotCheck
from ledger.model.outcome import Judgement, Outcome
from ledger.model.reports.scan import At, Checked, Dependency, Place, Tried
from ledger.scanning.bounds import boundaries
from ledger.scanning.bounds.import_names import shipped_by
from ledger.scanning.bounds.ladder import Bench, Ladder
from ledger.scanning.bounds.ranges import Range
from ledger.scanning.use import FoundUses, Use


class Listed(NamedTuple):
    """What the index says of a dependency."""

    range: Range
    allowed: Sequence[Release] = ()
    later: Sequence[Release] = ()
    # The modules at each end of the range. Empty if no allowed release has a wheel.
    shipped: Sequence[Collection[str]] = ()
    failure: Judgement | None = None

    def ladder(self, bench: Bench, uses: Sequence[Use] = ()) -> Ladder:
        releases = [*self.allowed, *self.later]
        return Ladder(bench, self.range.with_extras, releases, self.allowed[-1], uses)


class Examined(NamedTuple):
    dependency: Dependency
    uses: Sequence[Checked] = ()
    unfollowed: Sequence[Place] = ()


def look_up(declared: Range, bench: Bench) -> Listed:
    try:
        releases = bench.run.releases(declared.name)
        if not (allowed := declared.allowed(releases)):
            raise Broken(f"no release of {declared.name} is in {declared.written}")
        ends = [shipped_by(order, bench.run) for order in (allowed, reversed(allowed))]
    except CannotCheck as why:
        return Listed(declared, failure=Judgement(why.outcome, bench.scrub(str(why))))
    after = releases[releases.index(allowed[-1]) + 1 :]
    later = [release for release in after if not release.yanked and not release.prerelease]
    return Listed(declared, allowed, later, [end for end in ends if end is not None])


def install(listed: Listed, bench: Bench) -> Sequence[str]:
    """The folders with the code of the newest release, or else of the floor."""
    ladder = listed.ladder(bench)
    return ladder.search_path(len(listed.allowed) - 1) or ladder.search_path(0) or ()


def ask_ahead(listed: Listed, found: FoundUses, bench: Bench) -> None:
    """Puts the uses that are known so far to both ends. The run keeps the answers for `examine`."""
    ladder, top = listed.ladder(bench, found.uses), len(listed.allowed) - 1
    ladder.tried(top)
    boundaries.lowest_usable(ladder, top)


def examine(listed: Listed, modules: Collection[str], code: FoundUses, bench: Bench) -> Examined:
    declared, first = listed.range, listed.range.lines[0]
    blank = Dependency(
        declared.name,
        declared.written,
        first.file,
        first.line,
        Outcome.UNCHECKED,
        has_lower_bound=declared.has_lower_bound,
    )
    if listed.failure:
        return Examined(_not_checked(blank, declared, listed.failure))
    blank = replace(
        blank,
        floor=Tried(listed.allowed[0].version, Outcome.UNCHECKED),
        newest=Tried(listed.allowed[-1].version, Outcome.UNCHECKED),
    )
    if not listed.shipped:
        reason = "no allowed release has a wheel, so it can be neither read nor installed"
        is_used = code.of([declared.name.replace("-", "_")]).uses
        outcome = Outcome.SKIPPED if is_used else Outcome.INCONCLUSIVE
        return Examined(_not_checked(blank, declared, Judgement(outcome, reason)))
    found = code.of(modules)
    if not found.uses:
        reason = "not imported" if modules else "it ships no module of its own"
        return Examined(replace(blank, reason=reason))

    dependency, uses = _check(blank, declared, listed.ladder(bench, found.uses))
    return Examined(dependency, uses, [Place(each.file, each.line) for each in found.unfollowed])


def _check(blank: Dependency, declared: Range, ladder: Ladder) -> tuple[Dependency, list[Checked]]:
    top = ladder.releases.index(ladder.newest)
    ladder.try_together(0, top)
    low = boundaries.lowest_usable(ladder, top)
    dependency = blank if low is None else _with_boundaries(blank, ladder, low, top)

    floor, newest = _end(ladder, 0, "floor"), _end(ladder, top, "newest")
    if newest.keys:
        package = declared.requirement_for(newest.version)
        newest = replace(newest, keys={**newest.keys, "package": package})
    uses = _rows(ladder, top, "newest")
    stand_in = None
    if low is not None and (low == 0 or low < top):
        uses = _rows(ladder, low, "floor") + uses
        stand_in = _end(ladder, low, "floor") if low else None
    dependency = replace(
        dependency, floor=floor, newest=newest, stand_in=stand_in, notes=ladder.notes
    )
    ends = [end for end in (newest, floor, stand_in) if end]
    if any(end.outcome is Outcome.FAIL for end in ends):
        return replace(dependency, outcome=Outcome.FAIL), uses
    if doubtful := next((end for end in ends if end.outcome is not Outcome.PASS), None):
        why = Judgement(doubtful.outcome, f"{doubtful.version} {doubtful.reason}")
        return _not_checked(dependency, declared, why), uses
    return replace(dependency, outcome=Outcome.PASS), uses


def _with_boundaries(dependency: Dependency, ladder: Ladder, low: int, top: int) -> Dependency:
    boundaries.look_around(ladder, low, top)
    best = boundaries.rise(ladder, low)
    version = ladder.releases[best].version
    if lacking := ladder.lacking(best):
        names = ", ".join(ladder.names(best, lacking))
        ladder.notes.append(f"No release that was tried has it all: {version} lacks {names}.")
    # Above a floor that could not be tried, a release that works shows no need for a higher one.
    elif best > low or low == 0 or not dependency.has_lower_bound:
        dependency = replace(dependency, needs=version)
        if best > top:
            ladder.notes.append(f"{version} is outside the declared range.")
    if (broken := boundaries.first_break(ladder, best, top)) is None:
        return dependency
    lost = ladder.names(broken, ladder.lacking(broken) - ladder.lacking(best))
    return replace(dependency, breaks_in=ladder.releases[broken].version, broken_names=lost)


def _end(ladder: Ladder, place: int, at: At) -> Tried:
    """That an old release cannot be tried is no fault of the project's."""
    version = ladder.releases[place].version
    if not (trial := ladder.trials.get(place)):
        outcome, reason = ladder.failures[place].outcome, ladder.failures[place].reason
        return Tried(version, Outcome.INCONCLUSIVE if at == "floor" else outcome, reason)
    if lacks := ladder.names(place, ladder.lacking(place)):
        return Tried(version, Outcome.FAIL, lacks=lacks, keys=trial.keys)
    if trial.errors:
        outcome = Outcome.INCONCLUSIVE if at == "floor" else Outcome.ERROR
        reason = f"cannot all be imported: {trial.errors[0]}"
        return Tried(version, outcome, reason, keys=trial.keys)
    return Tried(version, Outcome.PASS, keys=trial.keys)


def _rows(ladder: Ladder, place: int, at: At) -> list[Checked]:
    rows = []
    for row in ladder.rows(place).values() if place in ladder.trials else ():
        if at == "floor" and not row.judgement.outcome.is_verdict:
            row = replace(row, judgement=Judgement(Outcome.INCONCLUSIVE, row.judgement.reason))
        rows.append(replace(row, at=at))
    return list(dict.fromkeys(rows))


def _not_checked(dependency: Dependency, declared: Range, why: Judgement) -> Dependency:
    if not why.outcome.is_verdict and not declared.applies_here:
        reason = f"it is for another platform or Python, and {why.reason}"
        return replace(dependency, outcome=Outcome.UNCHECKED, reason=reason)
    return replace(dependency, outcome=why.outcome, reason=why.reason)
