"""Commands that correct the history, and that test it."""

import sys

import click

from ledger.cli import shared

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
    from ledger.actions.correct import retract

    if not entries and not scripts:
        raise click.UsageError("Name entries, or a script with --probe.")
    shared.report(retract(shared.workspace(), entries, scripts, reason), as_json)


@click.command()
@click.argument("name", metavar="ID", shell_complete=shared.complete_ids)
@reason_option
@shared.json_option
def retire(name: str, reason: str, as_json: bool) -> None:
    """End a claim, and keep its history."""
    from ledger.actions.correct import retire

    shared.report(retire(shared.workspace(), name, reason), as_json)


@click.command()
@click.argument("entries", nargs=-1, required=True, metavar="ENTRY-or-ID...")
@reason_option
@shared.json_option
def redact(entries: tuple[str, ...], reason: str, as_json: bool) -> None:
    """Remove an entry's stored output, such as a leaked secret.

    For the id of a claim, or an issue, remove the reasons of its skips and errors.
    """
    from ledger.actions.correct import redact

    shared.report(redact(shared.workspace(), entries, reason), as_json)


@click.command()
@click.argument("entries", nargs=-1, required=True, metavar="ENTRY...")
@click.option("--review", metavar="NOTE", help="Record the replay as your independent review.")
@shared.json_option
def replay(entries: tuple[str, ...], review: str | None, as_json: bool) -> None:
    """Run an entry again, from its recorded pins and probe."""
    from ledger.actions.replay import replay

    done = replay(shared.workspace(), entries, review, shared.progress())
    shared.report(done, as_json)
    sys.exit(done.exit_status())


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
    from ledger.actions.audit import accept, audit
    from ledger.publish.corrections import audit_json, audit_text

    if citations != bool(paths):
        raise click.UsageError("Give --citations together with the files or folders to search.")
    if accept_gaps != (reason is not None):
        raise click.UsageError("Give --accept-gaps together with --reason.")
    found = audit(shared.root()) if reason is None else accept(shared.workspace(), reason)
    if citations and not found.problems:
        from ledger.actions.cite import outdated_citations

        found.citations = list(outdated_citations(shared.workspace(), paths))
    shared.emit(audit_json(found) if as_json else audit_text(found))
    sys.exit(1 if found.problems or found.citations else 0)


COMMANDS = (retract, retire, redact, replay, audit)
