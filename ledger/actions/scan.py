"""`scan`: what the user's code assumes about its dependencies, and which workarounds can go."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from ledger.claims.workspace import Workspace, load_workspace
from ledger.claims.writing import refuse_unwritable, workspace_of, write_claims
from ledger.ecosystems.python.index.settings import index_settings
from ledger.engine.check_many import open_run
from ledger.model.errors import LedgerError
from ledger.model.issues import Watch, is_elsewhere
from ledger.model.progress import Progress
from ledger.model.reports.scan import Dependency, Link, Mention, Scan
from ledger.model.values import Record
from ledger.scanning.context import ScanContext
from ledger.scanning.issue_links import find_mentions
from ledger.scanning.project.declared import Project
from ledger.scanning.project.find import read_project
from ledger.scanning.saving import claims_to_save
from ledger.scanning.scan import ProjectScan, scan_packages
from ledger.sources.git.command import own_remotes
from ledger.system.concurrency import signals_held
from ledger.tracking.workarounds import (
    check_workarounds,
    is_named_after,
    repositories_in,
    repository_names,
)
from ledger.uses.files import python_files


def scan(
    root: Path,
    paths: Sequence[str],
    packages: Sequence[str],
    options: Record,
    progress: Progress,
    write: Path | None = None,
    exclude: Sequence[str] = (),
    strict: bool = False,
) -> Scan:
    """Checks the code at `paths` against `packages`, or else all that its project declares.

    `root` is the workspace, which need have no claims. `options` are keys of a claim. `write` is
    a claim file for what was decided, even if the scan is interrupted.
    """
    project = read_project(paths)
    if write:
        refuse_unwritable(write)
        _refuse_other_indexes(project, write)
    # Packages come from where the scanned project takes them, wherever the command is run.
    run, scrub = open_run(Workspace(root, ()), progress, project=project.root if project else root)
    context = ScanContext(run, scrub, progress, options)
    files = python_files(paths, [*exclude, *(project.exclude if project else ())])
    with run.skimming():
        if packages:
            report = scan_packages(files, packages, context)
        elif project:
            context = replace(context, requires_python=project.requires_python)
            report = ProjectScan(files, project, context).run()
            report = _with_links(report, paths, project, context)
        elif links := _check_links(paths, Project(root, ()), (), context):
            problem = "there is no project file, so no dependency was checked"
            report = Scan("", (), (), links=links, passed_over=[problem])
        else:
            raise LedgerError(
                "no pyproject.toml, setup.cfg, setup.py or requirements file is at or above "
                f"{paths[0]}. Name what to check with `--package`."
            )
    if write:
        with signals_held():
            written = write_claims(write, claims_to_save(report), _watches_to_save(report.links))
        report = replace(report, written=written)
    return replace(report, strict=strict)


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
