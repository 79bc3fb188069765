"""A package as a lock has it: what it needs, how to install it, and what it conflicts with."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import TypeVar

from packaging.requirements import Requirement
from packaging.version import Version

from ledger.ecosystems.python.packages import PythonPackages
from ledger.ecosystems.python.requirements import canonical_name, extras_in, name_in
from ledger.ecosystems.python.uv import Python, Steering, Unsatisfiable, own_python
from ledger.engine.check_many import MOST_JOBS
from ledger.model.errors import Broken, CannotCheck, NoWheel
from ledger.model.setup import is_project
from ledger.model.values import Record
from ledger.scanning.context import ScanContext
from ledger.scanning.project.declared import Lock
from ledger.scanning.releases.metadata import extras_named_in, requirements_of

T = TypeVar("T")
_FOR_ITS_AUTHORS = re.compile(r"dev(elop(ment)?)?|test(s|ing)?|docs?|lint|typing|coverage")


def locked_keys(
    name_with_extras: str, lock: Lock, context: ScanContext, others: Iterable[str] = ()
) -> Record:
    """The keys of a claim that install it with its locked dependencies, and those `others`.

    A pin that it conflicts with gives way. Raises CannotCheck.
    """
    name = canonical_name(name_in(name_with_extras))
    if name not in lock.packages:
        raise Broken(f"{name} is not in {lock.file}; lock the project again")
    package = f"{name}{extras_in(name_with_extras)}=={lock.packages[name].version}"
    beside = [*context.options.get("with", ()), *others]
    requirements = [package, *(text for text in beside if not is_project(text))]
    for text in requirements[1:]:
        _insist_as_locked(Requirement(text), lock)
    python, versions = on_some_python(partial(_as_locked, requirements, lock, context), context)
    keys = {**context.options, "package": package}
    pins = [f"{other}=={version}" for other, version in versions.items() if other != name]
    if pins := [*pins, *filter(is_project, beside)]:
        keys["with"] = pins
    if python != own_python():
        keys.setdefault("python", "{}.{}".format(*python.numbers))
    return keys


def _insist_as_locked(wanted: Requirement, lock: Lock) -> None:
    """Another release would be tried in the locked one's name."""
    name = canonical_name(wanted.name)
    locked = lock.packages.get(name)
    if locked and (wanted.url or not wanted.specifier.contains(locked.version, prereleases=True)):
        raise Broken(
            f"`--with {name}{wanted.specifier}` excludes the locked {locked.version}; "
            "leave out the version, or try another with `--upgrade`"
        )


def _as_locked(
    requirements: list[str], lock: Lock, context: ScanContext, python: Python
) -> tuple[Python, dict[str, str]]:
    resolver = python_packages(context).resolver
    versions = versions_in(resolver.steered(requirements, python, Steering(pins_of(lock))))
    for pin in pins_of(lock, moved_in(versions, lock)):
        # uv also passes over a pin that it cannot use, and what replaces it proves nothing.
        insist_usable([pin], lock, python, context)
    return python, versions


def insist_usable(pins: list[str], lock: Lock, python: Python, context: ScanContext) -> None:
    """Raises unless uv takes these releases, apart from the rest of the lock."""
    # Not `--no-deps`, with which uv does not read their metadata.
    rest = sorted(lock.packages.keys() - versions_in(pins).keys())
    python_packages(context).resolver.steered(pins, python, Steering(omitted=rest))


def on_some_python(work: Callable[[Python], T], context: ScanContext) -> T:
    """Its result on the first installed Python that the project allows, and where it resolves."""
    failures: dict[str, Broken] = {}
    for python in pythons_of(context):
        try:
            return work(python)
        except (NoWheel, Unsatisfiable) as failure:
            failures["{}.{}".format(*python.numbers)] = failure
    first = next(iter(failures.values()))
    if lacking := getattr(first, "package", ""):
        raise NoWheel(
            f"the release of {lacking} that is needed has no wheel for Python "
            f"{' or '.join(failures)}; install a Python that it has one for, or move to a "
            "release that has one"
        )
    raise first


def needs_of(name_with_extras: str, lock: Lock, context: ScanContext) -> set[str]:
    """The names of all that it needs in that lock, directly or not. Nothing is installed.

    If that cannot be found out, it may need any of them.
    """
    start = Requirement(name_with_extras)
    seen: set[tuple[str, frozenset[str]]] = set()
    waiting = [start]
    while waiting:
        wanted = waiting.pop()
        name, extras = canonical_name(wanted.name), frozenset(wanted.extras)
        if name not in lock.packages or (name, extras) in seen:
            continue
        seen.add((name, extras))
        needs = lock.packages[name].needs
        waiting += map(Requirement, needs or ())
        if needs is None or extras:
            try:
                stated = _requirements(name, lock, context)
            except CannotCheck:
                return set(lock.packages) - {canonical_name(start.name)}
            waiting += [each for each in stated if _applies(each, extras, context)]
    return {name for name, _ in seen} - {canonical_name(start.name)}


def optional_needs(name: str, lock: Lock, context: ScanContext) -> set[str]:
    """The locked packages that it may import if they are there: its extras', and `--with`."""
    names = {canonical_name(name_in(text)) for text in context.options.get("with", ())}
    with suppress(CannotCheck):
        for each in _requirements(name, lock, context):
            if not all(map(_FOR_ITS_AUTHORS.fullmatch, extras_named_in(each.marker))):
                names.add(canonical_name(each.name))
    return names & lock.packages.keys() - {name}


def conflicts(name: str, lock: Lock, context: ScanContext) -> list[str]:
    """What others ask of it, and it of others, that the lock does not give. Raises CannotCheck."""
    if name not in lock.packages:
        return []
    dependents = [
        other
        for other, locked in lock.packages.items()
        if other != name and (locked.needs is None or name in locked.needs)
    ]
    read = partial(_requirements, lock=lock, context=context)
    stated, *_ = context.for_each([name, *dependents], read, jobs=MOST_JOBS)
    pairs = [(other, name) for other in dependents]
    pairs += [(name, canonical_name(each.name)) for each in stated]
    return [
        f"{asker} {lock.packages[asker].version} needs {needed}{unmet}"
        for asker, needed in dict.fromkeys(pairs)
        if needed in lock.packages and (unmet := _unmet(asker, needed, lock, context))
    ]


def _unmet(asker: str, needed: str, lock: Lock, context: ScanContext) -> str:
    """The clauses of its requirement that the locked release fails, or ""."""
    version = lock.packages[needed].version
    stated = [r for r in _requirements(asker, lock, context) if canonical_name(r.name) == needed]
    unmet = [each for each in stated if not each.specifier.contains(version, prereleases=True)]
    always = [each for each in unmet if _applies(each, (), context)]
    # The lock shows that an extra brings it, but not which. So all of them must object.
    is_brought = needed in (lock.packages[asker].needs or ())
    by_extras = is_brought and all("extra" in str(each.marker) for each in stated)
    binding = unmet if by_extras and unmet == stated else always
    clauses = binding[0].specifier if binding else ()
    return ",".join(sorted(str(each) for each in clauses if not each.contains(version, True)))


def _requirements(name: str, lock: Lock, context: ScanContext) -> list[Requirement]:
    return requirements_of(f"{name}=={lock.packages[name].version}", context.run)


def _applies(requirement: Requirement, extras: Iterable[str], context: ScanContext) -> bool:
    python = next(pythons_of(context))
    here = {
        "python_version": "{}.{}".format(*python.numbers),
        "python_full_version": python.version,
    }
    marker = requirement.marker
    return not marker or any(marker.evaluate({**here, "extra": extra}) for extra in ("", *extras))


def python_packages(context: ScanContext) -> PythonPackages:
    packages = context.run.packages()
    assert isinstance(packages, PythonPackages)
    return packages


def pythons_of(context: ScanContext) -> Iterator[Python]:
    resolver = python_packages(context).resolver
    return resolver.pythons(context.options.get("python"), context.requires_python)


def pins_of(lock: Lock, names: Iterable[str] | None = None) -> list[str]:
    names = lock.packages if names is None else names
    return [f"{name}=={lock.packages[name].version}" for name in sorted(names)]


def versions_in(pins: Iterable[str]) -> dict[str, str]:
    return {name_in(pin): pin.partition("==")[2] for pin in pins if "==" in pin}


def moved_in(versions: dict[str, str], lock: Lock) -> list[str]:
    """The locked packages that have another version there."""
    shared = versions.keys() & lock.packages.keys()
    return [n for n in sorted(shared) if Version(versions[n]) != Version(lock.packages[n].version)]
