"""Examines what a change can affect, and keeps the findings that it brings."""

import os
import sys
from collections.abc import Collection, Mapping, Sequence
from itertools import chain

from msgspec.structs import replace
from packaging.utils import canonicalize_name

from ledger.engine.check_many import MOST_JOBS
from ledger.model.errors import CannotCheck
from ledger.model.outcome import Outcome
from ledger.model.reports.scan import (
    WORST_FIRST,
    At,
    Change,
    Checked,
    Comparison,
    Dependency,
    Notice,
    Place,
    Remark,
    Scan,
)
from ledger.scanning.at_lock import LockScan, extras_lacking, merged, once_each
from ledger.scanning.at_ranges import RangeScan
from ledger.scanning.changes.outcomes import (
    NOT_IMPORTED,
    Moves,
    as_new,
    broken,
    moved_elsewhere,
    verdict_on_release,
    version_in,
)
from ledger.scanning.changes.sides import RELATIVE_IMPORT, Before, before_at, lines_of, only_new
from ledger.scanning.code import Code
from ledger.scanning.context import ScanContext
from ledger.scanning.locks.upgrading import resolved_today, upgraded
from ledger.scanning.project.declared import Lock, Locked, Project
from ledger.scanning.project.ranges import Range, ranges_of
from ledger.scanning.releases.pinned import Found, Pinned, install_pinned
from ledger.system.revisions import revision_at
from ledger.uses.records import FoundUses

_NO_LOCK = Lock("", {})


def scan_since(
    now: LockScan, ref: str, paths: Sequence[str], globs: Sequence[str], at: Collection[At]
) -> Scan:
    with revision_at(ref, now.project.root) as revision:
        before = before_at(revision, ref, now.project.root, paths, now.code.files, globs)
        return _ChangeScan(now, before, at).run(ref)


def scan_upgrade(
    code: Code, project: Project, context: ScanContext, requirements: Sequence[str]
) -> Scan:
    old, new = upgraded(project, requirements, context)
    before = Before(replace(project, lock=old), code)
    after = LockScan(code, replace(project, lock=new), context)
    return _ChangeScan(after, before, ["locked"]).run(", ".join(requirements))


class _ChangeScan:
    """Compares the project with what it was before, at its locks and at its ranges' ends."""

    def __init__(self, scan: LockScan, before: Before, at: Collection[At]) -> None:
        self._scan, self._before, self._at = scan, before, at
        self._context, self._owners = scan.context, scan.owners
        self._old_ranges = {each.name: each for each in ranges_of(before.project)}
        self._rebounded = [
            name
            for name in scan.ranges | self._old_ranges
            if _bounds(scan.ranges.get(name)) != _bounds(self._old_ranges.get(name))
        ]
        self._changes: dict[str, Change] = {}
        self._dependencies: dict[str, Dependency] = {}
        self._uses: list[Checked] = []
        self._notices: list[Notice] = []
        self._unfollowed: set[Place] = set()
        self._unread: list[Remark | str] = []
        self._already_broken: set[tuple[str, int, str]] = set()

    def run(self, against: str) -> Scan:
        project, interrupted = self._scan.project, False
        try:
            if project.lock and "locked" in self._at:
                old = self._before.project.lock or _NO_LOCK
                self._compare_locks(old, project.lock)
                self._changes |= {each.name: each for each in moved_elsewhere(old, project.lock)}
            else:
                self._compare_without_lock()
        except KeyboardInterrupt:
            interrupted = True
        changes = [self._changes[name] for name in sorted(self._changes)]
        if changes or self._before.edited:
            self._unread += self._owners.code.unread
        if changes and not self._scan.code.files:
            self._unread.append("there is no Python file to check the moves against")
        return Scan(
            release="",
            uses=self._uses,
            unread=list(dict.fromkeys(self._unread)),
            dependencies=list(self._dependencies.values()),
            unfollowed=sorted(self._unfollowed),
            problems=project.problems,
            passed_over=project.passed_over,
            notices=once_each(self._notices),
            interrupted=interrupted,
            comparison=Comparison(against, changes, len(self._already_broken)),
        )

    def _compare_locks(self, old: Lock, new: Lock) -> None:
        scan, owners = self._scan, self._owners
        names = sorted({*old.packages, *new.packages})
        moved = [name for name in names if version_in(old, name) != version_in(new, name)]
        if not (moved or self._rebounded or self._before.edited):
            return
        if lacking := list(extras_lacking(scan.ranges, new, self._context)):
            earlier = list(extras_lacking(self._old_ranges, old, self._context))
            self._notices += only_new(lacking, earlier)
        owners.read(old, moved)
        owners.read(new, [*moved, *self._rebounded])

        def moved_under(name: str) -> set[str]:
            return scan.reached_from(name, old, moved) | scan.reached_from(name, new, moved)

        def may_be_affected(name: str) -> bool:
            return bool(self._before.edited or owners.failures or moved_under(name))

        owners.explain(new, scan.ranges, may_be_affected)
        imported = [name for name in owners.imported if name in new.packages]
        reached = self._context.for_each(imported, moved_under, "look-ups", MOST_JOBS)
        under = dict(zip(imported, reached, strict=True))
        shifted = [name for name in imported if name in (*moved, *self._rebounded) or under[name]]
        tops = self._edited_modules()
        touched = [name for name in imported if tops & _tops(owners.modules[name])]
        pins = {name: [pin] for name, pin in scan.install({*shifted, *touched}, new, moved).items()}
        for name, pin in scan.install(old.packages.keys() & shifted, old, moved).items():
            pins[name].append(pin)
        rewritten = self._compare_pins(dict(sorted(pins.items())), shifted, old, new)
        users = {name: [user for user in imported if name in under[user]] for name in moved}
        self._add_moves(Moves(scan, old, new, self._dependencies), users)
        ranged = [name for name in imported if name in (*rewritten, *self._rebounded)]
        # The lock may leave out some, such as those of a requirements file for development.
        unlocked = [name for name in scan.ranges if name not in new.packages]
        self._compare_ranges([*ranged, *(n for n in unlocked if tops or n in self._rebounded)])
        if self._before.edited:
            self._add_unprovided()

    def _add_unprovided(self) -> None:
        """A new import that the lock does not answer cannot be checked, and is never ok."""
        had = _tops([use.dotted for use in self._before.code.found.uses])
        for notice in self._scan.unprovided(self._uses):
            if (name := notice.name) not in had:
                self._notices.append(notice)
                blank = Dependency(name, "", notice.file, notice.line, Outcome.SKIPPED)
                self._dependencies[name] = replace(blank, reason="it is not in the lock")

    def _compare_without_lock(self) -> None:
        """The newest release that a range allows is what an install gets."""
        scan = self._scan
        if self._before.project.lock and "locked" in self._at:
            self._unread.append("the lock is gone, so what moved is not known. Drop `--since`.")
        # A new requirement from git or a URL is a move that cannot be checked.
        earlier = {each.partition(": ")[2] for each in self._before.project.passed_over}
        self._unread += [x for x in scan.project.passed_over if x.partition(": ")[2] not in earlier]
        tops = self._edited_modules().difference(self._owners.own)
        names = {*self._rebounded, *map(canonicalize_name, tops)}
        # What no dependency is named after may come with any of them.
        wanted = names if names <= scan.ranges.keys() else set(scan.ranges)
        now, then = self._compare_ranges(wanted)
        old, new = _newest_in(then, self._rebounded), _newest_in(now, self._rebounded)
        moved = [n for n in self._rebounded if version_in(old, n) != version_in(new, n)]
        moved = moved if "newest" in self._at else []
        self._owners.read(old, moved)
        self._owners.read(new, moved)
        pins: dict[str, list[Pinned]] = {}
        for each in chain(now.dependencies, then.dependencies):
            is_wanted = each.name in moved and each.name in new.packages
            if is_wanted and each.newest and each.newest.keys:
                package, newest = scan.with_extras(each.name), each.newest
                pin = install_pinned(package, newest.version, newest.keys, self._context)
                pins.setdefault(each.name, []).append(pin)
        pins = {name: pair for name, pair in pins.items() if len(pair) > 1}
        self._compare_pins(pins, pins, old, new)
        self._add_moves(Moves(scan, old, new, self._dependencies), dict.fromkeys(moved, ()))
        brought = {each.name for each in then.dependencies if each.through}
        if lost := brought - {each.name for each in now.dependencies}:
            self._add_lost(_newest_in(then, lost))

    def _add_lost(self, old: Lock) -> None:
        """The code imports these, and what brought them no longer does. Another one may."""
        try:
            new = resolved_today(self._scan.project, self._context)
        except CannotCheck as why:
            names, reason = ", ".join(old.packages), self._context.why_not(why).reason
            self._unread.append(f"{names} may no longer be installed: {reason}")
            return
        gone = sorted(old.packages.keys() - new.packages.keys())
        self._owners.read(old, gone)
        self._add_moves(Moves(self._scan, old, new, self._dependencies), dict.fromkeys(gone, ()))

    def _edited_modules(self) -> set[str]:
        """The outermost names of the modules that the edited files can get objects from."""
        edited = self._before.edited
        if not edited:
            return set()
        found = Code(edited).found
        tops = _tops([use.dotted for use in found.uses])
        lines = chain(*map(lines_of, edited))
        if tops & {*self._owners.own} or any(map(RELATIVE_IMPORT.search, lines)):
            found = found.merged(self._owners.code)
        return _tops([use.dotted for use in found.uses]) - sys.stdlib_module_names

    def _compare_pins(
        self, pins: Mapping[str, Sequence[Pinned]], shifted: Collection[str], old: Lock, new: Lock
    ) -> list[str]:
        """Gives the packages whose uses changed."""
        if not pins:
            return []
        scan, modules = self._scan, self._owners.modules
        now = scan.followed(scan.code, pins)
        then = scan.followed(self._before.code, pins) if self._before.edited else now
        rewritten = [n for n in pins if _shape(now, modules[n]) != _shape(then, modules[n])]
        pins = {name: pins[name] for name in pins if name in rewritten or name in shifted}
        found = scan.examine(pins, now)
        earlier = found | scan.examine({name: pins[name] for name in rewritten}, then)
        self._unread += now.unread
        self._unfollowed |= scan.unfollowed(pins, now)
        for name, (after, *before) in found.items():
            was = earlier[name][-1] if name in old.packages else Found(after.tried)
            rows = self._new_rows(after.rows("to"), was.rows("to"))
            # The same release, as the end of a range, would say it all twice.
            release = name, after.tried.version
            self._uses = [row for row in self._uses if (row.package, row.version) != release]
            self._uses += [*rows, *chain(*(each.rows("from") for each in before))]
            locked = scan.dependency(name, new, after.tried)
            notices = [*after.notices, *scan.undeclared(locked, now)]
            self._notices += only_new(notices, [*was.notices, *scan.undeclared(locked, then)])
            verdict = verdict_on_release(rows, after, before[0] if before else None)
            locked = replace(locked, outcome=verdict.outcome, reason=verdict.reason)
            self._dependencies[name] = merged(self._dependencies.get(name), locked)
        return rewritten

    def _compare_ranges(self, names: Collection[str]) -> tuple[Scan, Scan]:
        """Gives what is found at the ends of these ranges: now, and before."""
        scan, before = self._scan, self._before
        now = then = Scan("", (), ())
        if {"floor", "newest"} & {*self._at} and (names or self._rebounded):
            now = RangeScan(scan.code, _only(scan.project, names), self._context, self._at).run()
            has_news = now.notices or now.exit_status or self._rebounded
            if has_news and not now.interrupted:
                project = _only(before.project, {*names, *self._rebounded})
                then = RangeScan(before.code, project, self._context, self._at).run()
        if now.interrupted or then.interrupted:
            raise KeyboardInterrupt
        pinned = {(row.package, row.version) for row in self._uses if row.at == "to"}
        rows = [row for row in now.uses if (row.package, row.version) not in pinned]
        said = {(row.file, row.line, row.name) for row in broken(self._uses) if row.at == "to"}
        rows = self._new_rows(rows, then.uses)
        rows = [row for row in rows if (row.file, row.line, row.name) not in said]
        self._uses += rows
        self._notices += only_new(now.notices, then.notices)
        self._unfollowed.update(now.unfollowed)
        self._unread += now.unread
        earlier = {each.name: each for each in then.dependencies}
        for each in now.dependencies:
            locked = self._dependencies.get(each.name)
            each = as_new(each, earlier.get(each.name) if locked else None, rows)
            self._dependencies[each.name] = merged(each, locked) if locked else each
        for name in self._rebounded:
            self._add_bound(name)
        return now, then

    def _add_bound(self, name: str) -> None:
        """A bound that moved, with the outcome of all that was tried of that package."""
        old, new = self._old_ranges.get(name), self._scan.ranges.get(name)
        why = self._dependencies.get(name)
        outcome, reason = (why.outcome, why.reason) if why else (Outcome.UNCHECKED, NOT_IMPORTED)
        if not (change := self._changes.get(name)):
            line = (new or self._old_ranges[name]).lines[0]
            before, after = ((each.written or "any") if each else None for each in (old, new))
            file = line.file if new else self._file_now(line.file)
            self._changes[name] = Change(name, before, after, file, line.line, outcome, reason)
        elif WORST_FIRST.index(outcome) < WORST_FIRST.index(change.outcome):
            self._changes[name] = replace(change, outcome=outcome, reason=reason)

    def _file_now(self, file: str) -> str:
        inside = os.path.relpath(file, self._before.project.root)
        return os.path.relpath(self._scan.project.root / inside)

    def _new_rows(self, now: Sequence[Checked], then: Sequence[Checked]) -> list[Checked]:
        old = set(broken(now)) - set(only_new(broken(now), broken(then)))
        self._already_broken |= {(row.file, row.line, row.name) for row in old}
        return [row for row in now if row not in old]

    def _add_moves(self, moves: Moves, users: Mapping[str, Sequence[str]]) -> None:
        """`users` has, for each package that moved, the imported ones that need it."""
        rows = {name: moves.broken_imports(name) for name in users}
        self._uses += chain(*rows.values())

        def judge(name: str) -> Change:
            return moves.change(name, users[name], rows[name], self._changes.get(name))

        changes = self._context.for_each([*users], judge, "moves")
        self._changes.update(zip(users, changes, strict=True))


def _only(project: Project, names: Collection[str]) -> Project:
    kept = [line for line in project.dependencies if line.name in names]
    rest = {line.name for line in project.dependencies} - set(names)
    return replace(project, dependencies=kept, left_out=project.left_out | rest)


def _newest_in(scan: Scan, names: Collection[str]) -> Lock:
    ends = ((each, each.newest) for each in scan.dependencies if each.name in names)
    return Lock("", {d.name: Locked(end.version, d.file, d.line) for d, end in ends if end})


def _bounds(declared: Range | None) -> set[tuple[object, ...]]:
    lines = declared.lines if declared else ()
    return {(line.specifier, line.alternatives, line.extras, line.marker) for line in lines}


def _tops(names: Collection[str]) -> set[str]:
    return {name.partition(".")[0] for name in names}


def _shape(code: FoundUses, modules: Collection[str]) -> list[str]:
    """The uses of these modules, without their places."""
    return sorted(repr(replace(use, file="", line=0)) for use in code.of(modules).uses)
