"""`scan`: what the user's code assumes about its dependencies, checked against real releases."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

from ledger.actions.links import check_links
from ledger.claims.workspace import Workspace
from ledger.claims.writing import workspace_of
from ledger.ecosystems.python.index.settings import index_settings
from ledger.engine.check_many import MOST_JOBS, in_parallel, open_run
from ledger.model.claim import Claim
from ledger.model.errors import CannotCheck, LedgerError
from ledger.model.progress import Progress
from ledger.model.reports.scan import Scan
from ledger.model.values import Record
from ledger.scanning.bounds.dependency import Examined, Listed, ask_ahead, examine, install, look_up
from ledger.scanning.bounds.import_names import divided, own_modules
from ledger.scanning.bounds.ladder import Bench
from ledger.scanning.bounds.named import examine_named, install_named
from ledger.scanning.bounds.ranges import ranges_of
from ledger.scanning.code import merged, uses_through_imports
from ledger.scanning.declared import Project, read_project
from ledger.scanning.files import python_files
from ledger.scanning.instances import Instances
from ledger.scanning.instances.vendors import Vendors
from ledger.scanning.use import FoundUses
from ledger.system.host import usable_cores

T = TypeVar("T")
R = TypeVar("R")


def scan(
    paths: Sequence[str], packages: Sequence[str], options: Record, progress: Progress
) -> Scan:
    """Without `packages`, all that the project declares. `options` are keys of a claim."""
    nearest = read_project(paths)
    project = None if packages else nearest
    named = [{"package": package} for package in packages] or [{}]
    claims = tuple(Claim({"id": "scan", "says": "", **options, **keys}) for keys in named)
    # Packages come from where the scanned project takes them, wherever the command is run.
    folder = nearest.root if nearest else Path.cwd()
    run, scrub = open_run(Workspace(Path.cwd(), claims), progress, project=folder)
    bench = Bench(run, scrub, options, project.requires_python if project else "")
    if packages or project:
        with Instances(python_files(paths)) as instances, run.skimming():
            if project:
                return _scan_project(paths, project, instances, bench, progress)
            return _scan_named(paths, packages, instances, bench, progress)
    if links := check_links(paths, {}, run, scrub, progress):
        problem = "there is no project file, so no dependency was checked"
        return Scan("", (), (), links=links, passed_over=[problem])
    raise LedgerError(
        f"no pyproject.toml, setup.cfg or requirements file is at or above {paths[0]}. "
        "Name what to check with `--package`."
    )


def refuse_other_sources(paths: Sequence[str], claim_file: Path) -> None:
    """`verify` takes packages where its workspace does, which may have a stranger's namesake."""
    project, workspace = read_project(paths), workspace_of(claim_file)
    if not project or not workspace or project.root.resolve() == workspace.resolve():
        return
    if index_settings(project.root).identity != index_settings(workspace).identity:
        raise LedgerError(
            f"{claim_file} would be verified with other package indexes than the scanned project "
            f"has. Write to {project.root / 'claims' / claim_file.name}, or give both the same."
        )


def _scan_named(
    paths: Sequence[str],
    packages: Sequence[str],
    instances: Instances,
    bench: Bench,
    progress: Progress,
) -> Scan:
    try:
        distinct, work = list(dict.fromkeys(packages)), partial(install_named, bench=bench)
        installed = _for_each(distinct, work, "installs", bench, progress)
        modules = {module for each in installed for module in each.modules}
        folders = [each.search_path for each in installed]
        more = _follow(instances, _vendors(modules, folders), [], bench, progress)
        code = merged(uses_through_imports(paths), more)
        check = partial(examine_named, code=code, bench=bench)
        named = _for_each(installed, check, "packages", bench, progress)
    except CannotCheck as failure:
        raise LedgerError(bench.scrub(str(failure))) from failure
    return Scan(
        release=", ".join(each.title for each in named),
        uses=[use for each in named for use in each.uses],
        unread=code.unread,
        packages=[each.tried for each in named],
        unfollowed=sorted({place for each in named for place in each.unfollowed}),
    )


def _scan_project(
    paths: Sequence[str], project: Project, instances: Instances, bench: Bench, progress: Progress
) -> Scan:
    ranges = ranges_of(project)
    if ranges:
        bench.run.sandbox.try_ahead()
    # A look-up is all waiting for the index, however few cores there are.
    look = partial(look_up, bench=bench)
    listed = _for_each(ranges, look, "look-ups", bench, progress, jobs=MOST_JOBS)
    modules = divided({each.range.name: each.shipped for each in listed}, own_modules(project.root))
    imported = uses_through_imports(paths)
    used = [each for each in listed if imported.of(modules[each.range.name]).uses]
    folders = _for_each(used, partial(install, bench=bench), "installs", bench, progress)
    names = {module for each in used for module in modules[each.range.name]}
    meanwhile = [
        partial(ask_ahead, each, imported.of(modules[each.range.name]), bench) for each in used
    ]
    more = _follow(instances, _vendors(names, folders), meanwhile, bench, progress)
    code = merged(imported, more)

    def work(each: Listed) -> Examined:
        return examine(each, modules[each.range.name], code, bench)

    examined = _for_each(listed, work, "dependencies", bench, progress)
    dependencies = [each.dependency for each in examined]
    floors = {each.name: each.floor.version if each.floor else None for each in dependencies}
    texts = [*paths, *dict.fromkeys(line.file for line in project.dependencies)]
    return Scan(
        release="",
        uses=[use for each in examined for use in each.uses],
        unread=code.unread,
        dependencies=dependencies,
        unfollowed=sorted({place for each in examined for place in each.unfollowed}),
        problems=project.problems,
        passed_over=project.passed_over,
        links=check_links(
            texts,
            floors,
            bench.run,
            bench.scrub,
            progress,
            own_urls=project.repositories,
            own_name=project.name,
        ),
    )


def _vendors(modules: set[str], folders: Sequence[Sequence[str]]) -> Vendors:
    return Vendors(sorted(modules), list(dict.fromkeys(chain(*folders))))


def _follow(
    instances: Instances,
    vendors: Vendors,
    meanwhile: Sequence[Callable[[], None]],
    bench: Bench,
    progress: Progress,
) -> FoundUses:
    """jedi is slow and uses one core, so other work goes on while it does."""
    if (known := instances.remembered(vendors)) is not None:
        return known
    progress.announce("following instances")
    found: list[FoundUses] = []
    works = [lambda: found.append(instances.follow(vendors)), *meanwhile]
    _for_each(works, lambda work: work(), "first looks", bench, progress, usable_cores())
    return found[0]


def _for_each(
    items: Sequence[T],
    work: Callable[[T], R],
    noun: str,
    bench: Bench,
    progress: Progress,
    jobs: int | None = None,
) -> list[R]:
    """In parallel, with the results in the order of the items."""
    results: dict[int, R] = {}

    def task(number: int) -> Iterator[tuple[int, R]]:
        yield number, work(items[number])

    def keep(numbered: tuple[int, R]) -> None:
        results.update([numbered])
        progress.advance()

    with progress.counting(len(items), noun):
        tasks = [partial(task, number) for number in range(len(items))]
        in_parallel(tasks, bench.run, jobs, keep, progress.show)
    return [results[number] for number in range(len(items))]
