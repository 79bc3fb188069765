"""The SQLite index over the journal. It is a cache: whenever in doubt, it is made again."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import msgspec

from ledger.history.store.gaps import Link, partial_rolls
from ledger.history.store.journal import Damage, Journal, RunFile, stamp_of
from ledger.history.store.notices import warn
from ledger.history.store.rolls import Rolls, latest_after
from ledger.history.store.runs import Place, Roll, Run, StoredRoll, in_order
from ledger.model.entry import SHORT_ID, Entry, decode_entry
from ledger.model.errors import DamagedHistory, LedgerError
from ledger.model.standing import Latest
from ledger.model.values import compact, digest
from ledger.system.files import cache_root, lock_of, locked, read_cached, write_atomically

SCHEMA = 2
# The kinds of entry that stand until the next observation.
OBSERVATIONS = ("verdict", "issue")
_LISTED = "(select value from json_each(?))"
_decode_run = msgspec.json.Decoder(Run).decode


def _create_tables(connection: sqlite3.Connection) -> None:
    # Importing sqlite-utils takes longer than a whole `status`, so only this step does.
    from sqlite_utils import Database

    database = Database(connection, execute_plugins=False)
    text = dict.fromkeys
    runs = {"number": int, **text(("id", "recorded_at", "parents", "base", "record"), str)}
    # `roll` is the hash of a roll that can be expanded; one that cannot is `partial`.
    runs |= {"roll": str, "partial": int}
    entries = {"number": int, "run": int, **text(("id", "kind", "about", "record"), str)}
    latest = {name: int if name.endswith("_run") else str for name in ("about", *Latest._fields)}
    database.create_table("files", text(("path", "stamp", "run"), str), pk="path")
    database.create_table("runs", runs, pk="number").create_index(["id"], unique=True)
    database.create_table("entries", entries, pk="number").create_index(["id"], unique=True)
    database.create_table("heads", text(("entry", "about"), str), pk="entry")
    database.create_table("sweeps", {"about": str, "run": int, "listing": str}, pk="about")
    database.create_table("gaps", {"run": str}, pk="run")
    database.create_table("latest", latest, pk="about")
    for table, column in (
        ("entries", "about"),
        ("entries", "kind"),
        ("entries", "run"),
        ("heads", "about"),
    ):
        database.table(table).create_index([column])


class Index:
    def __init__(self, journal: Journal, connection: sqlite3.Connection) -> None:
        self.journal, self._connection = journal, connection
        self.rolls = Rolls(self._stored_roll)

    def _query(self, sql: str, *parameters: object) -> Iterator[Any]:
        return self._connection.execute(sql, parameters)

    @contextmanager
    def private_copy(self) -> Iterator["Index"]:
        # SQLite keeps a database with no name in a temporary file.
        with closing(sqlite3.connect("")) as connection:
            self._connection.backup(connection)
            yield Index(self.journal, connection)

    def latest(self) -> dict[str, Latest]:
        return {about: Latest(*row) for about, *row in self._query("select * from latest")}

    def latest_at(self, time: str) -> dict[str, Latest]:
        rows = self._query(
            "select number, record from runs where recorded_at <= ? order by 1", time
        )
        runs = [(number, _decode_run(text)) for number, text in rows]
        partial = {name for (name,) in self._query("select id from runs where partial")}
        return latest_after(runs, self._roll_of, {}, partial)

    def runs(self) -> Iterator[Run]:
        return (_decode_run(text) for (text,) in self._query("select record from runs"))

    def last_run_at(self) -> str | None:
        time: str | None = next(self._query("select max(recorded_at) from runs"))[0]
        return time

    def first_run_with_roll(self, sha256: str) -> str | None:
        return self._first("select id from runs where roll = ? order by number limit 1", sha256)

    def next_run_with_a_roll(self, number: int) -> str | None:
        """That run or a later one: of a long run's parts only the last has a roll."""
        sql = "select id from runs where roll is not null and number >= ? order by number limit 1"
        return self._first(sql, number)

    def last_listing(self, names: Collection[str]) -> str | None:
        sql = f"select listing from sweeps where about in {_LISTED} order by run desc, 1 desc"
        return self._first(sql, compact(list(names)))

    def entries(self) -> Iterator[Entry]:
        return self._entries("true")

    def entries_about(self, names: Collection[str]) -> Iterator[Entry]:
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
        for kind, text in self._query("select kind, record from entries where id = ?", entry_id):
            return decode_entry(kind, text)
        return None

    def entry_text(self, entry_id: str) -> str:
        return str(self._first("select record from entries where id = ?", entry_id))

    def heads(self, names: Collection[str]) -> list[str]:
        sql = "select entry from heads where about = ?"
        return sorted(entry for name in names for (entry,) in self._query(sql, name))

    def names(self) -> list[str]:
        return self._names("true")

    def private_names(self) -> list[str]:
        return self._names("json_extract(record, '$.private')")

    def _names(self, where: str) -> list[str]:
        sql = f"select distinct about from entries where about is not null and {where} order by 1"
        return [name for (name,) in self._query(sql)]

    def _entries(self, where: str, *parameters: object) -> Iterator[Entry]:
        sql = f"select kind, record from entries where {where} order by number"
        return (decode_entry(kind, text) for kind, text in self._query(sql, *parameters))

    def _first(self, sql: str, *parameters: object) -> str | None:
        for (value,) in self._query(sql, *parameters):
            return str(value)
        return None

    def missing_runs(self) -> set[str]:
        """Those that a run which is here follows, or builds its roll on."""
        return {name for (name,) in self._query("select run from gaps")}

    def links(self) -> list[Link]:
        rows = self._query("select number, id, recorded_at, parents, partial from runs order by 1")
        return [
            Link(n, name, at, parents.split(), partial) for n, name, at, parents, partial in rows
        ]

    def run_of(self, entry: str) -> str:
        sql = "select runs.id from runs join entries on run = runs.number where entries.id = ?"
        return str(next(self._query(sql, entry))[0])

    def run_heads(self) -> list[str]:
        rows = self._query("select id, parents from runs")
        parents = {name: listed.split() for name, listed in rows}
        return sorted(parents.keys() - {name for names in parents.values() for name in names})

    def synchronise(self) -> None:
        """Reads only the new run files, unless an old one changed or the order of runs did."""
        files = self.journal.run_files()
        known = dict(self._query("select path, stamp from files"))
        if files == known:
            return
        if gone := sorted(known.keys() - files.keys()):
            # Nothing in the journal shows that its newest run was removed, but the index saw it.
            warn(
                f"{len(gone)} run file(s) seen here before are gone, such as {gone[-1]}. "
                "Unless you switched branches, run `ledger audit`."
            )
        with self._connection:
            if not (known.items() <= files.items() and self._extend(files, known)):
                for table in ("files", "runs", "entries", "heads", "sweeps", "gaps", "latest"):
                    self._query(f"delete from {table}")
                self._extend(files, {})

    def _extend(self, files: dict[str, str], known: dict[str, str]) -> bool:
        """False, with nothing added, if the new runs do not all come after the known ones."""
        rows = self._query("select id, recorded_at, parents, base from runs order by number")
        old = [Place(name, time, parents.split(), base) for name, time, parents, base in rows]
        headers = {}
        for path in sorted(files.keys() - known.keys()):
            with _blaming(path):
                headers[path] = self.journal.read_header(path)
        order = list(in_order([*old, *(run.place for run in headers.values())]))
        bases = {run.id: run.base for run in order}
        if order[: len(old)] != old or not self.missing_runs().isdisjoint(bases):
            return False
        partial = partial_rolls(bases)
        numbers = {run.id: number for number, run in enumerate(order, 1) if number > len(old)}
        new = []
        for path in sorted(headers, key=lambda path: numbers.get(headers[path].id, 0)):
            run = headers[path]
            with _blaming(path):
                file = self.journal.read_run(path)
            self._query("insert into files values (?, ?, ?)", path, files[path], run.id)
            # A second copy of a run adds nothing.
            if number := numbers.pop(run.id, None):
                self._add_run(number, run, run.id in partial)
                self._add_entries(number, file)
                new.append((number, run))
        for name in {name for _, run in new for name in run.place.needed_runs} - bases.keys():
            self._query("replace into gaps values (?)", name)
        changed = latest_after(new, self._roll_of, self.latest(), partial)
        self._connection.executemany(
            f"replace into latest values (?{', ?' * len(Latest._fields)})",
            [(about, *latest) for about, latest in changed.items()],
        )
        return True

    def _add_run(self, number: int, run: Run, partial: bool) -> None:
        roll = run.roll.sha256 if run.roll and not partial else None
        place = run.id, run.recorded_at, " ".join(run.parents), run.place.base
        values = number, *place, msgspec.json.encode(run).decode(), roll, partial
        self._query("insert into runs values (?, ?, ?, ?, ?, ?, ?, ?)", *values)
        for name, listing in run.listings.items():
            self._query("replace into sweeps values (?, ?, ?)", name, number, listing)

    def _add_entries(self, number: int, file: RunFile) -> None:
        stored = zip(file.entries, file.texts, strict=True)
        self._connection.executemany(
            "insert or ignore into entries values (null, ?, ?, ?, ?, ?)",
            [(number, entry.id, entry.kind, entry.about, text) for entry, text in stored],
        )
        self._connection.executemany(
            "replace into heads values (?, ?)", [(entry.id, entry.about) for entry in file.entries]
        )
        self._connection.executemany(
            "delete from heads where entry = ?",
            [(name,) for entry in file.entries for name in entry.previous],
        )

    def _roll_of(self, number: int, run: Run) -> Roll:
        if not run.roll:
            # An early part of a long run: its entries count even if the last part never came.
            sql = "select about, id, kind from entries where run = ? order by number"
            rows = self._query(sql, number)
            return {about: {"entry": name} for about, name, kind in rows if kind in OBSERVATIONS}
        if next(self._query("select partial from runs where number = ?", number))[0]:
            return self.rolls.known_part(run.roll, self._has_run)
        return self.rolls.expand(run.roll)

    def _has_run(self, name: str) -> bool:
        return any(self._query("select 1 from runs where id = ?", name))

    def _stored_roll(self, run: str) -> StoredRoll:
        text = self._first("select record from runs where id = ?", run)
        if text and (roll := _decode_run(text).roll):
            return roll
        raise DamagedHistory(f"run {run[:SHORT_ID]} has no roll; a later one builds on it")


@contextmanager
def _blaming(path: str) -> Iterator[None]:
    try:
        yield
    except Damage as damage:
        raise DamagedHistory(f"{path}: {damage}") from None


@contextmanager
def open_index(root: Path) -> Iterator[Index]:
    """Up to date, and ours alone until the block ends. So writers take turns, too."""
    path = cache_root() / "indexes" / f"{digest(str(root), SCHEMA)}.db"
    voucher = path.with_suffix(".stamp")
    with locked(lock_of(path)):
        # The stamp is taken when we let go. Any other write, or a crash of ours, breaks it.
        sound = path.exists() and read_cached(voucher) == stamp_of(path)
        if not sound:
            path.unlink(missing_ok=True)
        try:
            with closing(sqlite3.connect(path)) as connection:
                connection.execute("pragma journal_mode = memory")
                if not sound:
                    _create_tables(connection)
                index = Index(Journal(root), connection)
                index.synchronise()
                yield index
        except sqlite3.DatabaseError as error:
            path.unlink(missing_ok=True)
            remedy = "The history is unharmed. Check for a full disk, then run the command again."
            raise LedgerError(f"the index in the cache failed: {error}. {remedy}") from error
        if read_cached(voucher) != stamp_of(path):
            write_atomically(voucher, compact(stamp_of(path)))
