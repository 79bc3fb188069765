"""Commands that need no workspace."""

import sys

import click

from ledger.cli import shared


@click.command()
@click.argument("folder", required=False, type=click.Path(file_okay=False), metavar="[DIR]")
@click.option(
    "--github", is_flag=True, help="Add a workflow that verifies daily and publishes the site."
)
@shared.json_option
def init(folder: str | None, github: bool, as_json: bool) -> None:
    """Start a workspace. No file is overwritten."""
    from pathlib import Path

    from ledger.actions.init import init

    shared.report(init(Path(shared.named_folder() or ".", folder or "."), github), as_json)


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

    from ledger.actions.scan import scan, write_claims
    from ledger.claims.keys import read_options

    if write and Path(write).exists():
        raise click.UsageError(f"{write} exists, and is not overwritten. Name a new file.")
    setup = read_options({**keys, "with": list(extra)})
    done = scan(paths, setup, shared.progress())
    shared.report(done, as_json)
    if write and done.uses:
        click.echo(
            f"Claims written to {write}: {write_claims(done, setup, Path(write))}.", err=True
        )
    sys.exit(done.exit_status())


COMMANDS = (init, scan)
