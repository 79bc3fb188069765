"""Commands that correct or test the history: `retract`, `retire`, `redact`, `replay`, `audit`."""

import sys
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
    from ledger.actions.retract import retire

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


@click.command()
@click.argument("entries", nargs=-1, required=True, metavar="ENTRY...")
@click.option("--review", metavar="NOTE", help="Record the replay as your independent review.")
@shared.json_option
def replay(entries: tuple[str, ...], review: str | None, as_json: bool) -> None:
    """Run an entry again, from its recorded pins and probe."""
    from ledger.actions.replay import replay
    from ledger.publish.json_reports import replay_json
    from ledger.publish.terminal.corrections import replay_text

    report = replay(shared.workspace(), entries, review, shared.progress())
    shared.emit(replay_json(report) if as_json else replay_text(report))
    sys.exit(max(done.exit_status for done in report))


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True), metavar="[PATH]...")
@click.option("--citations", is_flag=True, help="Also find outdated citations in the PATHs.")
@click.option("--accept-gaps", is_flag=True, help="Record that what is missing is gone for good.")
@click.option("--reason", help="Why, with --accept-gaps; it is kept in the history.")
@shared.json_option
def audit(
    paths: tuple[str, ...], citations: bool, accept_gaps: bool, reason: str | None, as_json: bool
) -> None:
    """Check that the history is whole."""
    from ledger.actions.audit import audit
    from ledger.publish.json_reports import audit_json
    from ledger.publish.terminal.corrections import audit_text

    if citations != bool(paths):
        raise click.UsageError("Give --citations together with the files or folders to search.")
    if accept_gaps != (reason is not None):
        raise click.UsageError("Give --accept-gaps together with --reason.")
    report = audit(shared.root(), paths, accept_because=reason)
    shared.emit(audit_json(report) if as_json else audit_text(report))
    sys.exit(report.exit_status)


COMMANDS = (retract, retire, redact, replay, audit)
