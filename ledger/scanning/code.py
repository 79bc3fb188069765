"""All the uses in the user's code. It is read again only when one of its files has changed."""

from collections.abc import Sequence
from pathlib import Path

from ledger.model.values import sha256
from ledger.scanning.files import python_files, read_sources
from ledger.scanning.remembering import remembered
from ledger.scanning.usage import find_uses
from ledger.scanning.use import FoundUses
from ledger.system.files import MOST_BYTES


def uses_through_imports(paths: Sequence[str]) -> FoundUses:
    """The files are remembered together, as a flag in one may guard a use in another."""
    contents = [(str(file), _content_of(file)) for file in python_files(paths)]
    key = ("uses", str(Path.cwd()), contents)
    return remembered(key, FoundUses, lambda: find_uses(read_sources(paths)))


def merged(found: FoundUses, more: FoundUses) -> FoundUses:
    return FoundUses(
        uses=sorted({*found.uses, *more.uses}, key=lambda use: (use.file, use.line, repr(use))),
        unfollowed=[*found.unfollowed, *more.unfollowed],
        unread=list(dict.fromkeys([*found.unread, *more.unread])),
    )


def _content_of(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            return sha256(stream.read(MOST_BYTES + 1))
    except OSError as error:
        return str(error)
