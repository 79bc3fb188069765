"""The code, checked at both ends of each range that the project declares."""

from collections.abc import Collection, Sequence
from functools import partial
from itertools import chain

from msgspec.structs import replace
from packaging.version import Version

from ledger.model.reports.scan import At, Notice, Scan
from ledger.scanning.code import Code, own_modules, top_level_names, unexplained_imports
from ledger.scanning.context import ScanContext
from ledger.scanning.project.declared import Project
from ledger.scanning.project.ranges import Range, ranges_of
from ledger.scanning.releases import undeclared
from ledger.scanning.releases.dependency import (
    Examined,
    Listed,
    examine,
    install,
    look_up_all,
    not_reached,
)
from ledger.scanning.releases.metadata import missing_extras
from ledger.uses.records import FoundUses


class RangeScan:
    """It keeps what each step has found, so that an interrupted scan can still report that."""

    def __init__(
        self, code: Code, project: Project, context: ScanContext, at: Collection[At]
    ) -> None:
        self._code, self._project, self._context, self._at = code, project, context, at
        self._ranges = [each for each in ranges_of(project) if self._judged(each)]
        self._found = FoundUses()
        self._examined = {each.name: not_reached(Listed(each)) for each in self._ranges}
        self._undeclared: list[undeclared.Undeclared] = []
        self._notices: list[Notice] = []

    def run(self) -> Scan:
        try:
            listed = self._look_up()
            self._found = self._code.found
            listed = self._install(listed, [each for each in listed if self._is_imported(each)])
            listed = self._add_undeclared(listed)
            self._follow_objects(listed)
            self._examine(listed)
        except KeyboardInterrupt:
            return replace(self._report(), interrupted=True)
        return self._report()

    def _look_up(self) -> list[Listed]:
        """Which releases are allowed, and by which names they are imported."""
        context = self._context
        if self._ranges:
            context.run.sandbox.try_ahead()
        listed = look_up_all(self._ranges, self._project.root, context)
        for each in listed:
            floor = each.allowed[:1] if each.range.has_lower_bound else ()
            versions = [release.version for release in (*floor, *each.allowed[-1:])]
            self._notices += missing_extras(each.range, versions, context.run)
        return [self._narrowed(each) for each in listed]

    def _judged(self, declared: Range) -> list[At]:
        """A project with a lock is not held to a floor that it never declared."""
        ends: list[At] = ["floor", "newest"]
        if self._project.lock and not declared.has_lower_bound and "locked" in self._at:
            ends.remove("floor")
        return [end for end in ends if end in self._at]

    def _narrowed(self, listed: Listed) -> Listed:
        """Where the floor is not judged, the search starts at the locked release."""
        listed, lock = replace(listed, judged=self._judged(listed.range)), self._project.lock
        locked = lock.packages.get(listed.range.name) if lock else None
        if not locked or "floor" in listed.judged:
            return listed
        later = [r for r in listed.allowed if Version(r.version) >= Version(locked.version)]
        return replace(listed, allowed=later or listed.allowed[-1:])

    def _is_imported(self, dependency: Listed) -> bool:
        return bool(self._found.of(dependency.modules).uses)

    def _install(self, listed: Sequence[Listed], wanted: Sequence[Listed]) -> list[Listed]:
        """All of `listed`, with the ends of those that are wanted installed."""
        work = partial(install, context=self._context)
        done = {each.range.name: each for each in self._context.for_each(wanted, work, "installs")}
        return [done.get(each.range.name, each) for each in listed]

    def _add_undeclared(self, listed: list[Listed]) -> list[Listed]:
        """Adds the packages that the code imports, and that come with these."""
        project = self._project
        if project.problems or (project.lock and "locked" in self._at):
            # What could not be read may declare them, and a lock says which release comes.
            return listed
        known = own_modules(project.root) | top_level_names(self._code.files)
        known.update(*(each.modules for each in listed))
        declared = {*self._examined, *project.left_out}
        imports = unexplained_imports(self._found, known)
        found = undeclared.find_undeclared(imports, listed, declared)
        known.update(*(each.modules for each in found if each.always_comes))
        if unexplained_imports(self._found, known).uses:
            # A dependency that the code does not import may be there for what it brings.
            idle = [each for each in listed if each.is_required and not each.installed]
            listed = self._install(listed, idle)
            found = undeclared.find_undeclared(imports, listed, declared)

        self._undeclared = found
        self._notices += [each.notice for each in found]
        for package in found:
            if package.always_comes:
                listed.append(self._narrowed(undeclared.as_dependency(package, self._context)))
                self._examined[package.name] = not_reached(listed[-1])
            else:
                package.through.modules.update(package.modules)
        return listed

    def _follow_objects(self, listed: Sequence[Listed]) -> None:
        """The classes of objects are read from the installed files, at each end of the ranges."""
        modules = [each.modules for each in listed if self._is_imported(each)]
        sides = ([each.search_path(at) for each in listed] for at in ("newest", "floor"))
        self._context.progress.announce("following instances")
        self._found = self._code.followed(modules, *sides)

    def _examine(self, listed: Sequence[Listed]) -> None:
        """Both ends of each range, and the releases between them where the answer turns."""

        def keep(examined: Examined) -> None:
            self._examined[examined.dependency.name] = examined

        work = partial(examine, code=self._found, context=self._context)
        self._context.as_found(listed, work, keep, "dependencies")

    def _report(self) -> Scan:
        examined = self._examined.values()
        uses = [use for each in examined for use in each.uses]
        sometimes_there = [each for each in self._undeclared if not each.always_comes]
        return Scan(
            release="",
            uses=uses,
            unread=self._found.unread,
            dependencies=[
                *(each.dependency for each in examined),
                *(undeclared.not_always_there(each, uses) for each in sometimes_there),
            ],
            unfollowed=sorted({place for each in examined for place in each.unfollowed}),
            problems=self._project.problems,
            passed_over=self._project.passed_over,
            notices=[*chain(*(each.notices for each in examined)), *self._notices],
        )
