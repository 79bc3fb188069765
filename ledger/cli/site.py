"""The `site` commands."""

from typing import TYPE_CHECKING

import click

from ledger.cli import shared

if TYPE_CHECKING:
    from pathlib import Path


@click.group()
def site() -> None:
    """Publish the ledger."""


@site.command()
@click.option("--out", type=click.Path(), metavar="DIR", help="Instead of site/public.")
@click.option("--no-explorer", is_flag=True, help="Leave out Datasette in the browser.")
@click.option(
    "--runtime",
    type=click.Path(),
    envvar="LEDGER_RUNTIME_DIR",
    metavar="DIR",
    help="Take the explorer's files from here.",
)
@shared.json_option
def build(out: str | None, no_explorer: bool, runtime: str | None, as_json: bool) -> None:
    """Build the static site."""
    from ledger.actions.site import build
    from ledger.publish.json_reports import site_json
    from ledger.publish.terminal.folders import site_text

    report = build(shared.workspace(), _path(out), not no_explorer, _path(runtime))
    shared.emit(site_json(report) if as_json else site_text(report))


@site.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8001, help="8001 by default; 0 for any."
)
def serve(port: int) -> None:
    """Run live, read-only Datasette on loopback."""
    from ledger.actions.site import serve

    serve(shared.workspace(), port, click.echo)


def _path(name: str | None) -> "Path | None":
    from pathlib import Path

    return Path(name) if name else None


COMMANDS = (site,)
