"""Commands that read the history: `status`, `log`, `show`, `issues` and `cite`."""

from typing import TYPE_CHECKING

import click

from ledger.cli import shared

if TYPE_CHECKING:
    from ledger.claims.workspace import Selection

_TIME = shared.Parsed("parse_time")


@click.command()
@shared.selection_options
@click.option("--as-of", type=_TIME, metavar="TIME", help="What held then, corrections applied.")
@click.option("--known-at", type=_TIME, metavar="TIME", help="What the ledger said then.")
@shared.json_option
def status(selection: "Selection", as_of: str | None, known_at: str | None, as_json: bool) -> None:
    """Show the standing verdicts and their flags."""
    from ledger.actions.history import status
    from ledger.publish.json_reports import status_json
    from ledger.publish.terminal.entries import status_text

    if as_of and known_at:
        raise click.UsageError("Give --as-of or --known-at, not both.")
    found = status(shared.workspace(), selection, as_of or known_at, hindsight=not known_at)
    shared.emit(status_json(found) if as_json else status_text(found))


@click.command()
@click.argument("name", required=False, metavar="[ID]", shell_complete=shared.complete_ids)
@shared.json_option
def log(name: str | None, as_json: bool) -> None:
    """List the history, oldest first."""
    from ledger.actions.history import log
    from ledger.publish.json_reports import log_json
    from ledger.publish.terminal.entries import log_text

    report = log(shared.workspace(), name)
    shared.emit(log_json(report) if as_json else log_text(report))


@click.command()
@click.argument("name", metavar="ID-or-ENTRY", shell_complete=shared.complete_ids)
@shared.json_option
def show(name: str, as_json: bool) -> None:
    """Show the evidence of one claim or entry."""
    from ledger.actions.history import show
    from ledger.publish.json_reports import show_json
    from ledger.publish.terminal.entries import show_text

    report = show(shared.workspace(), name)
    shared.emit(show_json(report) if as_json else show_text(report))


@click.command()
@click.option("--vendor", "vendors", multiple=True, help="Only this vendor's.")
@click.option(
    "--stage",
    "stages",
    multiple=True,
    type=click.Choice(["reported", "proposed", "merged", "released", "verified"]),
    help="Only those at this stage.",
)
@click.option(
    "--triage",
    "triages",
    multiple=True,
    type=click.Choice(["tracking", "deferred", "not-applicable"]),
    help="Only those triaged so.",
)
@shared.json_option
def issues(
    vendors: tuple[str, ...], stages: tuple[str, ...], triages: tuple[str, ...], as_json: bool
) -> None:
    """List the watched issues, alerts first. It needs no network."""
    from ledger.actions.history import watched
    from ledger.publish.issues import issues_json
    from ledger.publish.terminal.issues import issues_text

    found = watched(shared.workspace(), vendors, stages, triages)
    shared.emit(issues_json(found) if as_json else issues_text(found))


@click.command()
@click.argument(
    "names", metavar="ID-or-ENTRY...", nargs=-1, required=True, shell_complete=shared.complete_ids
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["markdown", "text", "json"]),
    default="markdown",
    help="Markdown by default.",
)
@click.option(
    "--post", "target", metavar="OWNER/NAME#N", help="Preview it as a comment on that issue."
)
@click.option("--yes", is_flag=True, help="Send the comment.")
@click.option("--no-run", is_flag=True, help="Cite only what is recorded, and run nothing.")
@shared.json_option
def cite(
    names: tuple[str, ...], form: str, target: str | None, yes: bool, no_run: bool, as_json: bool
) -> None:
    """Write a report for a vendor, after verifying it and finding its range if need be."""
    from ledger.actions.cite import cite
    from ledger.model import issues
    from ledger.publish.citation import cite_json, cite_text

    if yes and not target:
        raise click.UsageError("--yes goes with --post.")
    try:
        ref = issues.resolve(target) if target else None
    except ValueError:
        raise click.BadParameter("write owner/name#123.", param_hint="--post") from None
    if ref:
        issues.refuse_elsewhere(ref)
    report = cite(
        shared.workspace(), names, shared.progress(), target=ref, send=yes, run=not no_run
    )
    shared.emit(cite_json(report) if as_json or form == "json" else cite_text(report, form))
    if ref and not yes:
        click.echo(f"Nothing was sent. Add --yes to post this on {ref}.", err=True)


COMMANDS = (status, log, show, issues, cite)
