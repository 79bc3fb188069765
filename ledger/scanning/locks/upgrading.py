"""What a project's lock would be after `--upgrade`. uv resolves it, and nothing is written."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from msgspec.structs import replace
from packaging.requirements import InvalidRequirement, Requirement
from packaging.version import Version

from ledger.ecosystems.python.index.package_index import admitted_by
from ledger.ecosystems.python.requirements import canonical_name
from ledger.ecosystems.python.resolving import admits
from ledger.ecosystems.python.uv import Python, SourceOnly, Steering, Unsatisfiable
from ledger.model.errors import Broken, CannotCheck, LedgerError, NoWheel
from ledger.scanning.context import ScanContext
from ledger.scanning.locks.needs import (
    conflicts,
    insist_usable,
    moved_in,
    needs_of,
    on_some_python,
    pins_of,
    python_packages,
    pythons_of,
    versions_in,
)
from ledger.scanning.project.declared import Declared, Lock, Locked, Project


def upgraded(
    project: Project, requirements: Sequence[str], context: ScanContext
) -> tuple[Lock, Lock]:
    """The lock before and after. The named packages move even if the others cannot follow."""
    try:
        before = project.lock or resolved_today(project, context)
        targets = dict(_target(text, before, context) for text in requirements)
        if len(targets) < len({*requirements}):
            raise LedgerError("--upgrade names a package twice. Try one release of it at a time.")
        return before, on_some_python(partial(_after, project, before, targets, context), context)
    except CannotCheck as why:
        raise LedgerError(f"--upgrade could not be checked: {context.scrub(str(why))}") from why


def resolved_today(project: Project, context: ScanContext) -> Lock:
    """What an install would get, for a project without a lock. Raises CannotCheck."""

    def resolve(lines: Sequence[Declared], python: Python) -> dict[str, str]:
        wanted = [f"{_text(line)}; {line.marker}" if line.marker else _text(line) for line in lines]
        return _resolve(wanted, python, Steering(), context)

    lines = project.dependencies
    try:
        versions = on_some_python(partial(resolve, lines), context)
    except Unsatisfiable:
        # A project's extras may exclude each other.
        versions = on_some_python(partial(resolve, [x for x in lines if not x.extra]), context)
    file = lines[0].file if lines else "the project"
    places = {line.name: (line.file, line.line) for line in reversed(lines)}
    return Lock(file, {n: Locked(v, *places.get(n, (file, 1))) for n, v in versions.items()})


def _target(text: str, before: Lock, context: ScanContext) -> tuple[str, str]:
    """The name, and the newest version that is asked for and suits one of the project's Pythons."""
    try:
        wanted = Requirement(text)
    except InvalidRequirement:
        wanted = None
    if not wanted or wanted.url or wanted.extras or wanted.marker:
        raise LedgerError(f'--upgrade {text}: write a name, or such as "rich==14.0" or "rich<15"')
    name = canonical_name(wanted.name)
    if name not in before.packages:
        raise LedgerError(
            f"--upgrade {text}: {before.file} brings no wheel of {name} from an index. Check the "
            f'name, or try a new package with `--package "{text}"`'
        )
    releases = python_packages(context).releases(name)
    if not (fitting := admitted_by(text, releases)):
        newest = ", ".join(each.version for each in releases[-3:])
        raise LedgerError(
            f"--upgrade {text}: there is no such release. Name another; the newest are {newest}"
        )
    for release in reversed(fitting):
        if any(admits(release.requires_python, python) for python in pythons_of(context)):
            return name, release.version
    raise Broken(
        f"{fitting[-1]} needs Python {fitting[-1].requires_python}; install one that the project "
        "allows, or name it with --python"
    )


def _after(
    project: Project, before: Lock, targets: dict[str, str], context: ScanContext, python: Python
) -> Lock:
    pins = [f"{name}=={version}" for name, version in targets.items()]
    for pin in pins:
        insist_usable([pin], before, python, context)
    others = sorted(before.packages.keys() - targets.keys())
    # uv would move these to releases that it can use, which the upgrade does not call for.
    held = _unusable(others, before, python, context)
    after = _moved(project, before, targets, held, python, context)
    if in_the_way := [name for name in held if _is_in_conflict(name, after, context)]:
        held = [name for name in held if name not in in_the_way]
        after = _moved(project, before, targets, held, python, context)
    return after


def _unusable(names: list[str], lock: Lock, python: Python, context: ScanContext) -> list[str]:
    """Those whose locked release uv will not take, as for want of a wheel."""
    try:
        insist_usable(pins_of(lock, names), lock, python, context)
    except Broken as why:
        if isinstance(why, SourceOnly) and why.package in names:
            rest = [name for name in names if name != why.package]
            return [why.package, *_unusable(rest, lock, python, context)]
        if len(names) <= 1:
            return names
        halves = names[: len(names) // 2], names[len(names) // 2 :]
        return [name for half in halves for name in _unusable(half, lock, python, context)]
    return []


def _is_in_conflict(name: str, lock: Lock, context: ScanContext) -> bool:
    with suppress(Broken):
        return bool(conflicts(name, lock, context))
    return False


def _moved(
    project: Project,
    before: Lock,
    targets: dict[str, str],
    held: Sequence[str],
    python: Python,
    context: ScanContext,
) -> Lock:
    locked = before.packages
    lines = [
        x for x in project.dependencies if x.name in locked and x.allows(locked[x.name].version)
    ]
    declared = [_text(replace(x, specifier="") if x.name in targets else x) for x in lines]
    brought = {name for text in declared for name in needs_of(text, before, context)}
    pins = [f"{name}=={version}" for name, version in targets.items()]
    others = sorted(locked.keys() - targets.keys())
    steering = Steering(pins_of(before, others), omitted=held)
    # Or uv would go back to a release from before its authors knew to set a bound.
    floors = [f"{name}>={Version(locked[name].version).public}" for name in others]
    if any(Version(targets[name]) < Version(locked[name].version) for name in targets):
        floors = []
    everything = [*pins, *declared, *(name for name in others if name not in brought)]
    try:
        versions = _resolve(everything, python, replace(steering, constraints=floors), context)
    except (Unsatisfiable, NoWheel):
        versions = {}
        for pin in pins:
            versions |= _resolve([pin], python, steering, context)
        barred = {x.name for x in lines if x.name in versions and not x.allows(versions[x.name])}
        versions = {name: versions[name] for name in versions.keys() - barred} | targets
        return _with_versions(before, versions)
    after = _with_versions(before, versions)
    # What only the releases that were left behind needed goes with them.
    gone = {n for name in moved_in(versions, before) for n in needs_of(name, before, context)}
    staying = after.packages.keys() - gone | versions.keys() | {*held}
    staying |= {n for name in staying - versions.keys() for n in needs_of(name, before, context)}
    return replace(after, packages={n: after.packages[n] for n in sorted(staying)})


def _with_versions(lock: Lock, versions: dict[str, str]) -> Lock:
    packages = dict(lock.packages)
    for name in moved_in(versions, lock):
        packages[name] = replace(packages[name], version=versions[name], needs=None)
    for name in sorted(versions.keys() - packages.keys()):
        packages[name] = Locked(versions[name], lock.file, 1)
    return replace(lock, packages=packages)


def _resolve(
    requirements: Sequence[str], python: Python, steering: Steering, context: ScanContext
) -> dict[str, str]:
    """Versions by name. A package that would have to be built is left out."""
    resolver = python_packages(context).resolver
    while True:
        try:
            return versions_in(resolver.steered(requirements, python, steering))
        except SourceOnly as lack:
            if not lack.package or lack.package in steering.omitted:
                raise
            steering = replace(steering, omitted=[*steering.omitted, lack.package])


def _text(line: Declared) -> str:
    extras = f"[{','.join(line.extras)}]" if line.extras else ""
    return f"{line.name}{extras}{line.specifier}"
