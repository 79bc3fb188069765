"""Commands that each look after a folder: `init`, `site` and `cache`."""

from datetime import timedelta

import click

from ledger.cli import shared


@click.command()
@click.argument("folder", required=False, type=click.Path(file_okay=False), metavar="[DIR]")
@click.option(
    "--github",
    is_flag=True,
    help="Add workflows: verify daily and, in a Python project, scan pull requests.",
)
@click.option("--pull-requests", is_flag=True, help="Write only the workflow that scans them.")
@shared.json_option
def init(folder: str | None, github: bool, pull_requests: bool, as_json: bool) -> None:
    """Start a workspace. No file is overwritten."""
    from pathlib import Path

    from msgspec import to_builtins

    from ledger.actions.folders import init
    from ledger.publish.terminal.folders import init_text

    report = init(Path(shared.named_folder() or ".", folder or "."), github, pull_requests)
    shared.emit(to_builtins(report) if as_json else init_text(report))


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
    from pathlib import Path

    from ledger.actions.site import build
    from ledger.publish.json_reports import site_json
    from ledger.publish.terminal.folders import site_text

    runtime_folder = Path(runtime) if runtime else None
    report = build(shared.workspace(), Path(out) if out else None, not no_explorer, runtime_folder)
    shared.emit(site_json(report) if as_json else site_text(report))


@site.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8001, help="8001 by default; 0 for any."
)
def serve(port: int) -> None:
    """Run live, read-only Datasette on loopback."""
    from ledger.actions.site import serve

    serve(shared.workspace(), port, click.echo)


@click.group(invoke_without_command=True)
@shared.json_option
@click.pass_context
def cache(context: click.Context, as_json: bool) -> None:
    """Show the cache, or prune it."""
    if not context.invoked_subcommand:
        from ledger.actions.folders import contents
        from ledger.publish.json_reports import cache_json
        from ledger.publish.terminal.folders import cache_text

        report = contents()
        shared.emit(cache_json(report) if as_json else cache_text(report))


@cache.command()
@click.option(
    "--older-than",
    type=shared.Parsed("parse_duration"),
    default="14d",
    metavar="AGE",
    show_default=True,
    help="Remove what was last used this long ago.",
)
@click.option("--all", "everything", is_flag=True, help="Remove all that is not in use.")
@shared.json_option
def prune(older_than: timedelta, everything: bool, as_json: bool) -> None:
    """Remove what has not been used lately, and uv's downloads."""
    from ledger.actions.folders import prune
    from ledger.publish.json_reports import cache_json
    from ledger.publish.terminal.folders import cache_text

    report = prune(timedelta(0) if everything else older_than)
    shared.emit(cache_json(report) if as_json else cache_text(report))


COMMANDS = (init, site, cache)
