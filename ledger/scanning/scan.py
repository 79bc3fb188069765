"""The steps of a scan, in order: from the user's files to what each release does with them."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain

from ledger.engine.check_many import MOST_JOBS
from ledger.model.errors import CannotCheck, LedgerError
from ledger.model.reports.scan import Scan
from ledger.scanning.context import ScanContext
from ledger.scanning.project.declared import Project
from ledger.scanning.project.ranges import ranges_of
from ledger.scanning.releases.dependency import ask_ahead, examine, install, look_up
from ledger.scanning.releases.named import examine_named, install_named
from ledger.scanning.releases.wheels import modules_by_dependency, own_modules
from ledger.system.host import usable_cores
from ledger.uses.files import python_files
from ledger.uses.find import uses_in_files
from ledger.uses.instances import Instances
from ledger.uses.instances.vendors import Vendors
from ledger.uses.records import FoundUses


def scan_project(paths: Sequence[str], project: Project, context: ScanContext) -> Scan:
    """Checks the code against each range that the project declares."""
    with Instances(python_files(paths)) as instances:
        # Which releases are allowed, and by which names they are imported.
        ranges = ranges_of(project)
        if ranges:
            context.run.sandbox.try_ahead()
        # A look-up is all waiting for the index, however few cores there are.
        listed = context.for_each(ranges, partial(look_up, context=context), "look-ups", MOST_JOBS)
        shipped = {each.range.name: each.shipped for each in listed}
        modules = modules_by_dependency(shipped, own_modules(project.root))

        # What the code imports. Only those dependencies are installed.
        code = uses_in_files(paths)
        imported = {name: code.of(its_modules) for name, its_modules in modules.items()}
        used = [each for each in listed if imported[each.range.name].uses]
        folders = context.for_each(used, partial(install, context=context), "installs")

        # What it uses through objects, whose classes are read from the installed files.
        vendors = _vendors([modules[each.range.name] for each in used], folders)
        meanwhile = [partial(ask_ahead, each, imported[each.range.name], context) for each in used]
        code = code.merged(_uses_through_objects(instances, vendors, meanwhile, context))

    # Both ends of each range, and the releases between them where the answer turns.
    examined = context.for_each(
        listed, lambda each: examine(each, modules[each.range.name], code, context), "dependencies"
    )
    return Scan(
        release="",
        uses=[use for each in examined for use in each.uses],
        unread=code.unread,
        dependencies=[each.dependency for each in examined],
        unfollowed=sorted({place for each in examined for place in each.unfollowed}),
        problems=project.problems,
        passed_over=project.passed_over,
    )


def scan_packages(paths: Sequence[str], packages: Sequence[str], context: ScanContext) -> Scan:
    """Checks the code against the one release that each of these requirements gives."""
    context.run.sandbox.try_ahead()
    packages = list(dict.fromkeys(packages))
    try:
        with Instances(python_files(paths)) as instances:
            work = partial(install_named, context=context)
            installed = context.for_each(packages, work, "installs")
            folders = [each.search_path for each in installed]
            vendors = _vendors([each.modules for each in installed], folders)
            through_objects = _uses_through_objects(instances, vendors, [], context)
        code = uses_in_files(paths).merged(through_objects)
        check = partial(examine_named, code=code, context=context)
        named = context.for_each(installed, check, "packages")
    except CannotCheck as failure:
        raise LedgerError(context.scrub(str(failure))) from failure
    return Scan(
        release=", ".join(each.title for each in named),
        uses=[use for each in named for use in each.uses],
        unread=code.unread,
        packages=[each.tried for each in named],
        unfollowed=sorted({place for each in named for place in each.unfollowed}),
    )


def _vendors(modules: Sequence[set[str]], folders: Sequence[Sequence[str]]) -> Vendors:
    return Vendors(sorted(set(chain(*modules))), list(dict.fromkeys(chain(*folders))))


def _uses_through_objects(
    instances: Instances,
    vendors: Vendors,
    meanwhile: Sequence[Callable[[], None]],
    context: ScanContext,
) -> FoundUses:
    """jedi is slow and uses one core, so other work goes on while it does."""
    if (known := instances.remembered(vendors)) is not None:
        return known
    context.progress.announce("following instances")
    found: list[FoundUses] = []
    works = [lambda: found.append(instances.follow(vendors)), *meanwhile]
    context.for_each(works, lambda work: work(), "first looks", usable_cores())
    return found[0]
