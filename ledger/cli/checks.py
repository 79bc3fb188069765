"""Commands that validate and run claims: `check`, `verify` and `sweep`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from ledger.cli import ending, shared

if TYPE_CHECKING:
    from pathlib import Path

    from ledger.claims.workspace import Selection
    from ledger.model.reports.checks import Verification


def _shard(context: click.Context, option: click.Parameter, text: str) -> tuple[int, int]:
    number, _, total = text.partition("/")
    if not (number.isdecimal() and total.isdecimal() and 1 <= int(number) <= int(total)):
        raise click.BadParameter("write such as 2/4; shards count from 1.")
    return int(number), int(total)


@click.command()
@click.option("--schema", is_flag=True, help="Print the JSON Schema of a claim file instead.")
@shared.json_option
def check(schema: bool, as_json: bool) -> None:
    """Validate the claims, and run nothing."""
    from ledger.model.errors import InvalidFiles
    from ledger.model.values import count

    if schema:
        from ledger.claims.keys import json_schema

        shared.emit(json_schema())
        return
    workspace = shared.workspace()
    if mistakes := workspace.obstacles():
        raise InvalidFiles(mistakes)
    document = {"claims": [{"id": name} for name in workspace.by_id], "mistakes": []}
    shared.emit(document if as_json else f"{count(len(workspace.claims), 'claim')}, no mistakes.")


@click.command()
@shared.selection_options
@click.option("--stale", is_flag=True, help="Only what is stale, edited, erroring or never run.")
@shared.jobs_option
@click.option("--offline", is_flag=True, help="Use only what is in the cache.")
@click.option("--refresh", is_flag=True, help="Resolve dependencies again.")
@click.option(
    "--shard", default="1/1", callback=_shard, metavar="I/N", help="Only the Ith of N parts."
)
@click.option("--no-record", is_flag=True, help="Leave the history as it is.")
@click.option("--strict", is_flag=True, help="Exit with 2 if anything is skipped.")
@shared.junit_option
@click.option("--all", "everything", is_flag=True, help="List every claim, however many.")
@shared.json_option
def verify(
    selection: "Selection",
    no_record: bool,
    junit: str | None,
    everything: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Run the probes and record what changed. An ID may be a glob."""
    from ledger.actions.verify import VerifyOptions, verify
    from ledger.publish.json_reports import verify_json
    from ledger.publish.terminal.verification import verify_text

    workspace = shared.workspace()
    ending.leave_no_children()
    asked = VerifyOptions(selection, record=not no_record, **options)
    report = verify(workspace, asked, shared.progress())
    shared.emit(verify_json(report) if as_json else verify_text(report, everything=everything))
    if junit or shared.under_github_actions():
        _write_for_ci(report, workspace.root, junit, as_json)
    sys.exit(report.exit_status)


def _write_for_ci(report: "Verification", root: "Path", junit: str | None, as_json: bool) -> None:
    from ledger.publish import verify_ci

    shared.emit_for_ci("ledger", verify_ci.cases(report), junit, as_json, str(root))
    shared.add_to_summary(verify_ci.job_summary(report))


@click.command()
@shared.selection_options
@click.option("--releases", default="", metavar="SPECIFIER", help="Only these, such as '>=3,<4'.")
@click.option("--commits", is_flag=True, help="Each commit that changed the git: file instead.")
@click.option("--pre", is_flag=True, help="Pre-releases too.")
@click.option("--yanked", is_flag=True, help="Yanked releases too.")
@click.option("--refresh", is_flag=True, help="Run again what the history already has.")
@shared.jobs_option
@shared.json_option
def sweep(selection: "Selection", as_json: bool, **options: Any) -> None:
    """Check claims on every release, and show the ranges."""
    from ledger.actions.sweep import sweep
    from ledger.publish.json_reports import sweeps_json
    from ledger.publish.terminal.verification import sweeps_text

    ending.leave_no_children()
    report = sweep(shared.workspace(), selection, shared.progress(), **options)
    shared.emit(sweeps_json(report) if as_json else sweeps_text(report))
    sys.exit(report.exit_status)


COMMANDS = (check, verify, sweep)
