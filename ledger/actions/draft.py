"""`draft`: what a package says in its README, its docs and its code, checked against that code."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from ledger.claims.keys import read_options
from ledger.claims.known import read_known
from ledger.claims.workspace import Workspace
from ledger.claims.writing import refuse_unwritable, write_claims
from ledger.drafting.known import with_known
from ledger.drafting.package import draft_package
from ledger.drafting.project import (
    holds_project,
    is_path,
    locate_project,
    package_of,
    with_source_files,
)
from ledger.ecosystems import ecosystem_of
from ledger.engine.check_many import open_run
from ledger.model.claim import Claim
from ledger.model.errors import CannotCheck, LedgerError
from ledger.model.outcome import Outcome
from ledger.model.progress import Progress
from ledger.model.reports.draft import Draft
from ledger.system.scrubbing.scrubber import Scrubber


def draft(
    here: Path,
    package: str,
    progress: Progress,
    *,
    extra: Sequence[str] = (),
    python: str | None = None,
    dependencies_as_of: str | None = None,
    timeout: int | None = None,
    examples: bool = False,
    write: Path | None = None,
    passing_too: bool = False,
    known: Path | None = None,
) -> Draft:
    """Checks the package's statements, and saves the FAILs as claims in the file `write`.

    `package` is a requirement, or a project's path from `here`. Packages come from where that
    project, or else the one in `here`, takes them.
    """
    if write:
        refuse_unwritable(write)
    if known and not (write and write.resolve() == known.resolve()):
        read_known(known)
    options = {"python": python, "dependencies_as_of": dependencies_as_of, "with": list(extra)}
    base = Claim(read_options(options)).changed({"timeout": timeout})
    if is_path(package):
        report = _of_project(here, package, base, write, progress, examples)
    else:
        base = base.changed({"package": _requirement(package)})
        if holds_project(here / package):
            progress.warn(f"This is the index's {package}. For the folder, write ./{package}")
        run, scrub = open_run(Workspace(here, (base,)), progress)
        with _as_error(scrub):
            report = draft_package(base, run, scrub, progress, with_examples=examples)
    if write:
        report = _saved(report, write, passing_too)
    # If it is also `write`, there may have been nothing to save.
    return with_known(report, known) if known and known.exists() else report


def _of_project(
    here: Path, path: str, base: Claim, write: Path | None, progress: Progress, examples: bool
) -> Draft:
    root, project = locate_project(here, path, write)
    folder = root / project.path
    run, scrub = open_run(Workspace(root, (base,)), progress, project=folder)
    with _as_error(scrub):
        base = base.changed({"package": package_of(project, base, run)})
        report = draft_package(base, run, scrub, progress, with_examples=examples)
        report = with_source_files(report, base.setup, project, run)
    return replace(report, folder=os.path.relpath(folder, here))


@contextmanager
def _as_error(scrub: Scrubber) -> Iterator[None]:
    try:
        yield
    except CannotCheck as failure:
        raise LedgerError(scrub(str(failure))) from failure


def _saved(report: Draft, file: Path, passing_too: bool) -> Draft:
    claims = _claims_to_save(report, passing_too)
    # Part of a draft would understate what there is to check.
    tally = report.tally if report.tally.checked and not report.interrupted else None
    is_baseline = bool(report.folder and report.tally.failed)
    try:
        written = write_claims(file, claims, as_baseline=is_baseline, tally=tally)
    except (LedgerError, OSError) as error:
        # The report is worth having even so.
        return replace(report, not_saved=str(error))
    return replace(report, written=written)


def _requirement(text: str) -> str:
    ecosystem = ecosystem_of(text)
    # Only the default ecosystem, Python, has a worker that lists names.
    if ecosystem is not ecosystem_of(None):
        raise LedgerError("`draft` reads Python packages only. Write npm claims by hand.")
    try:
        return ecosystem.read_package(text)
    except ValueError as remedy:
        raise LedgerError(f'PACKAGE is "{text}": {remedy}') from None


def _claims_to_save(report: Draft, passing_too: bool) -> list[Claim]:
    """Each expects what was found, so that `verify` speaks up when that changes."""
    claims = []
    for checked in sorted(report.statements, key=lambda each: each.statement.harm):
        if checked.outcome is Outcome.FAIL:
            claims.append(checked.statement.claim.changed({"expect": "FAIL"}))
        elif passing_too and checked.outcome is Outcome.PASS:
            claims.append(checked.statement.claim)
    return claims
