"""One declared dependency, checked at its floor and at the newest release allowed."""

from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import replace

from ledger.ecosystems.releases import Release
from ledger.model.errors import Broken, CannotCheck
from ledger.model.outcome import Judgement, Outcome
from ledger.model.reports.scan import At, Checked, Dependency, Place, Tried
from ledger.scanning.context import ScanContext
from ledger.scanning.project.ranges import Range
from ledger.scanning.releases import boundaries
from ledger.scanning.releases.trials import ReleaseTrials
from ledger.scanning.releases.wheels import shipped_by
from ledger.uses.records import FoundUses, Use


class Listed(Struct, frozen=True):
    """What the index says of a dependency."""

    range: Range
    allowed: Sequence[Release] = ()
    later: Sequence[Release] = ()
    # The modules at each end of the range. Empty if no allowed release has a wheel.
    shipped: Sequence[Collection[str]] = ()
    failure: Judgement | None = None

    def trials(self, context: ScanContext, uses: Sequence[Use] = ()) -> ReleaseTrials:
        releases = [*self.allowed, *self.later]
        return ReleaseTrials(context, self.range.with_extras, releases, self.allowed[-1], uses)


class Examined(Struct, frozen=True):
    dependency: Dependency
    uses: Sequence[Checked] = ()
    unfollowed: Sequence[Place] = ()


def look_up(declared: Range, context: ScanContext) -> Listed:
    """Asks the index for the releases, and the wheels at both ends for their modules."""
    try:
        releases = context.run.releases(declared.name)
        if not (allowed := declared.allowed(releases)):
            raise Broken(f"no release of {declared.name} is in {declared.written}")
        ends = [shipped_by(order, context.run) for order in (allowed, reversed(allowed))]
    except CannotCheck as why:
        return Listed(declared, failure=Judgement(why.outcome, context.scrub(str(why))))
    after = releases[releases.index(allowed[-1]) + 1 :]
    later = [release for release in after if not release.yanked and not release.prerelease]
    return Listed(declared, allowed, later, [end for end in ends if end is not None])


def install(listed: Listed, context: ScanContext) -> Sequence[str]:
    """The folders with the code of the newest release, or else of the floor."""
    trials = listed.trials(context)
    return trials.search_path(len(listed.allowed) - 1) or trials.search_path(0) or ()


def ask_ahead(listed: Listed, found: FoundUses, context: ScanContext) -> None:
    """Puts the uses that are known so far to both ends. The run keeps the answers for `examine`."""
    trials, top = listed.trials(context, found.uses), len(listed.allowed) - 1
    trials.tried(top)
    boundaries.lowest_usable(trials, top)


def examine(
    listed: Listed, modules: Collection[str], code: FoundUses, context: ScanContext
) -> Examined:
    """Tries the uses of `modules` at both ends of the range, and finds where they turn."""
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

    dependency, uses = _check(blank, declared, listed.trials(context, found.uses))
    return Examined(dependency, uses, [Place(each.file, each.line) for each in found.unfollowed])


def _check(
    blank: Dependency, declared: Range, trials: ReleaseTrials
) -> tuple[Dependency, list[Checked]]:
    top = trials.releases.index(trials.newest)
    trials.try_together(0, top)
    low = boundaries.lowest_usable(trials, top)
    dependency = blank if low is None else _with_boundaries(blank, trials, low, top)

    floor, newest = _end(trials, 0, "floor"), _end(trials, top, "newest")
    if newest.keys:
        package = declared.requirement_for(newest.version)
        newest = replace(newest, keys={**newest.keys, "package": package})
    uses = _rows(trials, top, "newest")
    stand_in = None
    if low is not None and (low == 0 or low < top):
        uses = _rows(trials, low, "floor") + uses
        stand_in = _end(trials, low, "floor") if low else None
    dependency = replace(
        dependency, floor=floor, newest=newest, stand_in=stand_in, notes=trials.notes
    )
    ends = [end for end in (newest, floor, stand_in) if end]
    if any(end.outcome is Outcome.FAIL for end in ends):
        return replace(dependency, outcome=Outcome.FAIL), uses
    if doubtful := next((end for end in ends if end.outcome is not Outcome.PASS), None):
        why = Judgement(doubtful.outcome, f"{doubtful.version} {doubtful.reason}")
        return _not_checked(dependency, declared, why), uses
    return replace(dependency, outcome=Outcome.PASS), uses


def _with_boundaries(
    dependency: Dependency, trials: ReleaseTrials, low: int, top: int
) -> Dependency:
    boundaries.sample_for_missing(trials, low, top)
    best = boundaries.lowest_sufficient(trials, low)
    version = trials.releases[best].version
    if lacking := trials.lacking(best):
        names = ", ".join(trials.names(best, lacking))
        trials.notes.append(f"No release that was tried has it all: {version} lacks {names}.")
    # Above a floor that could not be tried, a release that works shows no need for a higher one.
    elif best > low or low == 0 or not dependency.has_lower_bound:
        dependency = replace(dependency, needs=version)
        if best > top:
            trials.notes.append(f"{version} is outside the declared range.")
    if (broken := boundaries.first_break(trials, best, top)) is None:
        return dependency
    lost = trials.names(broken, trials.lacking(broken) - trials.lacking(best))
    return replace(dependency, breaks_in=trials.releases[broken].version, broken_names=lost)


def _end(trials: ReleaseTrials, place: int, at: At) -> Tried:
    """That an old release cannot be tried is no fault of the project's."""
    version = trials.releases[place].version
    if not (trial := trials.done.get(place)):
        failure = trials.failures[place]
        return replace(failure, outcome=Outcome.INCONCLUSIVE) if at == "floor" else failure
    if lacks := trials.names(place, trials.lacking(place)):
        return Tried(version, Outcome.FAIL, lacks=lacks, keys=trial.keys)
    if trial.errors:
        outcome = Outcome.INCONCLUSIVE if at == "floor" else Outcome.ERROR
        return Tried(version, outcome, "cannot all be imported", trial.errors[0], keys=trial.keys)
    return Tried(version, Outcome.PASS, keys=trial.keys)


def _rows(trials: ReleaseTrials, place: int, at: At) -> list[Checked]:
    rows = []
    for row in trials.rows(place).values() if place in trials.done else ():
        if at == "floor" and not row.judgement.outcome.is_verdict:
            row = replace(row, judgement=Judgement(Outcome.INCONCLUSIVE, row.judgement.reason))
        rows.append(replace(row, at=at))
    return list(dict.fromkeys(rows))


def _not_checked(dependency: Dependency, declared: Range, why: Judgement) -> Dependency:
    if not why.outcome.is_verdict and not declared.applies_here:
        reason = f"it is for another platform or Python, and {why.reason}"
        return replace(dependency, outcome=Outcome.UNCHECKED, reason=reason)
    return replace(dependency, outcome=why.outcome, reason=why.reason)
