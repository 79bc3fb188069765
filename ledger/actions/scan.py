"""`scan`: what the user's code assumes about its dependencies, and which workarounds can go."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ledger.actions.bumps import with_ledger
from ledger.claims.workspace import Workspace, claim_files, load_workspace
from ledger.claims.writing import refuse_unwritable, workspace_of, write_claims
from ledger.ecosystems.python.index.settings import index_settings
from ledger.model.errors import LedgerError
from ledger.model.issues import Watch, is_elsewhere
from ledger.model.progress import Progress
from ledger.model.reports.scan import At, Dependency, Link, Mention, Scan
from ledger.model.values import Record
from ledger.scanning.at_lock import LockScan
from ledger.scanning.changes.compare import scan_since, scan_upgrade
from ledger.scanning.code import Code
from ledger.scanning.context import ScanContext, open_scan
from ledger.scanning.issue_links import find_mentions
from ledger.scanning.known import read_known, with_known
from ledger.scanning.project.declared import Project
from ledger.scanning.project.find import read_project
from ledger.scanning.saving import claims_to_save
from ledger.scanning.scan import scan_packages, scan_project
from ledger.sources.git.command import own_remotes
from ledger.system.concurrency import signals_held
from ledger.tracking.workarounds import (
    check_workarounds,
    is_named_after,
    repositories_in,
    repository_names,
)
from ledger.uses.files import python_files


class ScanOptions(Struct, frozen=True):
    """The options of `ledger scan`."""

    packages: Sequence[str] = ()
    # `--python`, `--with` and the like, as keys of a claim.
    keys: Record = {}
    exclude: Sequence[str] = ()
    at: Sequence[str] = ()
    since: str | None = None
    upgrade: Sequence[str] = ()
    known: Path | None = None
    write: Path | None = None
    # Whether `write` gets every decided use, and not only the broken ones.
    everything: bool = False
    strict: bool = False


def scan(root: Path, paths: Sequence[str], options: ScanOptions, progress: Progress) -> Scan:
    """Checks the code at `paths` against the named packages, or else its project's dependencies.

    `root` is the workspace, which need have no claims. What was decided is saved even if the scan
    is interrupted.
    """
    _refuse_contradictions(options)
    project, write = read_project(paths), options.write
    known = options.known or (project.known if project else None)
    if write:
        refuse_unwritable(write)
        _refuse_other_indexes(project, write)
    if known and not (write and write.resolve() == known.resolve()):
        read_known(known)
    if (options.since is not None or options.upgrade) and claim_files(root):
        # A mistake in a claim file would otherwise show only after the whole scan.
        load_workspace(root)
    source = project.root if project else root
    with open_scan(Workspace(root, ()), progress, options.keys, source) as context:
        with context.run.skimming():
            report = _scan(paths, project, options, context)
        report = with_ledger(report, root, paths, context)
    if write:
        claims, watches = claims_to_save(report, options.everything), _watches_to_save(report.links)
        with signals_held():
            report = replace(report, written=write_claims(write, claims, watches, as_baseline=True))
    if known:
        is_whole = bool(project and project.root.resolve() in (Path(p).resolve() for p in paths))
        report = with_known(report, known, is_whole and not (options.exclude or report.comparison))
    return replace(report, strict=options.strict)


def _scan(
    paths: Sequence[str], project: Project | None, options: ScanOptions, context: ScanContext
) -> Scan:
    globs = [*options.exclude, *(project.exclude if project else ())]
    code = Code(python_files(paths, globs))
    if options.packages:
        return scan_packages(code, options.packages, context)
    if not project:
        return _scan_links(paths, options, context)
    context = replace(context, requires_python=project.requires_python)
    at = _releases_to_try(options, project)
    if options.since is not None:
        return scan_since(LockScan(code, project, context), options.since, paths, globs, at)
    if options.upgrade:
        return scan_upgrade(code, project, context, options.upgrade)
    return _with_links(scan_project(code, project, context, at), paths, project, context)


def _refuse_contradictions(options: ScanOptions) -> None:
    given = {
        "--package": options.packages,
        "--upgrade": options.upgrade,
        "--since": options.since is not None,
        "--at": options.at,
    }
    named = [name for name, value in given.items() if value]
    if len(named) > 1 and named != ["--since", "--at"]:
        raise LedgerError(f"{' and '.join(named)} each say which releases to try. Give only one.")


def _releases_to_try(options: ScanOptions, project: Project) -> list[At]:
    every: list[At] = ["floor", "locked", "newest"]
    words = [word.strip() for each in options.at or project.at for word in each.split(",")]
    for word in words:
        if word not in every:
            raise LedgerError(f'`--at` takes floor, locked and newest, and not "{word}".')
    if set(words) == {"locked"} and not project.lock and not options.upgrade:
        raise LedgerError("there is no lockfile for `--at locked`. Make one, or use `--at newest`.")
    return [each for each in every if each in words or not words]


def _scan_links(paths: Sequence[str], options: ScanOptions, context: ScanContext) -> Scan:
    """All that can be done without a project."""
    compares = options.since is not None or options.upgrade
    if compares or not (links := _check_links(paths, Project(context.run.root, ()), (), context)):
        raise LedgerError(
            "no pyproject.toml, setup.cfg, setup.py or requirements file is at or above "
            f"{paths[0]}. Name what to check with `--package`."
        )
    problem = "there is no project file, so no dependency was checked"
    return Scan("", (), (), links=links, passed_over=[problem])


def _with_links(report: Scan, paths: Sequence[str], project: Project, context: ScanContext) -> Scan:
    if report.interrupted:
        return report
    texts = [*paths, *dict.fromkeys(line.file for line in project.dependencies)]
    declared = [each for each in report.dependencies if not each.through]
    try:
        return replace(report, links=_check_links(texts, project, declared, context))
    except KeyboardInterrupt:
        return replace(report, interrupted=True)


def _refuse_other_indexes(project: Project | None, claim_file: Path) -> None:
    """`verify` takes packages where its workspace does, which may have a stranger's namesake."""
    workspace = workspace_of(claim_file)
    if not project or not workspace or project.root.resolve() == workspace.resolve():
        return
    if index_settings(project.root).identity != index_settings(workspace).identity:
        raise LedgerError(
            f"{claim_file} would be verified with other package indexes than the scanned project "
            f"has. Write to {project.root / 'claims' / claim_file.name}, or give both the same."
        )


def _check_links(
    paths: Sequence[str], project: Project, dependencies: Sequence[Dependency], context: ScanContext
) -> list[Link]:
    """The links to others' issues, and whether their fixes are in the dependencies' floors."""
    mentions = find_mentions(paths)
    if not mentions:
        return []
    first = Path(paths[0])
    remotes = own_remotes(first if first.is_dir() else first.parent)
    own = repositories_in([*project.repositories, *remotes])

    def is_own(repository: str) -> bool:
        if own:
            return repository.lower() in own
        return bool(project.name and is_named_after(repository, project.name))

    mentions = [mention for mention in mentions if not is_own(mention.ref.repository)]
    watches = _watches(mentions, context.run.root)
    pulls = {watches[mention.ref.key].ref for mention in mentions if mention.is_pull_request}
    floors = {each.name: each.floor.version if each.floor else None for each in dependencies}
    checked = check_workarounds(
        list(watches.values()), pulls, floors, context.run, context.scrub, context.progress
    )
    workarounds = dict(zip(watches, checked, strict=True))
    links = []
    for mention in mentions:
        workaround = workarounds[mention.ref.key]
        # It may be the project's own, under a former name.
        if not is_own(repository_names(mention.ref, workaround.tracked.item.facts)[-1]):
            links.append(Link(mention, workaround))
    return links


def _watches_to_save(links: Sequence[Link]) -> list[Watch]:
    watches = (link.workaround.tracked.watch for link in links)
    return list({watch.key: watch for watch in watches if not is_elsewhere(watch.ref)}.values())


def _watches(mentions: Sequence[Mention], root: Path) -> dict[str, Watch]:
    """One for each issue, by its key. A fix that the workspace names for it counts here too."""
    try:
        fixes = {watch.key: watch.fixes for watch in load_workspace(root).listed_watches}
    except LedgerError:
        # Mistakes in claim files are for `check` to report.
        fixes = {}
    places: dict[str, list[str]] = {}
    for mention in mentions:
        place = f"{os.path.relpath(mention.file, root)}:{mention.line}"
        places.setdefault(mention.ref.key, []).append(place)
    watches: dict[str, Watch] = {}
    for ref in (mention.ref for mention in mentions):
        if ref.key not in watches:
            vendor, where = ref.partition("/")[0], tuple(places[ref.key])
            watches[ref.key] = Watch(ref, vendor, fixes.get(ref.key, ()), relied_on_at=where)
    return watches
