"""The three scans: of a project, of named packages, and of a text that an agent wrote."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import chain

from msgspec.structs import replace

from ledger.model.errors import Broken
from ledger.model.reports.scan import At, Remark, Scan
from ledger.scanning.at_lock import LockScan
from ledger.scanning.at_ranges import RangeScan
from ledger.scanning.code import Code, own_modules, unexplained_imports, unfollowed_in
from ledger.scanning.context import ScanContext
from ledger.scanning.project.declared import Project
from ledger.scanning.project.ranges import ranges_of
from ledger.scanning.releases.dependency import look_up_all
from ledger.scanning.releases.pinned import Found, Pinned, examine_pinned, install_named
from ledger.uses.records import FoundUses, Guard


def scan_project(code: Code, project: Project, context: ScanContext, at: Collection[At]) -> Scan:
    """At the ends of each range, and at the locked releases."""
    report = Scan("", (), (), problems=project.problems, passed_over=project.passed_over)
    if {"floor", "newest"} & {*at}:
        report = RangeScan(code, project, context, at).run()
    if report.interrupted or not project.lock or "locked" not in at:
        return report
    try:
        return LockScan(code, project, context).added_to(report, project.lock)
    except KeyboardInterrupt:
        return replace(report, interrupted=True)


def scan_packages(code: Code, packages: Sequence[str], context: ScanContext) -> Scan:
    """At the one release that each of these requirements gives. Raises CannotCheck."""
    context.run.sandbox.try_ahead()
    found, interrupted = FoundUses(), False
    pins: list[Pinned] = []
    results: dict[int, Found] = {}

    def examine(number: int) -> Iterator[dict[int, Found]]:
        pin = pins[number]
        yield {number: examine_pinned([pin], found.of(pin.modules).uses, context)[0]}

    try:
        install = partial(install_named, context=context)
        pins = context.for_each(dict.fromkeys(packages), install, "installs")
        found = code.followed([pin.modules for pin in pins], [pin.search_path for pin in pins])
        context.as_found(range(len(pins)), examine, results.update, "packages")
    except KeyboardInterrupt:
        interrupted = True
    done = [(pins[number], results[number]) for number in sorted(results)]
    return Scan(
        release=", ".join(f"{pin.name} {pin.tried.version}" for pin, _ in done),
        uses=[use for _, each in done for use in each.uses],
        unread=found.unread,
        packages=[each.tried for _, each in done],
        unfollowed=sorted(unfollowed_in(found.of(chain(*(pin.modules for pin, _ in done))))),
        notices=[notice for _, each in done for notice in each.notices],
        interrupted=interrupted,
    )


def scan_text(
    text: str, packages: Sequence[str], project: Project | None, context: ScanContext
) -> Scan:
    """Against `packages`, or else the project's. Its `problems` are what was not checked.

    Raises CannotCheck.
    """
    code = Code(text=text)
    if code.found.unread:
        return Scan("", (), code.found.unread)
    if project and not packages:
        context = replace(context, requires_python=project.requires_python)
    if packages or not project:
        report = scan_packages(code, packages, context)
    elif project.lock:
        report = scan_project(code, project, context, ["locked"])
    else:
        report = scan_packages(code, _newest_allowed(code.found, project, context), context)
    own = own_modules(project.root if project else context.run.root)
    return replace(report, problems=list(dict.fromkeys(_passed_over(code.found, report, own))))


def _newest_allowed(code: FoundUses, project: Project, context: ScanContext) -> list[str]:
    """A pin for each dependency that the code uses."""
    listed = look_up_all(ranges_of(project), project.root, context)
    for each in listed:
        if each.failure and code.of([each.range.name.replace("-", "_")]).uses:
            raise Broken(each.failure.reason)
    used = (each for each in listed if code.of(each.modules).uses)
    return [f"{each.range.with_extras}=={each.allowed[-1].version}" for each in used]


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
