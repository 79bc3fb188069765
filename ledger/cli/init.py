"""The `init` command."""

import click

from ledger.cli import shared


@click.command()
@click.argument("folder", required=False, type=click.Path(file_okay=False), metavar="[DIR]")
@click.option(
    "--github", is_flag=True, help="Add a workflow that verifies daily and publishes the site."
)
@shared.json_option
def init(folder: str | None, github: bool, as_json: bool) -> None:
    """Start a workspace. No file is overwritten."""
    from pathlib import Path

    from ledger.actions.init import init
    from ledger.publish.json_reports import init_json
    from ledger.publish.terminal.folders import init_text

    report = init(Path(shared.named_folder() or ".", folder or "."), github)
    shared.emit(init_json(report) if as_json else init_text(report))


COMMANDS = (init,)
