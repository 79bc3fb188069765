"""The Python API. Each function returns what its command prints with `--json`.

Where the command would only print an error, the function raises `LedgerError`. A `workspace` is
a folder with claims/ in it; by default, the nearest one from the current folder up.
"""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from ledger.claims.workspace import Selection, Workspace, find_root, load_workspace
from ledger.model.errors import LedgerError
from ledger.model.progress import NoProgress
from ledger.model.values import Record

PathName = str | os.PathLike[str]


def verify(
    workspace: PathName | None = None, ids: Sequence[str] = (), *, record: bool = True
) -> Record:
    """Runs the claims that `ids` match, or all of them."""
    from ledger.actions.verify import VerifyOptions, verify
    from ledger.publish.json_reports import verify_json

    options = VerifyOptions(Selection(_listed(ids)), record=record)
    report = verify(_load(workspace), options, NoProgress())
    if report.interrupted:
        raise KeyboardInterrupt
    return _as_printed(verify_json(report))


def status(workspace: PathName | None = None, ids: Sequence[str] = ()) -> Record:
    """The standing verdicts of the claims that `ids` match, or of all."""
    from ledger.actions.history import status
    from ledger.publish.json_reports import status_json

    return _as_printed(status_json(status(_load(workspace), Selection(_listed(ids)))))


def sweep(
    workspace: PathName | None = None,
    ids: Sequence[str] = (),
    *,
    releases: str = "",
    commits: bool = False,
    pre: bool = False,
    yanked: bool = False,
    refresh: bool = False,
) -> Record:
    """Checks the claims that `ids` match on every release, or on those in the range `releases`."""
    from ledger.actions.sweep import sweep
    from ledger.publish.json_reports import sweeps_json

    report = sweep(
        _load(workspace),
        Selection(_listed(ids)),
        NoProgress(),
        releases=releases,
        pre=pre,
        yanked=yanked,
        commits=commits,
        refresh=refresh,
    )
    if report.interrupted:
        raise KeyboardInterrupt
    return _as_printed(sweeps_json(report))


def cite(workspace: PathName | None = None, ids: Sequence[str] = (), *, run: bool = True) -> Record:
    """A report on claims or entries. It posts nothing, and without `run` it checks nothing."""
    from ledger.actions.cite import cite
    from ledger.publish.citation import cite_json

    if not ids:
        raise LedgerError("name the claims or entries to cite.")
    return _as_printed(cite_json(cite(_load(workspace), _listed(ids), NoProgress(), run=run)))


def ask(
    package: str | None,
    *uses: str,
    releases: str | None = None,
    environment: PathName | None = None,
    with_packages: Sequence[str] = (),
    python: str | None = None,
    dependencies_as_of: str | None = None,
    write: PathName | None = None,
    passing_too: bool = False,
) -> Record:
    """Whether a release has each name, or takes each call. `environment` replaces `package`."""
    from ledger.actions.ask import AskOptions, ask
    from ledger.publish.findings_json import ask_json

    options = AskOptions(
        releases=releases,
        environment=os.fspath(environment) if environment else None,
        extra=tuple(_listed(with_packages)),
        python=python,
        dependencies_as_of=dependencies_as_of,
        write=Path(write) if write else None,
        passing_too=passing_too,
    )
    return _as_printed(ask_json(ask(Path.cwd(), package, uses, options, NoProgress())))


def draft(
    package: PathName,
    *,
    examples: bool = False,
    with_packages: Sequence[str] = (),
    python: str | None = None,
    dependencies_as_of: str | None = None,
    timeout: int | None = None,
    write: PathName | None = None,
    passing_too: bool = False,
    known: PathName | None = None,
) -> Record:
    """Checks what a release, or the project at a path, says of itself. `write` saves the FAILs."""
    from ledger.actions.draft import draft
    from ledger.publish.findings_json import draft_json

    report = draft(
        Path.cwd(),
        package if isinstance(package, str) else os.path.abspath(package),
        NoProgress(),
        extra=_listed(with_packages),
        python=python,
        dependencies_as_of=dependencies_as_of,
        timeout=timeout,
        examples=examples,
        write=Path(write) if write else None,
        passing_too=passing_too,
        known=Path(known) if known else None,
    )
    if report.interrupted:
        raise KeyboardInterrupt
    if report.not_saved:
        raise LedgerError(report.not_saved)
    return _as_printed(draft_json(report))


def scan(
    *paths: PathName,
    packages: Sequence[str] = (),
    with_packages: Sequence[str] = (),
    python: str | None = None,
    dependencies_as_of: str | None = None,
    write: PathName | None = None,
    exclude: Sequence[str] = (),
    at: Sequence[str] = (),
    since: str | None = None,
    upgrade: Sequence[str] = (),
    known: PathName | None = None,
    everything: bool = False,
) -> Record:
    """Checks what the code at `paths` assumes about `packages`, or else about its dependencies."""
    from ledger.actions.scan import ScanOptions, scan
    from ledger.claims.keys import read_options
    from ledger.publish.findings_json import scan_json

    if not paths:
        raise LedgerError("name the files or folders to scan.")
    for path in paths:
        if not os.path.exists(path):
            raise LedgerError(f"{path} does not exist.")
    named = [read_options({"package": each})["package"] for each in _listed(packages) if each]
    keys = read_options(
        {"with": _listed(with_packages), "python": python, "dependencies_as_of": dependencies_as_of}
    )
    options = ScanOptions(
        packages=named,
        keys=keys,
        exclude=_listed(exclude),
        at=_listed(at),
        since=since,
        upgrade=_listed(upgrade),
        known=Path(known) if known else None,
        write=Path(write) if write else None,
        everything=everything,
    )
    report = scan(Path.cwd(), [os.fspath(path) for path in paths], options, NoProgress())
    if report.interrupted:
        raise KeyboardInterrupt
    return _as_printed(scan_json(report))


def _load(workspace: PathName | None) -> Workspace:
    return load_workspace(find_root(workspace))


def _listed(names: Sequence[str]) -> list[str]:
    """One name may be given by itself."""
    return [names] if isinstance(names, str) else list(names)


def _as_printed(document: Record) -> Record:
    """With lists for tuples and plain text for enums, as a reader of `--json` gets them."""
    plain: Record = json.loads(json.dumps(document))
    return plain
