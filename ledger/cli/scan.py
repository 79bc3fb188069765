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
@click.option("--since", metavar="REF", help="Count only what is new against this git revision.")
@click.option(
    "--upgrade",
    multiple=True,
    metavar="REQUIREMENT",
    help="Show what a move to this release would break. May be repeated.",
)
@click.option(
    "--at",
    multiple=True,
    metavar="floor,locked,newest",
    help="Which releases to try. By default, all three.",
)
@shared.known_option
@click.option("--with", "extra", multiple=True, metavar="REQUIREMENT", help="Install this too.")
@click.option("--python", metavar="VERSION", help="As in a claim.")
@click.option("--dependencies-as-of", metavar="DATE", help="A date, or `release`, as in a claim.")
@click.option(
    "--write",
    type=click.Path(dir_okay=False),
    metavar="FILE",
    help="Save the findings as claims, and the links as issues to watch.",
)
@click.option("--exclude", multiple=True, metavar="GLOB", help="Leave out these files or folders.")
@click.option("--strict", is_flag=True, help="Exit with 1 if there is a notice.")
@shared.junit_option
@click.option(
    "--all", "everything", is_flag=True, help="Also list what is undecided, and save what passes."
)
@shared.format_option
@shared.json_option
def scan(
    paths: tuple[str, ...],
    packages: tuple[str, ...],
    since: str | None,
    upgrade: tuple[str, ...],
    at: tuple[str, ...],
    known: str | None,
    form: str,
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

    Each dependency that the project declares is tried at its lowest, locked and newest release.
    """
    from pathlib import Path

    from ledger.actions.scan import ScanOptions, scan
    from ledger.claims.keys import read_options
    from ledger.publish import scan_ci
    from ledger.publish.findings_json import scan_json
    from ledger.publish.report_markdown import scan_markdown
    from ledger.publish.terminal.folders import written_text
    from ledger.publish.terminal.scan_report import scan_text

    if as_json and form != "text":
        raise click.UsageError("give either --json or --format.")
    options = ScanOptions(
        packages=[read_options({"package": each})["package"] for each in packages if each],
        keys=read_options({**keys, "with": list(extra)}),
        exclude=exclude,
        at=at,
        since=since,
        upgrade=upgrade,
        known=Path(known) if known else None,
        write=Path(write) if write else None,
        everything=everything,
        strict=strict,
    )
    ending.leave_no_children()
    report = scan(Path.cwd(), paths, options, shared.progress())
    render = scan_markdown if form == "markdown" else scan_text
    shared.emit(scan_json(report) if as_json else render(report, everything=everything))
    if report.written:
        ending.echo(written_text(report.written), err=True)
    if shared.under_github_actions():
        shared.add_to_summary(scan_markdown(report, everything=everything))
    shared.emit_for_ci("ledger scan", scan_ci.cases(report), junit, as_json or form != "text")
    sys.exit(report.exit_status)


COMMANDS = (scan,)
