"""The command for one question: `ask`."""

import sys
from typing import Any

import click

from ledger.cli import ending, shared


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="PACKAGE USE...")
@click.option("--releases", metavar="RANGE", help="Find where the answer turns, as in '>=8'.")
@click.option("--environment", metavar="PATH", help="Ask what is installed; leave PACKAGE out.")
@click.option("--with", "extra", multiple=True, metavar="REQUIREMENT", help="Install this too.")
@click.option("--python", metavar="VERSION", help="As in a claim.")
@click.option("--dependencies-as-of", metavar="DATE", help="A date, or `release`, as in a claim.")
@click.option(
    "--write", type=click.Path(dir_okay=False), metavar="FILE", help="Save the FAILs as claims."
)
@click.option("--all", "passing_too", is_flag=True, help="With --write, those that pass too.")
@shared.json_option
def ask(words: tuple[str, ...], write: str | None, as_json: bool, **given: Any) -> None:
    """Ask whether a release has a name, or takes a call.

    \b
    ledger ask httpx==0.28.1 'httpx.Client(proxies=)'
    ledger ask rich rich.console.Console.pager --releases '>=8'
    ledger ask npm:uuid@9 uuid#v7
    """
    from pathlib import Path

    from ledger.actions.ask import AskOptions, ask

    options = AskOptions(write=Path(write) if write else None, **given)
    if options.passing_too and not write:
        raise click.UsageError("--all says what to save, so it needs --write FILE.")
    package, uses = (None, words) if options.environment else (words[0], words[1:])
    ending.leave_no_children()
    report = ask(Path.cwd(), package, uses, options, shared.progress())
    if as_json:
        from ledger.publish.findings_json import ask_json

        shared.emit(ask_json(report))
    else:
        from ledger.publish.terminal.answers import answers_text

        shared.emit(answers_text(report))
    if report.written:
        from ledger.publish.terminal.folders import written_text

        ending.echo(written_text(report.written), err=as_json)
    sys.exit(report.exit_status)


COMMANDS = (ask,)
