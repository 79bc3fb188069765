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
    from ledger.actions.lookup import selected_standings
    from ledger.claims.workspace import Selection
    from ledger.history.reading import History, open_history
    from ledger.publish.status import status_json, status_text

    if as_of and known_at:
        raise click.UsageError("Give --as-of or --known-at, not both.")
    workspace = shared.workspace()
    with open_history(workspace.root) as present:
        history = History(present.index, as_of or known_at, hindsight=not known_at)
        found = selected_standings(workspace, history, Selection(ids, vendors, tags))
    shared.emit(status_json(found) if as_json else status_text(found))


@click.command()
@click.argument("name", required=False, metavar="[ID]", shell_complete=shared.complete_ids)
@shared.json_option
def log(name: str | None, as_json: bool) -> None:
    """List the history, oldest first."""
    from ledger.actions import lookup
    from ledger.history.reading import open_history
    from ledger.publish.entries import log_json, log_text

    workspace = shared.workspace()
    with open_history(workspace.root) as history:
        entries = lookup.log(workspace, history, name)
        output = (log_json if as_json else log_text)(entries, history)
    shared.emit(output)


@click.command()
@click.argument("name", metavar="ID-or-ENTRY", shell_complete=shared.complete_ids)
@shared.json_option
def show(name: str, as_json: bool) -> None:
    """Show the evidence of one claim or entry."""
    from ledger.actions.lookup import find
    from ledger.history.reading import open_history
    from ledger.publish.entries import show_json, show_text

    workspace = shared.workspace()
    with open_history(workspace.root) as history:
        found = find(workspace, history, name)
        output = (show_json if as_json else show_text)(found.standing, found.entry, history)
    shared.emit(output)


COMMANDS = (status, log, show)
