"""Code that is no file, checked as `scan` checks files, at one release of each package."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from ledger.engine.check_many import MOST_JOBS
from ledger.model.errors import Broken
from ledger.model.reports.scan import Remark, Scan
from ledger.scanning.context import ScanContext
from ledger.scanning.locked import LockedCode, scan_project
from ledger.scanning.locks.owners import Owners
from ledger.scanning.project.declared import Project
from ledger.scanning.project.ranges import ranges_of
from ledger.scanning.releases.dependency import look_up
from ledger.scanning.releases.named import examine_named, install_named
from ledger.scanning.releases.pinned import Pinned
from ledger.scanning.releases.undeclared import unexplained_imports
from ledger.scanning.releases.wheels import modules_by_dependency, own_modules
from ledger.scanning.scan import joined
from ledger.uses.find import uses_in_text
from ledger.uses.instances import with_uses_through_objects_in_text
from ledger.uses.records import FoundUses, Guard


def scan_text(
    text: str, packages: Sequence[str], project: Project | None, context: ScanContext
) -> Scan:
    """Against `packages`, or else the project's. Its `problems` are what was not checked.

    Raises CannotCheck.
    """
    code = uses_in_text(text)
    if code.unread:
        return Scan("", (), code.unread)
    own = own_modules(project.root if project else context.run.root)
    if packages or not project:
        report = _at_named(text, code, packages, context)
    elif project.lock:
        report = scan_project(_LockedText(text, project, context), ["locked"])
    else:
        report = _at_named(text, code, _newest_allowed(code, project, context), context)
    return replace(report, problems=list(dict.fromkeys(_passed_over(code, report, own))))


def _passed_over(code: FoundUses, report: Scan, own: Collection[str]) -> Iterator[Remark]:
    """What `scan` says nothing of, as it is no finding. Here silence would read as a pass."""
    checked: dict[int, set[str]] = defaultdict(set)
    for row in report.uses:
        checked[row.line].add(row.subject.target)
    # A guard excuses an import that fails, but what follows it is still unchecked.
    unguarded = FoundUses([replace(use, guard=Guard.NONE) for use in code.uses])
    for use in unexplained_imports(unguarded, own).uses:
        # A row about a missing module stands for all that is under it.
        if not any(f"{use.dotted}.".startswith(f"{name}.") for name in checked[use.line]):
            reason = f"{use.dotted} was not checked. Name its package in `packages`."
            yield Remark(use.file, use.line, reason)
    for use in code.of({row.subject.target.partition(".")[0] for row in report.uses}).uses:
        if use.is_implied and use.dotted not in checked[use.line]:
            yield Remark(
                use.file, use.line, f"{use.dotted} was not found; it may come from elsewhere."
            )


def _at_named(text: str, code: FoundUses, packages: Sequence[str], context: ScanContext) -> Scan:
    installed = context.for_each(packages, partial(install_named, context=context), "installs")
    modules = sorted(set(chain(*(each.modules for each in installed))))
    environment = joined([each.search_path for each in installed])
    if modules:
        code = with_uses_through_objects_in_text(code, text, modules, [environment])
    named = context.for_each(installed, lambda each: examine_named(each, code, context), "packages")
    return Scan(
        release=", ".join(each.title for each in named),
        uses=[use for each in named for use in each.uses],
        unread=code.unread,
        unfollowed=sorted({place for each in named for place in each.unfollowed}),
        notices=[notice for each in named for notice in each.notices],
    )


def _newest_allowed(code: FoundUses, project: Project, context: ScanContext) -> list[str]:
    """A pin for each dependency that the code uses."""
    work = partial(look_up, context=context)
    listed = context.for_each(ranges_of(project), work, "look-ups", MOST_JOBS)
    for each in listed:
        if each.failure and code.of([each.range.name.replace("-", "_")]).uses:
            raise Broken(each.failure.reason)
    shipped = {each.range.name: each.shipped for each in listed}
    modules = modules_by_dependency(shipped, own_modules(project.root))
    used = (each for each in listed if code.of(modules[each.range.name]).uses)
    return [f"{each.range.with_extras}=={each.allowed[-1].version}" for each in used]


class _LockedText(LockedCode):
    def __init__(self, text: str, project: Project, context: ScanContext) -> None:
        super().__init__((), project, context)
        self._text = text

    @cached_property
    def owners(self) -> Owners:
        return Owners(uses_in_text(self._text), own_modules(self.project.root), self.context)

    def followed(self, files: Sequence[Path], pins: Mapping[str, Sequence[Pinned]]) -> FoundUses:
        code = self.owners.code
        modules = sorted(set(chain(*(self.owners.modules[name] for name in pins))))
        path = joined([each[0].search_path for each in pins.values()])
        return (
            with_uses_through_objects_in_text(code, self._text, modules, [path]) if path else code
        )
