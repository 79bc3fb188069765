"""The command that adds to the watch list: `watch`."""

import click

from ledger.cli import shared


@click.command()
@click.argument("names", metavar="ISSUE...", nargs=-1, required=True)
@click.option(
    "--claim",
    metavar="ID",
    shell_complete=shared.complete_ids,
    help="The claim that will pass once they are fixed.",
)
@shared.json_option
def watch(names: tuple[str, ...], claim: str | None, as_json: bool) -> None:
    """Follow issues or pull requests, given by address or as owner/name#N."""
    from ledger.actions.watch import watch
    from ledger.publish.issues import followed_json
    from ledger.publish.terminal.issues import followed_text

    found = watch(shared.root(), names, claim)
    shared.emit(followed_json(found) if as_json else followed_text(found))


COMMANDS = (watch,)
