"""All the uses in the user's code. It is read again only when one of its files has changed."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from ledger.model.errors import Broken
from ledger.model.values import sha256
from ledger.scanning.files import python_files, read_sources
from ledger.scanning.instances import follow_instances
from ledger.scanning.remembering import remembered
from ledger.scanning.usage import find_uses
from ledger.scanning.use import FoundUses
from ledger.system.files import MOST_BYTES


def uses_through_imports(paths: Sequence[str]) -> FoundUses:
    """The files are remembered together, as a flag in one may guard a use in another."""
    contents = [(str(file), _content_of(file)) for file in python_files(paths)]
    key = ("uses", str(Path.cwd()), contents)
    return remembered(key, FoundUses, lambda: find_uses(read_sources(paths)))


def with_instances(
    found: FoundUses, paths: Sequence[str], modules: Collection[str], search_path: Iterable[str]
) -> FoundUses:
    """For all vendors at once, since each pass over the code is slow."""
    try:
        more = follow_instances(python_files(paths), modules, list(search_path))
    except Broken as failure:
        more = FoundUses(unread=[str(failure)])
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
