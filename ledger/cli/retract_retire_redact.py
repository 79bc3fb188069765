"""Commands that correct the history."""

from typing import TYPE_CHECKING

import click

from ledger.cli import shared

if TYPE_CHECKING:
    from ledger.model.reports.corrections import Correction

reason_option = click.option("--reason", required=True, help="Why; it is kept in the history.")


@click.command()
@click.argument("entries", nargs=-1, metavar="[ENTRY]...")
@click.option(
    "--probe", "scripts", multiple=True, metavar="FILE", help="All that rests on this script."
)
@reason_option
@shared.json_option
def retract(entries: tuple[str, ...], scripts: tuple[str, ...], reason: str, as_json: bool) -> None:
    """Record that entries were never true."""
    from ledger.actions.retract import retract

    if not entries and not scripts:
        raise click.UsageError("Name entries, or a script with --probe.")
    _emit_correction(retract(shared.workspace(), entries, scripts, reason), as_json)


@click.command()
@click.argument("name", metavar="ID", shell_complete=shared.complete_ids)
@reason_option
@shared.json_option
def retire(name: str, reason: str, as_json: bool) -> None:
    """End a claim, and keep its history."""
    from ledger.actions.retire import retire

    _emit_correction(retire(shared.workspace(), name, reason), as_json)


@click.command()
@click.argument("entries", nargs=-1, required=True, metavar="ENTRY-or-ID...")
@reason_option
@shared.json_option
def redact(entries: tuple[str, ...], reason: str, as_json: bool) -> None:
    """Remove an entry's stored output, such as a leaked secret.

    For the id of a claim, or an issue, remove the reasons of its skips and errors.
    """
    from ledger.actions.redact import redact

    _emit_correction(redact(shared.workspace(), entries, reason), as_json)


def _emit_correction(report: "Correction", as_json: bool) -> None:
    from ledger.publish.json_reports import correction_json
    from ledger.publish.terminal.corrections import correction_text

    shared.emit(correction_json(report) if as_json else correction_text(report))


COMMANDS = (retract, retire, redact)
