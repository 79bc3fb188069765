"""What git remembers of the files that left history/."""

import json
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ledger.history.store.journal import Damage, RunFile, parse_run
from ledger.model.entry import SHORT_ID
from ledger.model.values import Json

if TYPE_CHECKING:
    from ledger.sources.git.repositories import Repository


@dataclass(frozen=True)
class Copy:
    """A run that is not in the work tree, as it was found elsewhere."""

    path: str
    file: RunFile
    fate: str


class GitArchive:
    def __init__(self, root: Path, repository: "Repository") -> None:
        self._root, self._repository = root, repository
        self._added = repository.additions("history")

    @cached_property
    def _added_anywhere(self) -> dict[str, str]:
        return self._repository.additions("history", anywhere=True) | self._added

    def commit_of(self, path: str) -> str | None:
        return self._added.get(path) or self._added_anywhere.get(path)

    def dropped(self) -> list[Copy]:
        """The runs that ought to be here, whether or not any other names them."""
        runs = (path for path in sorted(self._added) if path.endswith(".jsonl"))
        copies = (self._copy(path) for path in runs if not (self._root / path).exists())
        return [copy for copy in copies if copy]

    def run(self, name: str) -> Copy | None:
        for path in self._added_anywhere:
            if path.endswith(f"-{name[:SHORT_ID]}.jsonl") and (copy := self._copy(path)):
                return copy
        return None

    def blob(self, path: str) -> Json:
        if commit := self.commit_of(path):
            with suppress(ValueError):
                return json.loads(self._repository.text(commit, path))
        return None

    def _copy(self, path: str) -> Copy | None:
        commit = str(self.commit_of(path))
        lines = self._repository.text(commit, path).encode(errors="replace").split(b"\n")
        try:
            file = parse_run(iter(lines), path)
        except Damage:
            # A file that was never a sound run is no loss.
            return None
        if path not in self._added:
            how = "that commit is not on this branch"
        elif removal := self._repository.removal(path):
            how = f"commit {removal[:8]} dropped it"
        else:
            how = "it is not in the work tree"
        return Copy(path, file, f"it was added in {commit[:8]}, and {how}")
