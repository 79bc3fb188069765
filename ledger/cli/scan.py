"""The command that checks the user's own code: `scan`."""

import sys

import click

from ledger.cli import ending, shared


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
@click.option("--exclude", multiple=True, metavar="GLOB", help="Leave out these files or folders.")
@click.option("--strict", is_flag=True, help="Exit with 1 if there is a notice.")
@shared.junit_option
@click.option("--all", "everything", is_flag=True, help="Also list what is undecided.")
@shared.json_option
def scan(
    paths: tuple[str, ...],
    packages: tuple[str, ...],
    extra: tuple[str, ...],
    write: str | None,
    exclude: tuple[str, ...],
    strict: bool,
    junit: str | None,
    everything: bool,
    as_json: bool,
    **keys: str | None,
) -> None:
    """Check what your code assumes about its dependencies, without running it.

    Each dependency that the project declares is tried at its lowest and its newest release.
    """
    from pathlib import Path

    from ledger.actions.scan import scan
    from ledger.claims.keys import read_options
    from ledger.publish import scan_ci
    from ledger.publish.findings_json import scan_json
    from ledger.publish.terminal.folders import written_text
    from ledger.publish.terminal.scan_report import scan_text

    named = [read_options({"package": package})["package"] for package in packages if package]
    options = read_options({**keys, "with": list(extra)})
    claim_file = Path(write) if write else None
    ending.leave_no_children()
    report = scan(Path.cwd(), paths, named, options, shared.progress(), claim_file, exclude, strict)
    shared.emit(scan_json(report) if as_json else scan_text(report, everything=everything))
    if report.written:
        ending.echo(written_text(report.written), err=True)
    shared.emit_for_ci("ledger scan", scan_ci.cases(report), junit, as_json)
    sys.exit(report.exit_status)


COMMANDS = (scan,)
