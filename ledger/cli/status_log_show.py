"""Commands that read the history."""

import click

from ledger.cli import shared

_TIME = shared.Parsed("parse_time")


@click.command()
@shared.selection_options
@click.option("--as-of", type=_TIME, metavar="TIME", help="What held then, corrections applied.")
@click.option("--known-at", type=_TIME, metavar="TIME", help="What the ledger said then.")
@shared.json_option
def status(
    ids: tuple[str, ...],
    vendors: tuple[str, ...],
    tags: tuple[str, ...],
    as_of: str | None,
    known_at: str | None,
    as_json: bool,
) -> None:
    """Show the standing verdicts and their flags."""
    from ledger.actions.status import status
    from ledger.claims.workspace import Selection
    from ledger.publish.json_reports import status_json
    from ledger.publish.terminal.status import status_text

    if as_of and known_at:
        raise click.UsageError("Give --as-of or --known-at, not both.")
    selection = Selection(ids, vendors, tags)
    found = status(shared.workspace(), selection, as_of or known_at, hindsight=not known_at)
    shared.emit(status_json(found) if as_json else status_text(found))


@click.command()
@click.argument("name", required=False, metavar="[ID]", shell_complete=shared.complete_ids)
@shared.json_option
def log(name: str | None, as_json: bool) -> None:
    """List the history, oldest first."""
    from ledger.actions.log import log
    from ledger.publish.json_reports import log_json
    from ledger.publish.terminal.entries import log_text

    report = log(shared.workspace(), name)
    shared.emit(log_json(report) if as_json else log_text(report))


@click.command()
@click.argument("name", metavar="ID-or-ENTRY", shell_complete=shared.complete_ids)
@shared.json_option
def show(name: str, as_json: bool) -> None:
    """Show the evidence of one claim or entry."""
    from ledger.actions.show import show
    from ledger.publish.json_reports import show_json
    from ledger.publish.terminal.entries import show_text

    report = show(shared.workspace(), name)
    shared.emit(show_json(report) if as_json else show_text(report))


COMMANDS = (status, log, show)
