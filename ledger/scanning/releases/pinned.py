"""A package at one release, locked or named, and beside the release that it moved from."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace
from packaging.version import Version

from ledger.ecosystems.module_names import module_names
from ledger.ecosystems.python.requirements import extras_in
from ledger.ecosystems.releases import Release
from ledger.engine.check_uses import Trial, check_uses
from ledger.engine.setup_context import SetupContext
from ledger.model.errors import CannotCheck
from ledger.model.outcome import Outcome
from ledger.model.reports.scan import At, Checked, Notice, Tried
from ledger.model.values import Record
from ledger.scanning.context import ScanContext
from ledger.scanning.project.declared import Lock
from ledger.scanning.releases import boundaries
from ledger.scanning.releases.cache import CachedUse, DistinctUses, cache_file, keep
from ledger.scanning.releases.trials import ReleaseTrials, is_repeatable
from ledger.scanning.releases.wheels import modules_in_any, shipped_by
from ledger.system.files import read_record
from ledger.uses.records import Use


class Pinned(Struct, frozen=True):
    # With its extras.
    package: str
    # UNCHECKED once it is installed. Otherwise it says why it is not.
    tried: Tried
    modules: Sequence[str] = ()
    search_path: Sequence[str] = ()
    lock: Lock | None = None
    # Other packages of that lock, which it turned out to import.
    beside: Sequence[str] = ()

    @property
    def name(self) -> str:
        return self.package.partition("[")[0]


class Found(Struct, frozen=True):
    """What one release does with the uses."""

    tried: Tried
    uses: Sequence[Checked] = ()
    notices: Sequence[Notice] = ()
    # Whether the code's imports raise an error that this machine is not to blame for.
    crashes: bool = False
    # Whether a use looks broken, which only another release can confirm.
    has_doubts: bool = False

    def rows(self, at: At) -> list[Checked]:
        return [replace(row, at=at) for row in self.uses]


class _Cached(Found, frozen=True):
    uses: Sequence[CachedUse] = ()


def install_pinned(package: str, version: str, keys: Record, context: ScanContext) -> Pinned:
    try:
        return _install({**keys, "package": f"{package}=={version}"}, context)
    except CannotCheck as why:
        return Pinned(package, not_installed(version, why, context))


def install_named(requirement: str, context: ScanContext) -> Pinned:
    """Its modules include the latest release's, which it may lack. Raises CannotCheck."""
    pin = _install({**context.options, "package": requirement}, context)
    # Without the index, the release stands alone.
    with suppress(CannotCheck):
        latest = shipped_by(_latest_other(pin, context), context.run) or ()
        return replace(pin, modules=sorted({*pin.modules, *modules_in_any([pin.modules, latest])}))
    return pin


def _install(keys: Record, context: ScanContext) -> Pinned:
    setup = SetupContext.of(keys, context.run)
    search_path, release = setup.environment().search_path, setup.release()
    modules = sorted(module_names(setup.modules(), search_path))
    tried = Tried(release.version, Outcome.UNCHECKED, keys=keys)
    return Pinned(release.name + extras_in(keys["package"]), tried, modules, search_path)


def _latest_other(pin: Pinned, context: ScanContext) -> list[Release]:
    """The latest release, unless that is this one. Raises CannotCheck."""
    finals = [r for r in context.run.releases(pin.package) if not r.yanked and not r.prerelease]
    return [each for each in finals[-1:] if each.version != pin.tried.version]


def not_installed(version: str, why: CannotCheck, context: ScanContext) -> Tried:
    return Tried(version, why.outcome, "cannot be installed", context.scrub(str(why)))


def examine_pinned(
    pins: Sequence[Pinned], uses: Sequence[Use], context: ScanContext
) -> list[Found]:
    """One for each of `pins`, which is a release and perhaps the one before the move to it."""
    distinct = DistinctUses(uses)
    setups = [(pin.tried, pin.search_path) for pin in pins]
    path = cache_file(repr((setups, distinct.uses)), context)
    found: Sequence[Found] | None = read_record(path, list[_Cached])
    if not found:
        found = _examine(pins, distinct.uses, context)
        if all(each.crashes or not each.tried.problem for each in found):
            keep(path, found)
    return [
        replace(each, uses=distinct.placed(each.uses), notices=distinct.placed(each.notices))
        for each in found
    ]


def _examine(pins: Sequence[Pinned], uses: Sequence[Use], context: ScanContext) -> list[Found]:
    results = [_try(pin, uses, context) for pin in pins]
    trials = [each for each in results if isinstance(each, Trial)]
    others = list(trials)
    if trials and _has_doubts(trials[0], trials):
        others += _at_latest(pins[0], uses, context)
    breaks = _turning_points(pins[0].package, trials, context) if len(trials) > 1 else {}
    return [
        _found(each, others, breaks if each is results[0] else {})
        if isinstance(each, Trial)
        else Found(each)
        for each in results
    ]


def _try(pin: Pinned, uses: Sequence[Use], context: ScanContext) -> Trial | Tried:
    if pin.tried.problem:
        return pin.tried
    try:
        return check_uses(pin.tried.keys, uses, context.run, context.scrub)
    except CannotCheck as why:
        return not_installed(pin.tried.version, why, context)


def _has_doubts(trial: Trial, others: Sequence[Trial]) -> bool:
    overrides = (
        result for subject, result in trial.results.items() if subject.override is not None
    )
    if len(others) < 2 and any(each.outcome is Outcome.FAIL and each.cause for each in overrides):
        return True
    members = {use.dotted for use in trial.uses if not use.in_string} & trial.missing_members
    return bool(members.difference(*(other.present for other in others)))


def _at_latest(pin: Pinned, uses: Sequence[Use], context: ScanContext) -> list[Trial]:
    with suppress(CannotCheck):
        if latest := _latest_other(pin, context):
            trial = ReleaseTrials(context, pin.package, latest, latest[0], uses).tried(0)
            return [trial] if trial else []
    return []


def _turning_points(package: str, trials: Sequence[Trial], context: ScanContext) -> dict[Use, str]:
    """For each use that a move upwards breaks, the first release to do so."""
    after, before = trials
    if not any(row.judgement.outcome is Outcome.FAIL for row in after.checked(trials).values()):
        return {}
    try:
        releases = context.run.releases(package)
    except CannotCheck:
        return {}
    low, high = Version(before.version), Version(after.version)
    if low >= high:
        return {}
    between = [each for each in releases if low < Version(each.version) < high]
    between = [each for each in between if not each.prerelease]
    steps = [before.context.release(), *between, after.context.release()]
    top = len(steps) - 1
    done = {0: before, top: after}
    search = ReleaseTrials(context, package, steps, steps[top], after.uses, done=done)
    points = boundaries.turning_points(search, top)
    return {use: steps[place].version for use, place in points.items()}


def _found(trial: Trial, others: Sequence[Trial], breaks: dict[Use, str]) -> Found:
    rows = [
        replace(row, judgement=replace(row.judgement, cause=None), breaks_in=breaks.get(use))
        for use, row in trial.checked(others).items()
    ]
    lacks = sorted({row.name for row in rows if row.judgement.outcome is Outcome.FAIL})
    tried = Tried(trial.version, Outcome.FAIL if lacks else Outcome.PASS, "", "", lacks, trial.keys)
    errors = [row.judgement for row in rows if not row.judgement.outcome.is_verdict]
    if errors:
        tried = replace(tried, problem="cannot all be imported", detail=errors[0].reason)
        tried = tried if lacks else replace(tried, outcome=errors[0].outcome)
    crashes = bool(errors) and is_repeatable(trial)
    return Found(tried, rows, trial.notices(others), crashes, _has_doubts(trial, [trial]))
