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
from ledger.history.journal import FORMAT, blob_text, seal_of, sealed
from ledger.history.reading import History
from ledger.history.rolls import Roll, difference, fingerprint
from ledger.model.entry import Entry, KnownEntry, decode_entry
from ledger.model.errors import LedgerError
from ledger.model.git_variables import outside_any_hook
from ledger.model.times import now
from ledger.model.values import Json, Record, compact, fold, sha256, well_formed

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
        self._signature = {"recorded_at": now(), "actor": actor(history.index.journal.root)}
        self.entries: list[Record] = []
        self.added: list[Entry] = []
        self._blobs: dict[str, str] = {}
        self._heads: dict[tuple[str, ...], list[str]] = {}

    def blob(self, value: Json) -> str:
        text = blob_text(value)
        name = sha256(text)
        # Seeing the same output again must not bring back what was redacted.
        if name not in self.history.corrections.redacted:
            self._blobs[name] = text
        return name

    def add(self, kind: str, fields: Record, names: Collection[str]) -> Entry:
        """`names` are those of the claim or issue whose latest entries this one follows."""
        key = tuple(names)
        previous = self._heads.get(key) or self.history.heads(names)
        record = sealed({"kind": kind, **fields, **self._signature, "previous": previous})
        self._heads[key] = [record["id"]] if names else []
        self.entries.append(record)
        self.added.append(decode_entry(kind, well_formed(compact(record))))
        return self.added[-1]

    def append(self, entry: E, names: Collection[str]) -> E:
        """`names` are those of the claim or issue whose latest entries this one follows."""
        return msgspec.convert(self.add(entry.kind, msgspec.to_builtins(entry), names), type(entry))

    def write(self, roll: Roll | None = None, blobs: Mapping[str, str] | None = None) -> None:
        index = self.history.index
        run = {
            "kind": "run",
            "format": FORMAT,
            "command": self._command,
            "tool": __version__,
            **self._signature,
            "parents": index.run_heads(),
            "entries": seal_of(self.entries),
            **({"blobs": blobs} if blobs else {}),
            **({"checked": self._shortest(roll)} if roll else {}),
        }
        try:
            index.journal.write_run(sealed(run), self.entries, self._blobs)
        except OSError as error:
            remedy = "What was recorded before is whole. Mend that, then run the command again."
            raise LedgerError(f"cannot write to history/: {error.strerror}. {remedy}") from error
        index.synchronise()

    def _shortest(self, roll: Roll) -> Record:
        """The roll, as its difference from the earlier run that is most like it."""
        index, name = self.history.index, fingerprint(roll)
        index.rolls.remember(name, roll)
        for (same,) in index.query(
            "select id from runs where roll = ? order by number limit 1", name
        ):
            return {"sha256": name, **difference(roll, same, roll)}
        latest = self.history.latest
        overlaps = Counter(latest[about].attempted_run for about in roll if about in latest)
        forms = [difference(roll, None, {})]
        # Of a long run's parts only the last has a roll, hence the `>=`.
        sql = "select id from runs where roll is not null and number >= ? order by number limit 1"
        for number, _ in overlaps.most_common(_BASES_TRIED):
            for (base,) in index.query(sql, number):
                forms.append(difference(roll, base, index.rolls.of_run(base)))
        return {
            "sha256": name,
            **min(forms, key=lambda form: len(form["set"]) + len(form["drop"]) / 4),
        }


class Parts:
    """Paces the files of a long run, so that an interruption keeps what was finished."""

    EVERY_SECONDS = 10

    def __init__(self) -> None:
        self._last = time.monotonic()

    def is_due(self) -> bool:
        if due := time.monotonic() - self._last > self.EVERY_SECONDS:
            self._last = time.monotonic()
        return due
