"""Adds one run file to the history."""

import os
import subprocess
import time
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec

from ledger import __version__
from ledger.history.reading import History
from ledger.history.store.indexing import synchronise
from ledger.history.store.journal import FORMAT, seal_of, sealed, stored_text
from ledger.history.store.rolls import difference, fingerprint
from ledger.history.store.runs import Roll, Run, Seal, StoredRoll
from ledger.model.entry import Entry, KnownEntry
from ledger.model.errors import LedgerError
from ledger.model.times import now
from ledger.model.values import Json, Record, fold, sha256
from ledger.system.git import outside_any_hook

E = TypeVar("E", bound=KnownEntry)
_BASES_TRIED = 3


def actor(root: Path) -> str:
    named = os.environ.get("LEDGER_ACTOR") or os.environ.get("GITHUB_ACTOR")
    return fold(named or _git_user(root) or os.environ.get("USER") or "unknown")


@cache
def _git_user(root: Path) -> str | None:
    with suppress(OSError):
        argv = ["git", "config", "user.name"]
        asked = subprocess.run(argv, cwd=root, env=outside_any_hook(), capture_output=True)
        return asked.stdout.decode(errors="replace").strip()
    return None


class Draft:
    """A run that is not written yet. Its `history` is out of date once it is."""

    def __init__(self, history: History, command: str) -> None:
        self.history, self._command = history, command
        self._recorded_at, self._actor = now(), actor(history.index.journal.root)
        self.entries: list[Entry] = []
        self._lines: list[Record] = []
        self._blobs: dict[str, str] = {}
        self._heads: dict[tuple[str, ...], list[str]] = {}

    def blob(self, value: Json) -> str:
        text = stored_text(value)
        name = sha256(text)
        # Seeing the same output again must not bring back what was redacted.
        if name not in self.history.corrections.redacted:
            self._blobs[name] = text
        return name

    def append(self, entry: E, names: Collection[str]) -> E:
        """`names` are those of the claim or issue whose latest entries this one follows."""
        key = tuple(names)
        previous = self._heads.get(key) or self.history.heads(names)
        signature = {"recorded_at": self._recorded_at, "actor": self._actor, "previous": previous}
        line = sealed(msgspec.to_builtins(entry, enc_hook=str) | signature)
        signed = msgspec.convert(line, type(entry))
        self._heads[key] = [signed.id] if names else []
        self._lines.append(line)
        self.entries.append(signed)
        return signed

    def write(self, roll: Roll | None = None, blobs: Mapping[str, str] | None = None) -> None:
        index = self.history.index
        run = Run(
            format=FORMAT,
            command=self._command,
            tool=__version__,
            recorded_at=self._recorded_at,
            actor=self._actor,
            parents=index.run_heads(),
            seal=Seal(**seal_of(self._lines)),
            blobs=dict(blobs or {}),
            roll=self._shortest(roll) if roll else None,
        )
        try:
            index.journal.write_run(run, self._lines, self._blobs)
        except OSError as error:
            remedy = "What was recorded before is whole. Mend that, then run the command again."
            raise LedgerError(f"cannot write to history/: {error.strerror}. {remedy}") from error
        synchronise(index)

    def _shortest(self, roll: Roll) -> StoredRoll:
        """The roll, as its difference from the earlier run that is most like it."""
        index, name = self.history.index, fingerprint(roll)
        index.rolls.remember(name, roll)
        if same := index.first_run_with_roll(name):
            return StoredRoll(name, same, {}, [])
        latest = self.history.latest
        overlaps = Counter(latest[about].attempted_run for about in roll if about in latest)
        forms = [difference(name, roll, None, {})]
        for number, _ in overlaps.most_common(_BASES_TRIED):
            if base := index.next_run_with_a_roll(number):
                forms.append(difference(name, roll, base, index.rolls.of_run(base)))
        return min(forms, key=lambda form: len(form.lines) + len(form.drop) / 4)


class Parts:
    """Paces the files of a long run, so that an interruption keeps what was finished."""

    EVERY_SECONDS = 10

    def __init__(self) -> None:
        self._last = time.monotonic()

    def is_due(self) -> bool:
        if due := time.monotonic() - self._last > self.EVERY_SECONDS:
            self._last = time.monotonic()
        return due
