"""The `scan` command."""

import sys

import click

from ledger.cli import exit_codes, shared


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True), metavar="PATH...")
@click.option(
    "--package", required=True, metavar="REQUIREMENT", help="The release to check against."
)
@click.option("--with", "extra", multiple=True, metavar="REQUIREMENT", help="Install this too.")
@click.option("--python", metavar="VERSION", help="As in a claim.")
@click.option("--dependencies-as-of", metavar="DATE", help="A date, or `release`, as in a claim.")
@click.option(
    "--write", type=click.Path(dir_okay=False), metavar="FILE", help="Save the uses as claims."
)
@shared.json_option
def scan(
    paths: tuple[str, ...],
    extra: tuple[str, ...],
    write: str | None,
    as_json: bool,
    **keys: str | None,
) -> None:
    """Check the vendor API that your code uses, without running your code."""
    from pathlib import Path

    from ledger.actions.scan import scan
    from ledger.claims.keys import read_options
    from ledger.claims.writing import write_claims
    from ledger.publish.json_reports import scan_json
    from ledger.publish.terminal.scans import scan_text

    if write and Path(write).exists():
        raise click.UsageError(f"{write} exists, and is not overwritten. Name a new file.")
    shared_keys = read_options({**keys, "with": list(extra)})
    report = scan(paths, shared_keys, shared.progress())
    shared.emit(scan_json(report) if as_json else scan_text(report))
    if write and report.uses:
        click.echo(
            f"Claims written to {write}: {write_claims(report, shared_keys, Path(write))}.",
            err=True,
        )
    sys.exit(exit_codes.of_scan(report))


COMMANDS = (scan,)
