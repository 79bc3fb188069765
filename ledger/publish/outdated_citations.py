"""Finds, in the user's own files, the ids of entries that were retracted or superseded."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from ledger.claims.workspace import Workspace
from ledger.history.reading import History
from ledger.history.standing import standings
from ledger.model.errors import LedgerError
from ledger.model.reports.corrections import OutdatedCitation
from ledger.system.files import files_under

_ID = re.compile(r"(?<![0-9A-Za-z])[0-9a-f]{7,64}(?![0-9A-Za-z])")
_LARGEST_SEARCHED = 16 * 1024 * 1024


def find_outdated(
    paths: Sequence[str], workspace: Workspace, history: History
) -> Iterator[OutdatedCitation]:
    """Each line that has such an id, whole or shortened."""
    claims = [standing.claim for standing in standings(workspace.claims, history)]
    by_name = {name: claim for claim in claims for name in claim.names}

    @cache
    def outdated(prefix: str) -> tuple[str, str | None, str] | None:
        """The entry's whole id, its claim, and what became of it."""
        with suppress(LedgerError):
            if not (entry := history.find(prefix)) or not entry.verdict:
                return None
            if history.corrections.retraction_of(entry):
                return entry.id, entry.about, "retracted"
            if history.successor(entry, by_name.get(entry.about or "")):
                return entry.id, entry.about, "superseded"
        return None

    for file in _text_files(paths, workspace.root):
        # Ids are ASCII, so they are found whatever the encoding of the words around them.
        for number, raw in enumerate(file.read_bytes().replace(b"\0", b"").splitlines(), 1):
            prefixes = _ID.findall(raw.decode("ascii", "replace"))
            for cited in dict.fromkeys(map(outdated, prefixes)):
                if cited:
                    yield OutdatedCitation(str(file), number, *cited)


def _text_files(paths: Sequence[str], root: Path) -> Iterator[Path]:
    """The history and the site name old entries on purpose."""
    own = {root / "history", root / "site" / "public"}

    def passes_over(folder: Path) -> bool:
        return folder.name in (".git", ".venv", "node_modules") or folder.resolve() in own

    return (f for f in files_under(paths, passes_over) if f.stat().st_size <= _LARGEST_SEARCHED)
