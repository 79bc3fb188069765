"""One declared dependency, checked at its floor and at the newest release allowed."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ledger.ecosystems.releases import Release
from ledger.engine.check_many import MOST_JOBS
from ledger.engine.setup_context import SetupContext
from ledger.model.errors import Broken, CannotCheck
from ledger.model.outcome import Judgement, Outcome
from ledger.model.reports.scan import At, Checked, Dependency, Notice, Place, Tried
from ledger.model.values import Record
from ledger.scanning.code import own_modules, unfollowed_in
from ledger.scanning.context import ScanContext
from ledger.scanning.project.ranges import Range
from ledger.scanning.releases import boundaries
from ledger.scanning.releases.cache import CachedUse, DistinctUses, cache_file, keep
from ledger.scanning.releases.trials import Installed, ReleaseTrials, has_usable_wheel
from ledger.scanning.releases.wheels import modules_by_dependency, shipped_by
from ledger.system.files import read_record
from ledger.uses.records import FoundUses, Use


class Listed(Struct, frozen=True):
    """A dependency: what the index says of it, and what is installed of it."""

    range: Range
    allowed: Sequence[Release] = ()
    later: Sequence[Release] = ()
    # The modules at each end of the range. Empty if no allowed release has a wheel.
    shipped: Sequence[Collection[str]] = ()
    failure: Judgement | None = None
    # The modules whose uses it answers for.
    modules: set[str] = set()
    installed: Mapping[At, Installed] = {}
    # If it is not declared: the dependency that brings it, and that one's setups by version.
    through: str | None = None
    options: Mapping[str, Record] = {}
    # The ends that are judged. The other is only tried as a release to compare with.
    judged: Sequence[At] = ("floor", "newest")

    @property
    def ends(self) -> dict[At, int]:
        """The places in `allowed` of the releases to try."""
        return {"floor": 0, "newest": len(self.allowed) - 1}

    @property
    def is_required(self) -> bool:
        """Whether every install of the project has it."""
        return bool(self.shipped) and not all(line.extra for line in self.range.lines)

    def search_path(self, at: At) -> Sequence[str]:
        """The folders with its code at that end, or else at another."""
        installed = self.installed.get(at) or next(iter(self.installed.values()), None)
        return installed.environment.search_path if installed else ()

    def trials(self, context: ScanContext, uses: Sequence[Use] = ()) -> ReleaseTrials:
        releases = [*self.allowed, *self.later]
        return ReleaseTrials(
            context, self.range.with_extras, releases, self.allowed[-1], uses, self.options
        )


class Examined(Struct, frozen=True):
    dependency: Dependency
    uses: Sequence[Checked] = ()
    unfollowed: set[Place] = set()
    notices: Sequence[Notice] = ()


class _Cached(Examined, frozen=True):
    uses: Sequence[CachedUse] = ()


def look_up_all(ranges: Sequence[Range], root: Path, context: ScanContext) -> list[Listed]:
    """Each with the modules that it answers for in the project at `root`."""
    # A look-up is all waiting for the index, however few cores there are.
    listed = context.for_each(ranges, partial(look_up, context=context), "look-ups", MOST_JOBS)
    shipped = {each.range.name: each.shipped for each in listed}
    modules = modules_by_dependency(shipped, own_modules(root))
    return [replace(each, modules=modules[each.range.name]) for each in listed]


def look_up(declared: Range, context: ScanContext) -> Listed:
    """Asks the index for the releases, and the wheels at both ends for their modules."""
    try:
        releases = context.run.releases(declared.name)
        if not (allowed := declared.allowed(releases)):
            raise Broken(f"no release of {declared.name} is in {declared.written}")
        ends = [shipped_by(order, context.run) for order in (allowed, reversed(allowed))]
    except CannotCheck as why:
        return Listed(declared, failure=context.why_not(why))
    after = releases[releases.index(allowed[-1]) + 1 :]
    later = [release for release in after if not release.yanked and not release.prerelease]
    return Listed(declared, allowed, later, [end for end in ends if end is not None])


def install(listed: Listed, context: ScanContext) -> Listed:
    """At each end of its range. How is kept for the day, as an attempt that fails is slow."""
    path = _cache_file(listed, sorted(listed.modules), context)
    if known := read_record(path, dict[At, tuple[int, Record]]):
        with suppress(CannotCheck):
            installed = {
                at: Installed(
                    listed.allowed[place], keys, SetupContext.of(keys, context.run).environment()
                )
                for at, (place, keys) in known.items()
            }
            return replace(listed, installed=installed)
    installed = _install_ends(listed, context)
    if installed.keys() == listed.ends.keys():
        ways = {at: (listed.allowed.index(end.release), end.keys) for at, end in installed.items()}
        keep(path, ways)
    return replace(listed, installed=installed)


def _install_ends(listed: Listed, context: ScanContext) -> dict[At, Installed]:
    """For a floor without a wheel, the first release with one."""
    trials = listed.trials(context)
    usable = [place for place, release in enumerate(listed.allowed) if has_usable_wheel(release)]
    if not usable:
        return {}
    places = [max(place, usable[0]) for place in listed.ends.values()]
    found = context.for_each(places, trials.install)
    installed = {at: end for at, end in zip(listed.ends, found, strict=True) if end}
    floor = installed.get("floor")
    if len(usable) > 1 and not (floor and "dependencies_as_of" in floor.keys):
        installed.update(_floor_that_imports(listed, context))
    return installed


def _floor_that_imports(listed: Listed, context: ScanContext) -> dict[At, Installed]:
    """An old release may install only beside today's dependencies, and then not work."""
    imports = [Use("", 0, module, access="import") for module in sorted(listed.modules)]
    trials = listed.trials(context, imports)
    if (low := boundaries.lowest_usable(trials, listed.ends["newest"])) is None:
        return {}
    trial = trials.done[low]
    return {"floor": Installed(trials.releases[low], trial.keys, trial.context.environment())}


def not_reached(listed: Listed) -> Examined:
    """What stands in the report until the dependency has been examined."""
    reason = "the scan was interrupted before it was checked"
    return Examined(replace(_blank(listed), outcome=Outcome.SKIPPED, reason=reason))


def examine(listed: Listed, code: FoundUses, context: ScanContext) -> Iterator[Examined]:
    """Yields what is known so far: of the ends of the range, and then of where the uses turn."""
    found = code.of(listed.modules)
    if untried := _why_untried(listed, code, found):
        yield Examined(untried)
        return
    distinct = DistinctUses(found.uses)
    for examined in _examine(listed, distinct.uses, context):
        uses, notices = distinct.placed(examined.uses), distinct.placed(examined.notices)
        yield Examined(examined.dependency, uses, unfollowed_in(found), notices)


def _examine(listed: Listed, uses: Sequence[Use], context: ScanContext) -> Iterator[Examined]:
    path = _cache_file(listed, uses, context)
    examined: Examined | None = read_record(path, _Cached)
    if not examined:
        trials = listed.trials(context, uses)
        trials.try_together(*listed.ends.values())
        yield _provisional(_conclude(_with_ends(listed), listed, trials, low=None))
        examined = _search(listed, trials)
        if trials.is_repeatable:
            keep(path, examined)
    yield examined


def _cache_file(listed: Listed, uses: Sequence[Use | str], context: ScanContext) -> Path:
    environments = [each.environment.search_path for each in listed.installed.values()]
    question = listed.range, listed.allowed, listed.later, listed.through, listed.options, uses
    setting = listed.judged, context.options, context.requires_python, environments
    return cache_file((question, setting), context)


def _blank(listed: Listed) -> Dependency:
    row = listed.range.unchecked()
    return replace(row, declared="", through=listed.through) if listed.through else row


def _with_ends(listed: Listed) -> Dependency:
    floor, newest = (Tried(listed.allowed[end].version, Outcome.UNCHECKED) for end in (0, -1))
    return replace(
        _blank(listed),
        floor=floor if "floor" in listed.judged else None,
        newest=newest if "newest" in listed.judged else None,
    )


def _why_untried(listed: Listed, code: FoundUses, found: FoundUses) -> Dependency | None:
    declared = listed.range
    if listed.failure:
        return _not_checked(_blank(listed), declared, listed.failure)
    if not listed.shipped:
        reason = "no allowed release has a wheel, so it can be neither read nor installed"
        is_used = code.of([declared.name.replace("-", "_")]).uses
        outcome = Outcome.SKIPPED if is_used else Outcome.INCONCLUSIVE
        return _not_checked(_with_ends(listed), declared, Judgement(outcome, reason))
    if not found.uses:
        reason = "not imported" if listed.modules else "it ships no module of its own"
        return replace(_with_ends(listed), reason=reason)
    return None


def _provisional(examined: Examined) -> Examined:
    """A release between the ends may yet show that one of them lacks a name."""
    if examined.dependency.outcome is not Outcome.PASS:
        return examined
    reason = "the scan was interrupted before it was fully checked"
    dependency = replace(examined.dependency, outcome=Outcome.SKIPPED, reason=reason)
    return replace(examined, dependency=dependency)


def _search(listed: Listed, trials: ReleaseTrials) -> Examined:
    top = listed.ends["newest"]
    low = boundaries.lowest_usable(trials, top)
    dependency = _with_ends(listed)
    if low is not None:
        dependency = _with_boundaries(dependency, trials, low, top)
    if top in trials.done:
        trials.broken_at = boundaries.turning_points(trials, top)
    return _conclude(dependency, listed, trials, low)


def _conclude(
    dependency: Dependency, listed: Listed, trials: ReleaseTrials, low: int | None
) -> Examined:
    """`low` is the lowest release that could be tried, if that has been looked for and found."""
    declared, top = listed.range, listed.ends["newest"]
    floor, newest = _end(trials, 0, "floor"), _end(trials, top, "newest")
    if newest.keys:
        package = declared.requirement_for(newest.version)
        newest = replace(newest, keys={**newest.keys, "package": package})
    stand_in = _end(trials, low, "floor") if low and low < top else None
    uses = _rows(trials, low if low and stand_in else 0, "floor") + _rows(trials, top, "newest")
    notes = list(dict.fromkeys(trials.notes))
    dependency = replace(dependency, floor=floor, newest=newest, stand_in=stand_in, notes=notes)
    uses = [use for use in uses if use.at in listed.judged]
    if "floor" not in listed.judged:
        dependency = replace(dependency, floor=None, stand_in=None, needs=None)
    if "newest" not in listed.judged:
        dependency = replace(dependency, newest=None, breaks_in=None, broken_names=())
    ends = [end for end in (dependency.newest, dependency.floor, dependency.stand_in) if end]
    if any(end.outcome is Outcome.FAIL for end in ends):
        dependency = replace(dependency, outcome=Outcome.FAIL)
    elif doubtful := next((end for end in ends if end.outcome is not Outcome.PASS), None):
        why = Judgement(doubtful.outcome, f"{doubtful.version} {doubtful.reason}")
        dependency = _not_checked(dependency, declared, why)
    else:
        dependency = replace(dependency, outcome=Outcome.PASS)
    # Only the floor is compared, so that notices do not depend on where a search happened to look.
    lowest = [trials.done[low]] if low is not None else []
    notices = trials.done[top].notices(lowest) if top in trials.done else []
    return Examined(dependency, uses, notices=notices if dependency.newest else [])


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
    for use, row in trials.rows(place).items() if place in trials.done else ():
        if at == "newest" and use in trials.broken_at:
            row = replace(row, breaks_in=trials.releases[trials.broken_at[use]].version)
        if at == "floor" and not row.judgement.outcome.is_verdict:
            row = replace(row, judgement=Judgement(Outcome.INCONCLUSIVE, row.judgement.reason))
        rows.append(replace(row, at=at, judgement=replace(row.judgement, cause=None)))
    return list(dict.fromkeys(rows))


def _not_checked(dependency: Dependency, declared: Range, why: Judgement) -> Dependency:
    if not why.outcome.is_verdict and not declared.applies_here:
        reason = f"it is for another platform or Python, and {why.reason}"
        return replace(dependency, outcome=Outcome.UNCHECKED, reason=reason)
    return replace(dependency, outcome=why.outcome, reason=why.reason)
