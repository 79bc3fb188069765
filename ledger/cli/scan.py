"""The command that checks the user's own code: `scan`."""

import sys
from typing import TYPE_CHECKING

import click

from ledger.cli import ending, shared

if TYPE_CHECKING:
    from ledger.model.reports.scan import Scan


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True), metavar="PATH...")
@click.option(
    "--package",
    "packages",
    multiple=True,
    metavar="REQUIREMENT",
    help="Check against this release, not the project's dependencies. May be repeated.",
)
@click.option("--with", "extra", multiple=True, metavar="REQUIREMENT", help="Install this too.")
@click.option("--python", metavar="VERSION", help="As in a claim.")
@click.option("--dependencies-as-of", metavar="DATE", help="A date, or `release`, as in a claim.")
@click.option(
    "--write",
    type=click.Path(dir_okay=False),
    metavar="FILE",
    help="Save the uses as claims, and the links as issues to watch.",
)
@shared.junit_option
@click.option("--all", "everything", is_flag=True, help="List every place, however many.")
@shared.json_option
def scan(
    paths: tuple[str, ...],
    packages: tuple[str, ...],
    extra: tuple[str, ...],
    write: str | None,
    junit: str | None,
    everything: bool,
    as_json: bool,
    **keys: str | None,
) -> None:
    """Check what your code assumes about its dependencies, without running it.

    Each dependency that the project declares is tried at its lowest and its newest release.
    """
    from pathlib import Path

    from ledger.actions.links import watches_to_save
    from ledger.actions.scan import refuse_other_sources, scan
    from ledger.claims.keys import read_options
    from ledger.claims.writing import refuse_unwritable, write_claims
    from ledger.publish.findings_json import scan_json
    from ledger.publish.terminal.folders import written_text
    from ledger.publish.terminal.scans import scan_text
    from ledger.scanning.saving import claims_to_save

    if write:
        refuse_unwritable(Path(write))
        refuse_other_sources(paths, Path(write))
    named = [read_options({"package": package})["package"] for package in packages if package]
    options = read_options({**keys, "with": list(extra)})
    ending.leave_no_children()
    report = scan(paths, named, options, shared.progress())
    shared.emit(scan_json(report) if as_json else scan_text(report, everything=everything))
    if write:
        written = write_claims(Path(write), claims_to_save(report), watches_to_save(report.links))
        ending.echo(written_text(written), err=True)
    if junit or shared.under_github_actions():
        _write_for_ci(report, junit, as_json)
    sys.exit(_exit_status(report))


def _write_for_ci(report: "Scan", junit: str | None, as_json: bool) -> None:
    from pathlib import Path

    from ledger.publish import junit_file, scan_ci

    if junit:
        junit_file.write_report(Path(junit), scan_ci.junit(report))
    if shared.under_github_actions():
        for line in scan_ci.annotations(report):
            ending.echo(line, err=as_json)


def _exit_status(report: "Scan") -> int:
    from ledger.model.outcome import Outcome

    outcomes = {use.judgement.outcome for use in report.uses}
    outcomes |= {dependency.outcome for dependency in report.dependencies}
    outcomes |= {package.outcome for package in report.packages}
    if Outcome.ERROR in outcomes:
        return ending.COULD_NOT_CHECK
    if Outcome.FAIL in outcomes:
        return ending.FINDING
    checked = report.uses or (report.links and not report.dependencies)
    if report.unread or report.problems or Outcome.SKIPPED in outcomes or not checked:
        return ending.COULD_NOT_CHECK
    return 0


COMMANDS = (scan,)
