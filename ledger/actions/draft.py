"""`draft`: what a package says of its public names, checked against the package itself."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from ledger.claims.keys import read_options
from ledger.claims.workspace import Workspace
from ledger.claims.writing import refuse_unwritable, write_claims
from ledger.drafting.package import draft_package
from ledger.ecosystems import ecosystem_of
from ledger.engine.check_many import open_run
from ledger.model.claim import Claim
from ledger.model.errors import CannotCheck, LedgerError
from ledger.model.outcome import Outcome
from ledger.model.progress import Progress
from ledger.model.reports.draft import Draft


def draft(
    root: Path,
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
) -> Draft:
    """Checks the package's statements, and saves the FAILs as claims in the file `write`.

    Packages come from where the project in `root` takes them.
    """
    if write:
        refuse_unwritable(write)
    options = {"python": python, "dependencies_as_of": dependencies_as_of}
    keys = {"package": _requirement(package), **read_options({**options, "with": list(extra)})}
    base = Claim(keys).changed({"timeout": timeout})
    run, scrub = open_run(Workspace(root, (base,)), progress)
    try:
        report = draft_package(base, run, scrub, progress, with_examples=examples)
    except CannotCheck as failure:
        raise LedgerError(scrub(str(failure))) from failure
    if not write:
        return report
    try:
        return replace(report, written=write_claims(write, _claims_to_save(report, passing_too)))
    except (LedgerError, OSError) as error:
        # The report is worth having even so.
        return replace(report, not_saved=str(error))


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
    for checked in report.statements:
        if checked.outcome is Outcome.FAIL:
            claims.append(checked.statement.claim.changed({"expect": "FAIL"}))
        elif passing_too and checked.outcome is Outcome.PASS:
            claims.append(checked.statement.claim)
    return claims
