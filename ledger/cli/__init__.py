"""Parsing and printing. Commands import their action late, so that `--help` is quick."""

import click

from ledger import __version__
from ledger.cli import ask, checks, corrections, draft, folders, history, mcp, scan, watch
from ledger.cli.shared import Commands


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("-C", "folder", metavar="DIR", help="The workspace; by default found from here up.")
@click.option("--debug", is_flag=True, help="Show a traceback with an error.")
@click.version_option(__version__, prog_name="ledger")
def main(folder: str | None, debug: bool) -> None:
    """Check what vendors claim against the real thing, and keep every change of verdict."""


for group in (ask, draft, scan, checks, history, watch, corrections, folders, mcp):
    for command in group.COMMANDS:
        main.add_command(command)
