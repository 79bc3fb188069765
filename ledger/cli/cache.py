"""The `cache` command."""

from typing import TYPE_CHECKING

import click

from ledger.cli import shared

if TYPE_CHECKING:
    from datetime import timedelta


@click.group(invoke_without_command=True)
@shared.json_option
@click.pass_context
def cache(context: click.Context, as_json: bool) -> None:
    """Show the cache, or prune it."""
    if not context.invoked_subcommand:
        _show(as_json)


@cache.command()
@click.option(
    "--older-than",
    type=shared.Parsed("parse_duration"),
    default="14d",
    metavar="AGE",
    show_default=True,
    help="Remove what was last used this long ago.",
)
@click.option("--all", "everything", is_flag=True, help="Remove all that is not in use.")
@shared.json_option
def prune(older_than: "timedelta", everything: bool, as_json: bool) -> None:
    """Remove what has not been used lately, and uv's downloads."""
    from ledger.model.files import cache_root
    from ledger.subjects import storage, uv

    removed = storage.prune(cache_root(), older_than * 0 if everything else older_than)
    uv.clean_cache(cache_root())
    _show(as_json, removed)


def _show(as_json: bool, removed: int | None = None) -> None:
    from dataclasses import asdict

    from ledger.model.files import cache_root
    from ledger.publish.terminal import facts
    from ledger.subjects.storage import contents

    parts = contents(cache_root())
    total = sum(part.bytes for part in parts)
    if as_json:
        listed = list(map(asdict, parts))
        shared.emit(
            {"path": str(cache_root()), "bytes": total, "parts": listed, "removed": removed}
        )
        return
    sizes = {
        part.name: f"{part.bytes / 1e6:8,.1f} MB in {part.items}" for part in parts if part.items
    }
    closing = {
        "total": f"{total / 1e6:8,.1f} MB",
        "removed": None if removed is None else str(removed),
    }
    shared.emit("\n".join([str(cache_root()), *facts(sizes | closing)]))


COMMANDS = (cache,)
