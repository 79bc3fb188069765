"""The code, checked against the releases in a lock."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from ledger.model.errors import CannotCheck
from ledger.model.outcome import Outcome
from ledger.model.reports.scan import WORST_FIRST, Checked, Dependency, Notice, Place, Scan, Tried
from ledger.scanning.code import (
    Code,
    own_modules,
    top_level_names,
    unexplained_imports,
    unfollowed_in,
)
from ledger.scanning.context import ScanContext
from ledger.scanning.locks.needs import locked_keys, needs_of, optional_needs
from ledger.scanning.locks.owners import Owners
from ledger.scanning.project.declared import Lock, Project
from ledger.scanning.project.lock import INSTALLERS
from ledger.scanning.project.ranges import Range, ranges_of
from ledger.scanning.releases.metadata import missing_extras
from ledger.scanning.releases.pinned import (
    Found,
    Pinned,
    examine_pinned,
    install_pinned,
    not_installed,
)
from ledger.scanning.releases.undeclared import comes_only_with
from ledger.uses.conditions import ALWAYS
from ledger.uses.records import FoundUses

_NO_MODULE = re.compile(r"No module named '(\w+)")


class LockScan:
    """A project's code, and what the checks of its pinned packages share."""

    def __init__(self, code: Code, project: Project, context: ScanContext) -> None:
        self.code, self.project, self.context = code, project, context
        self.ranges = {each.name: each for each in ranges_of(project)}
        own = own_modules(project.root) | (top_level_names(code.files) - self._package_names())
        self.owners = Owners(code.found, own, context)

    def added_to(self, report: Scan, lock: Lock) -> Scan:
        """Adds the locked releases to what was found at the ends of the ranges, if anything was."""
        self.owners.read(lock, self.ranges)
        self.owners.explain(lock, self.ranges)
        pins = {name: [pin] for name, pin in self.install(self.owners.imported, lock).items()}
        found = self.followed(self.code, pins)
        dependencies = {each.name: each for each in report.dependencies}
        for name in (each for each in self.ranges if each not in pins):
            if name not in lock.packages:
                dependencies.setdefault(name, self.ranges[name].unchecked("not in the lock"))
                continue
            idle = Tried(lock.packages[name].version, Outcome.UNCHECKED)
            blank = replace(self.dependency(name, lock, idle), reason="not imported")
            if failure := self.owners.failures.get(name):
                blank = replace(blank, outcome=failure.outcome, reason=failure.reason)
            dependencies[name] = replace(dependencies.get(name, blank), locked=idle)
        uses, notices = list(report.uses), [*report.notices, *self.unprovided(report.uses)]
        for name, (at_lock,) in self.examine(pins, found).items():
            locked = self.dependency(name, lock, at_lock.tried)
            dependencies[name] = merged(dependencies.get(name), locked)
            uses += at_lock.rows("locked")
            notices += [*at_lock.notices, *self.undeclared(locked, found)]
        return replace(
            report,
            uses=uses,
            unread=list(dict.fromkeys([*report.unread, *found.unread])),
            dependencies=list(dependencies.values()),
            unfollowed=sorted({*report.unfollowed, *self.unfollowed(pins, found)}),
            notices=once_each([*notices, *extras_lacking(self.ranges, lock, self.context)]),
        )

    def _package_names(self) -> set[str]:
        """A script such as `tools/redis.py` does not hide the package of that name."""
        names = [*self.ranges, *(self.project.lock.packages if self.project.lock else ())]
        return {name.replace("-", "_") for name in names}

    def with_extras(self, name: str) -> str:
        return self.ranges[name].with_extras if name in self.ranges else name

    def install(
        self, names: Collection[str], lock: Lock, moved: Collection[str] = ()
    ) -> dict[str, Pinned]:
        """Each with those of its optional dependencies that `moved`."""

        def install(name: str) -> Pinned:
            return self._install(name, lock, sorted(self._optional(name, lock, moved)))

        pins = self.context.for_each(names, install, "installs")
        for name, pin in zip(names, pins, strict=True):
            self.owners.add(name, pin.modules)
        return dict(zip(names, pins, strict=True))

    def reached_from(self, name: str, lock: Lock, moved: Collection[str]) -> set[str]:
        """Those of `moved` that this package needs in that lock, or uses if they are there."""
        if name not in lock.packages or not {*moved} - {name}:
            return set()
        needs = needs_of(self.with_extras(name), lock, self.context)
        return needs.union(*self._optional(name, lock, moved).values()) & {*moved} - {name}

    def _optional(self, name: str, lock: Lock, moved: Collection[str]) -> dict[str, set[str]]:
        """Its optional dependencies that moved or need one that did, each with those."""
        others = {*moved} - {name}
        optional = optional_needs(name, lock, self.context) if others else ()
        reached = {n: {n, *needs_of(n, lock, self.context)} & others for n in optional}
        return {each: found for each, found in reached.items() if found}

    def _install(self, name: str, lock: Lock, beside: Sequence[str] = ()) -> Pinned:
        package, version = self.with_extras(name), lock.packages[name].version
        try:
            keys = locked_keys(package, lock, self.context, beside)
        except CannotCheck as why:
            return Pinned(package, not_installed(version, why, self.context))
        pin = install_pinned(package, version, keys, self.context)
        return replace(pin, lock=lock, beside=beside)

    def followed(self, code: Code, pins: Mapping[str, Sequence[Pinned]]) -> FoundUses:
        """The uses in that code, with those through objects of these packages."""
        sides = ([each[side].search_path for each in pins.values()] for side in (0, -1))
        self.context.progress.announce("following instances")
        return code.followed([self.owners.modules[name] for name in pins], *sides)

    def examine(
        self, pins: Mapping[str, Sequence[Pinned]], code: FoundUses
    ) -> dict[str, list[Found]]:
        def work(name: str) -> list[Found]:
            return examine_pinned(pins[name], code.of(self.owners.modules[name]).uses, self.context)

        found = dict(zip(pins, self.context.for_each([*pins], work, "packages"), strict=True))
        again = {name: [*map(self._completed, pins[name], found[name])] for name in pins}
        again = {name: each for name, each in again.items() if each != list(pins[name])}
        return found | (self.examine(again, code) if again else {})

    def _completed(self, pin: Pinned, found: Found) -> Pinned:
        """A package may import an optional dependency, which the lock has for another reason."""
        missing = _NO_MODULE.findall(" ".join(row.judgement.reason for row in found.uses))
        if not (pin.lock and found.tried.problem):
            return pin
        names = {self.owners.package_of(module, pin.lock) for module in missing}
        if not (more := sorted(filter(None, names - {*pin.beside}))):
            return pin
        wider = self._install(pin.name, pin.lock, [*pin.beside, *more])
        return pin if wider.tried.problem else wider

    def unfollowed(self, names: Collection[str], code: FoundUses) -> set[Place]:
        return unfollowed_in(code.of(chain(*(self.owners.modules[name] for name in names))))

    def dependency(self, name: str, lock: Lock, tried: Tried) -> Dependency:
        reason = f"{tried.version} {tried.reason}" if tried.reason else ""
        if name in self.ranges:
            return replace(self.ranges[name].unchecked(reason), outcome=tried.outcome, locked=tried)
        place, through = lock.packages[name], self._through(name, lock)
        row = Dependency(name, "", place.file, place.line, tried.outcome, reason, through=through)
        return replace(row, locked=tried, has_lower_bound=False)

    def undeclared(self, dependency: Dependency, code: FoundUses) -> list[Notice]:
        name, through = dependency.name, dependency.through
        imports = unexplained_imports(code.of(self.owners.modules[name]), ()).uses
        if not (through and imports and dependency.locked):
            return []
        module = imports[0].dotted.partition(".")[0]
        return [comes_only_with(through, name, dependency.locked.version, module, imports[0])]

    def unprovided(self, checked: Iterable[Checked]) -> list[Notice]:
        """The first import of each module that neither the lock nor the project is seen to have."""
        # A folder without an `__init__.py` can be imported too, and so can what was not scanned.
        paths = [*self.code.files, *self.project.root.glob("*"), *self.project.root.glob("*/*")]
        known = {Path(part).stem for path in paths for part in path.parts}
        known |= {name.replace("-", "_") for name in (*self.project.left_out, *INSTALLERS)}
        known |= self._package_names()
        # A range that the lock leaves out may have answered for it.
        known |= {row.subject.target.partition(".")[0] for row in checked}
        shipped = set[str]().union(*self.owners.modules.values())
        namespaces = {module.rpartition(".")[0] for module in shipped}
        notices: dict[str, Notice] = {}
        for use in unexplained_imports(self.code.found, {*known, *shipped, "__main__"}).uses:
            if use.condition == ALWAYS and use.accepted is None and use.dotted not in namespaces:
                name = use.dotted.partition(".")[0]
                reason = (
                    f"no locked release provides {use.dotted}, so it is not checked. "
                    "Declare and lock its package, or add `# ledger: ignore`."
                )
                notice = Notice("undeclared", name, use.file, use.line, name, "", reason)
                notices.setdefault(name, notice)
        return list(notices.values())

    def _through(self, name: str, lock: Lock) -> str:
        for other in (each for each in self.ranges if each in lock.packages):
            if name in needs_of(self.with_extras(other), lock, self.context):
                return other
        return lock.file


def extras_lacking(
    ranges: Mapping[str, Range], lock: Lock, context: ScanContext
) -> Iterator[Notice]:
    for name in (each for each in ranges if each in lock.packages):
        yield from missing_extras(ranges[name], [lock.packages[name].version], context.run)


def once_each(notices: Sequence[Notice]) -> list[Notice]:
    """Where several releases give the same notice, the first stands for them."""
    first: dict[tuple[str, str, str, int], Notice] = {}
    for notice in notices:
        first.setdefault((notice.kind, notice.name, notice.file, notice.line), notice)
    return list(first.values())


def merged(ranged: Dependency | None, locked: Dependency) -> Dependency:
    if not ranged:
        return locked
    worse = min(locked, ranged, key=lambda each: WORST_FIRST.index(each.outcome))
    return replace(ranged, locked=locked.locked, outcome=worse.outcome, reason=worse.reason)
