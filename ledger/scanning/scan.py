"""The steps of a scan, in order: from the user's files to what each release does with them."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from msgspec.structs import replace
from packaging.version import Version

from ledger.engine.check_many import MOST_JOBS
from ledger.model.errors import CannotCheck, LedgerError
from ledger.model.reports.scan import At, Notice, Scan
from ledger.scanning.context import ScanContext
from ledger.scanning.project.declared import Project
from ledger.scanning.project.ranges import Range, ranges_of
from ledger.scanning.releases import undeclared
from ledger.scanning.releases.dependency import (
    Examined,
    Listed,
    examine,
    install,
    look_up,
    not_reached,
)
from ledger.scanning.releases.extras import missing_extras
from ledger.scanning.releases.named import Named, examine_named, install_named
from ledger.scanning.releases.wheels import modules_by_dependency, own_modules, top_level_names
from ledger.uses.find import uses_in_files
from ledger.uses.instances import with_uses_through_objects
from ledger.uses.records import FoundUses


class ProjectScan:
    """Checks the code against each range that the project declares.

    It keeps what each step has found, so that an interrupted scan can still report that.
    """

    def __init__(
        self, files: Sequence[Path], project: Project, context: ScanContext, at: Collection[At]
    ) -> None:
        self._files, self._project, self._context, self._at = files, project, context, at
        self._ranges = [each for each in ranges_of(project) if self._judged(each)]
        self._code = FoundUses()
        self._examined = {each.name: not_reached(Listed(each)) for each in self._ranges}
        self._undeclared: list[undeclared.Undeclared] = []
        self._notices: list[Notice] = []

    def run(self) -> Scan:
        try:
            listed = self._look_up()
            self._code = uses_in(self._files)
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
        # A look-up is all waiting for the index, however few cores there are.
        work = partial(look_up, context=context)
        listed = context.for_each(self._ranges, work, "look-ups", MOST_JOBS)
        self._notices += chain(*(missing_extras(each, context) for each in listed))
        shipped = {each.range.name: each.shipped for each in listed}
        modules = modules_by_dependency(shipped, own_modules(self._project.root))
        return [self._narrowed(replace(each, modules=modules[each.range.name])) for each in listed]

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
        return bool(self._code.of(dependency.modules).uses)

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
        known = own_modules(project.root) | top_level_names(self._files)
        known.update(*(each.modules for each in listed))
        declared = {*self._examined, *project.left_out}
        imports = undeclared.unexplained_imports(self._code, known)
        found = undeclared.find_undeclared(imports, listed, declared)
        known.update(*(each.modules for each in found if each.always_comes))
        if undeclared.unexplained_imports(self._code, known).uses:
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
        used = [each for each in listed if self._is_imported(each)]
        modules = sorted(set(chain(*(each.modules for each in used))))
        environments = [
            joined([each.search_path(at) for each in listed]) for at in ("newest", "floor")
        ]
        if environments[0] == environments[1]:
            environments.pop()
        self._context.progress.announce("following instances")
        self._code = with_uses_through_objects(self._code, self._files, modules, environments)

    def _examine(self, listed: Sequence[Listed]) -> None:
        """Both ends of each range, and the releases between them where the answer turns."""

        def keep(examined: Examined) -> None:
            self._examined[examined.dependency.name] = examined

        work = partial(examine, code=self._code, context=self._context)
        self._context.as_found(listed, work, keep, "dependencies")

    def _report(self) -> Scan:
        examined = self._examined.values()
        uses = [use for each in examined for use in each.uses]
        sometimes_there = [each for each in self._undeclared if not each.always_comes]
        return Scan(
            release="",
            uses=uses,
            unread=self._code.unread,
            dependencies=[
                *(each.dependency for each in examined),
                *(undeclared.not_always_there(each, uses) for each in sometimes_there),
            ],
            unfollowed=sorted({place for each in examined for place in each.unfollowed}),
            problems=self._project.problems,
            passed_over=self._project.passed_over,
            notices=[*chain(*(each.notices for each in examined)), *self._notices],
        )


def scan_packages(files: Sequence[Path], packages: Sequence[str], context: ScanContext) -> Scan:
    """Checks the code against the one release that each of these requirements gives."""
    context.run.sandbox.try_ahead()
    packages = list(dict.fromkeys(packages))
    code, interrupted = FoundUses(), False
    done: dict[str, Named] = {}
    try:
        installed = context.for_each(packages, partial(install_named, context=context), "installs")
        modules = sorted(set(chain(*(each.modules for each in installed))))
        environment = joined([each.search_path for each in installed])
        code = uses_in(files)
        code = with_uses_through_objects(code, files, modules, [environment])

        def check(number: int) -> Iterator[dict[str, Named]]:
            yield {packages[number]: examine_named(installed[number], code, context)}

        context.as_found(range(len(packages)), check, done.update, "packages")
    except CannotCheck as failure:
        raise LedgerError(context.scrub(str(failure))) from failure
    except KeyboardInterrupt:
        interrupted = True
    named = [done[package] for package in packages if package in done]
    return Scan(
        release=", ".join(each.title for each in named),
        uses=[use for each in named for use in each.uses],
        unread=code.unread,
        packages=[each.tried for each in named],
        unfollowed=sorted({place for each in named for place in each.unfollowed}),
        notices=[notice for each in named for notice in each.notices],
        interrupted=interrupted,
    )


def uses_in(files: Sequence[Path]) -> FoundUses:
    """A folder among the files is one that could not be listed."""
    code = uses_in_files([str(file) for file in files if not file.is_dir()])
    closed = [f"{file}:1: this folder cannot be listed" for file in files if file.is_dir()]
    return replace(code, unread=[*code.unread, *closed])


def joined(search_paths: Sequence[Sequence[str]]) -> list[str]:
    return list(dict.fromkeys(chain(*search_paths)))
