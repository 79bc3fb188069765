"""Commands that test the history."""

import sys

import click

from ledger.cli import exit_codes, shared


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
    sys.exit(exit_codes.of_replay(report))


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
    sys.exit(exit_codes.of_audit(report))


COMMANDS = (replay, audit)
