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
@shared.json_option
def draft(
    package: str,
    examples: bool,
    extra: tuple[str, ...],
    timeout: int | None,
    write: str | None,
    everything: bool,
    as_json: bool,
    **keys: str | None,
) -> None:
    """Check what a package's docstrings say, without typing a claim."""
    from pathlib import Path

    from ledger.actions.draft import claims_to_keep, draft
    from ledger.claims.keys import read_options
    from ledger.claims.writing import refuse_unwritable, write_claims
    from ledger.model.errors import LedgerError
    from ledger.model.outcome import Outcome
    from ledger.publish.findings_json import draft_json
    from ledger.publish.terminal.drafts import draft_text
    from ledger.publish.terminal.folders import written_text
    from ledger.publish.terminal.layout import inert

    if everything and not write:
        raise click.UsageError("--all says what to save, so it needs --write FILE.")
    if write:
        refuse_unwritable(Path(write))
    shared_keys = {"package": _requirement(package), **read_options({**keys, "with": list(extra)})}
    ending.leave_no_children()
    report = draft(shared_keys, shared.progress(), with_examples=examples, timeout=timeout)
    written = None
    refusal = None
    if write:
        try:
            written = write_claims(Path(write), claims_to_keep(report, passing_too=everything))
        except (LedgerError, OSError) as error:
            refusal = f"ledger: {error}"
    if as_json:
        shared.emit(draft_json(report))
        if written:
            ending.echo(written_text(written), err=True)
    else:
        command = _as_typed(package, extra, {**keys, "timeout": timeout})
        shared.emit(draft_text(report, command=command, written=written))
    # After the report, which is worth having even if it could not be saved.
    if refusal:
        ending.echo(inert(refusal), err=True)
        sys.exit(ending.COULD_NOT_CHECK)
    if report.interrupted:
        sys.exit(ending.INTERRUPTED)
    if report.counts[Outcome.FAIL]:
        sys.exit(ending.FINDING)
    if report.is_incomplete:
        sys.exit(ending.COULD_NOT_CHECK)


def _requirement(text: str) -> str:
    from ledger.ecosystems import ecosystem_of
    from ledger.model.errors import LedgerError
    from ledger.model.setup import is_npm

    if is_npm(text):
        raise LedgerError("`draft` reads Python packages only. Write npm claims by hand.")
    try:
        return ecosystem_of(text).read_package(text)
    except ValueError as remedy:
        raise LedgerError(f'PACKAGE is "{text}": {remedy}') from None


def _as_typed(package: str, extra: Sequence[str], options: Mapping[str, object]) -> str:
    words = ["ledger", "draft", package]
    for requirement in extra:
        words += ["--with", requirement]
    for name, value in options.items():
        if value:
            words += [f"--{name.replace('_', '-')}", str(value)]
    return shlex.join(words)


COMMANDS = (draft,)
