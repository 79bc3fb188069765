"""What can be asked of the SQLite index over the journal. No SQL stands outside this folder."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from typing import Any

import msgspec

from ledger.history.store.journal import Journal
from ledger.history.store.rolls import Rolls, latest_after
from ledger.history.store.runs import Link, Roll, Run, StoredRoll
from ledger.model.entry import SHORT_ID, Entry, decode_entry
from ledger.model.errors import DamagedHistory
from ledger.model.standing import Latest
from ledger.model.values import compact

# The kinds of entry that stand until the next observation.
OBSERVATIONS = ("verdict", "issue")
_LISTED = "(select value from json_each(?))"
_decode_run = msgspec.json.Decoder(Run).decode


class Index:
    def __init__(self, journal: Journal, connection: sqlite3.Connection) -> None:
        self.journal, self.connection = journal, connection
        self.rolls = Rolls(self._stored_roll)

    def query(self, sql: str, *parameters: object) -> Iterator[Any]:
        return self.connection.execute(sql, parameters)

    @contextmanager
    def private_copy(self) -> Iterator["Index"]:
        # SQLite keeps a database with no name in a temporary file.
        with closing(sqlite3.connect("")) as connection:
            self.connection.backup(connection)
            yield Index(self.journal, connection)

    def latest(self) -> dict[str, Latest]:
        return {row[0]: Latest(*row[1:]) for row in self.query("select * from latest")}

    def latest_at(self, time: str) -> dict[str, Latest]:
        rows = self.query("select number, record from runs where recorded_at <= ? order by 1", time)
        runs = [(number, _decode_run(text)) for number, text in rows]
        partial = {name for (name,) in self.query("select id from runs where partial")}
        return latest_after(runs, self.roll_of, {}, partial)

    def runs(self) -> Iterator[Run]:
        return (_decode_run(text) for (text,) in self.query("select record from runs"))

    def last_run_at(self) -> str | None:
        return self._first("select recorded_at from runs order by 1 desc limit 1")

    def first_run_with_roll(self, sha256: str) -> str | None:
        return self._first("select id from runs where roll = ? order by number limit 1", sha256)

    def next_run_with_a_roll(self, number: int) -> str | None:
        """That run or a later one: of a long run's parts only the last has a roll."""
        sql = "select id from runs where roll is not null and number >= ? order by number limit 1"
        return self._first(sql, number)

    def last_listing(self, names: Collection[str]) -> str | None:
        sql = f"select listing from sweeps where about in {_LISTED} order by run desc, 1 desc"
        return self._first(sql, compact(list(names)))

    def entries(self, names: Collection[str] | None) -> Iterator[Entry]:
        if names is None:
            return self._entries("true")
        return self._entries(f"about in {_LISTED}", compact(list(names)))

    def entries_about_nothing(self) -> Iterator[Entry]:
        return self._entries("about is null")

    def entries_of_kinds(self, kinds: Collection[str]) -> Iterator[Entry]:
        return self._entries(f"kind in {_LISTED}", compact(list(kinds)))

    def entries_with_ids(self, ids: Collection[str]) -> Iterator[Entry]:
        return self._entries(f"id in {_LISTED}", compact(list(ids)))

    def entries_with_prefix(self, prefix: str) -> Iterator[Entry]:
        return self._entries("id between ? and ?", prefix, prefix + "g")

    def entry(self, entry_id: str) -> Entry | None:
        return next(self._entries("id = ?", entry_id), None)

    def entry_text(self, entry_id: str) -> str:
        return str(self._first("select record from entries where id = ?", entry_id))

    def heads(self, names: Collection[str]) -> list[str]:
        sql = "select entry from heads where about = ?"
        return sorted(entry for name in names for (entry,) in self.query(sql, name))

    def names(self) -> list[str]:
        return self._names("true")

    def continued_names(self) -> list[tuple[str, str]]:
        """Each name whose first entry follows one about another name, with that other name."""
        sql = """select first.about, earlier.about
            from entries first, json_each(first.record, '$.previous') previous
            join entries earlier on earlier.id = previous.value
            where first.number in (select min(number) from entries group by about)
            and earlier.about != first.about"""
        return list(self.query(sql))

    def private_names(self) -> list[str]:
        return self._names("json_extract(record, '$.private')")

    def missing_runs(self) -> set[str]:
        """Those that a run which is here follows, or builds its roll on."""
        return {name for (name,) in self.query("select run from gaps")}

    def links(self) -> list[Link]:
        rows = self.query("select number, id, recorded_at, parents, partial from runs order by 1")
        return [
            Link(number, name, time, parents.split(), partial)
            for number, name, time, parents, partial in rows
        ]

    def run_of(self, entry: str) -> str:
        sql = "select runs.id from runs join entries on run = runs.number where entries.id = ?"
        return str(next(self.query(sql, entry))[0])

    def run_heads(self) -> list[str]:
        runs = self.links()
        return sorted({run.id for run in runs} - {name for run in runs for name in run.parents})

    def roll_of(self, number: int, run: Run) -> Roll:
        if not run.roll:
            # An early part of a long run: its entries count even if the last part never came.
            sql = "select about, id, kind from entries where run = ? order by number"
            rows = self.query(sql, number)
            return {about: {"entry": name} for about, name, kind in rows if kind in OBSERVATIONS}
        if next(self.query("select partial from runs where number = ?", number))[0]:
            return self.rolls.known_part(run.roll, self._has_run)
        return self.rolls.expand(run.roll)

    def _has_run(self, name: str) -> bool:
        return any(self.query("select 1 from runs where id = ?", name))

    def _stored_roll(self, run: str) -> StoredRoll:
        text = self._first("select record from runs where id = ?", run)
        if text and (roll := _decode_run(text).roll):
            return roll
        raise DamagedHistory(f"run {run[:SHORT_ID]} has no roll; a later one builds on it")

    def _names(self, where: str) -> list[str]:
        sql = f"select distinct about from entries where about is not null and {where} order by 1"
        return [name for (name,) in self.query(sql)]

    def _entries(self, where: str, *parameters: object) -> Iterator[Entry]:
        sql = f"select kind, record from entries where {where} order by number"
        return (decode_entry(kind, text) for kind, text in self.query(sql, *parameters))

    def _first(self, sql: str, *parameters: object) -> str | None:
        return next((value for (value,) in self.query(sql, *parameters)), None)
