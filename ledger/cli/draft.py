"""The command that needs no claims: `draft`."""

import shlex
import sys
from collections.abc import Mapping, Sequence

import click

from ledger.cli import ending, shared


@click.command()
@click.argument("package")
@click.option("--examples", is_flag=True, help="Run the examples too, and list those to review.")
@click.option("--with", "extra", multiple=True, metavar="REQUIREMENT", help="Install this too.")
@click.option("--python", metavar="VERSION", help="As in a claim.")
@click.option("--dependencies-as-of", metavar="DATE", help="A date, or `release`, as in a claim.")
@click.option(
    "--timeout",
    type=click.IntRange(1, 3600),
    metavar="SECONDS",
    help="How long one module may take to import.",
)
@click.option(
    "--write", type=click.Path(dir_okay=False), metavar="FILE", help="Save the FAILs as claims."
)
@click.option("--all", "everything", is_flag=True, help="With --write, those that pass too.")
@shared.known_option
@shared.junit_option
@shared.format_option
@shared.json_option
def draft(
    package: str,
    examples: bool,
    extra: tuple[str, ...],
    timeout: int | None,
    write: str | None,
    everything: bool,
    known: str | None,
    junit: str | None,
    form: str,
    as_json: bool,
    **keys: str | None,
) -> None:
    """Check a package's README, docs and docstrings against its code.

    PACKAGE is a requirement, such as rich==14.2.0, or a project's path, such as `.`.
    """
    from pathlib import Path

    from ledger.actions.draft import draft
    from ledger.publish import draft_ci
    from ledger.publish.findings_json import draft_json
    from ledger.publish.report_markdown import draft_markdown
    from ledger.publish.terminal.drafts import draft_text
    from ledger.publish.terminal.folders import written_text
    from ledger.publish.terminal.layout import inert

    if everything and not write:
        raise click.UsageError("--all says what to save, so it needs --write FILE.")
    if as_json and form != "text":
        raise click.UsageError("give either --json or --format.")
    ending.leave_no_children()
    report = draft(
        Path.cwd(),
        package,
        shared.progress(),
        extra=extra,
        timeout=timeout,
        examples=examples,
        write=Path(write) if write else None,
        passing_too=everything,
        known=Path(known) if known else None,
        **keys,
    )
    is_for_a_program = as_json or form != "text"
    if is_for_a_program:
        shared.emit(draft_json(report) if as_json else draft_markdown(report))
        if report.written:
            ending.echo(written_text(report.written), err=True)
    else:
        command = _as_typed(package, extra, {**keys, "timeout": timeout})
        shared.emit(draft_text(report, command=command, written=report.written))
    if report.not_saved:
        ending.echo(inert(f"ledger: {report.not_saved}"), err=True)
    if shared.under_github_actions():
        shared.add_to_summary(draft_markdown(report))
    if junit or shared.under_github_actions():
        cases = draft_ci.cases(report)
        shared.emit_for_ci("ledger draft", cases, junit, is_for_a_program, report.folder)
    sys.exit(report.exit_status)


def _as_typed(package: str, extra: Sequence[str], options: Mapping[str, object]) -> str:
    words = ["ledger", "draft", package]
    for requirement in extra:
        words += ["--with", requirement]
    for name, value in options.items():
        if value:
            words += [f"--{name.replace('_', '-')}", str(value)]
    return shlex.join(words)


COMMANDS = (draft,)
