"""The `cache` command."""

from typing import TYPE_CHECKING

import click

from ledger.cli import shared

if TYPE_CHECKING:
    from datetime import timedelta


@click.group(invoke_without_command=True)
@shared.json_option
@click.pass_context
def cache(context: click.Context, as_json: bool) -> None:
    """Show the cache, or prune it."""
    if not context.invoked_subcommand:
        from ledger.actions.cache import contents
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
def prune(older_than: "timedelta", everything: bool, as_json: bool) -> None:
    """Remove what has not been used lately, and uv's downloads."""
    from datetime import timedelta

    from ledger.actions.cache import prune
    from ledger.publish.json_reports import cache_json
    from ledger.publish.terminal.folders import cache_text

    report = prune(timedelta(0) if everything else older_than)
    shared.emit(cache_json(report) if as_json else cache_text(report))


COMMANDS = (cache,)
