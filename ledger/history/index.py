"""The SQLite index over the journal. It is a cache: whenever in doubt, it is made again."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ledger.history.gaps import Link, partial_rolls
from ledger.history.journal import Damage, Journal, base_of, in_order, stamp_of
from ledger.history.notices import warn
from ledger.history.rolls import Latest, Rolls, fold
from ledger.model.entry import SHORT_ID
from ledger.model.errors import DamagedHistory, LedgerError
from ledger.model.files import cache_root, lock_of, locked, read_cached, write_atomically
from ledger.model.values import Record, compact, digest

SCHEMA = 2
# In a run's blobs, what the name of a sweep's listing starts with.
SWEEP = "sweep "
# The kinds of entry that stand until the next observation.
OBSERVATIONS = ("verdict", "issue")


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

    def query(self, sql: str, *parameters: object) -> Iterator[Any]:
        return self._connection.execute(sql, parameters)

    def copy_to(self, connection: sqlite3.Connection) -> "Index":
        self._connection.backup(connection)
        return Index(self.journal, connection)

    def latest(self) -> dict[str, Latest]:
        return {about: Latest(*row) for about, *row in self.query("select * from latest")}

    def latest_at(self, time: str) -> dict[str, Latest]:
        rows = self.query("select number, record from runs where recorded_at <= ? order by 1", time)
        runs = [(number, json.loads(text)) for number, text in rows]
        partial = {name for (name,) in self.query("select id from runs where partial")}
        return fold(runs, self._lines, {}, partial)

    def missing_runs(self) -> set[str]:
        """Those that a run which is here follows, or builds its roll on."""
        return {name for (name,) in self.query("select run from gaps")}

    def links(self) -> list[Link]:
        rows = self.query("select number, id, recorded_at, parents, partial from runs order by 1")
        return [
            Link(n, name, at, parents.split(), partial) for n, name, at, parents, partial in rows
        ]

    def run_of(self, entry: str) -> str:
        sql = "select runs.id from runs join entries on run = runs.number where entries.id = ?"
        return str(next(self.query(sql, entry))[0])

    def run_heads(self) -> list[str]:
        rows = self.query("select id, parents from runs")
        parents = {name: listed.split() for name, listed in rows}
        return sorted(parents.keys() - {name for names in parents.values() for name in names})

    def synchronise(self) -> None:
        """Reads only the new run files, unless an old one changed or the order of runs did."""
        files = self.journal.run_files()
        known = dict(self.query("select path, stamp from files"))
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
                    self.query(f"delete from {table}")
                self._extend(files, {})

    def _extend(self, files: dict[str, str], known: dict[str, str]) -> bool:
        old = [
            {"id": name, "recorded_at": time, "parents": parents.split(), "checked": {"base": base}}
            for name, time, parents, base in self.query(
                "select id, recorded_at, parents, base from runs order by number"
            )
        ]
        headers = {}
        for path in sorted(files.keys() - known.keys()):
            with _blaming(path):
                headers[path] = self.journal.read_header(path)
        order = list(in_order([*old, *headers.values()]))
        if [run["id"] for run in order[: len(old)]] != [run["id"] for run in old]:
            return False
        bases = {run["id"]: base_of(run) for run in order}
        if not self.missing_runs().isdisjoint(bases):
            return False
        partial = partial_rolls(bases)
        new = list(enumerate(order, 1))[len(old) :]
        numbers = {run["id"]: number for number, run in new}
        for path in sorted(headers, key=lambda path: numbers.get(headers[path]["id"], 0)):
            with _blaming(path):
                file = self.journal.read_run(path)
            self.query("insert into files values (?, ?, ?)", path, files[path], file.run["id"])
            # A second copy of a run adds nothing.
            if number := numbers.pop(file.run["id"], None):
                self._add_run(number, file.run, file.entries, file.run["id"] in partial)
        named = {name for _, run in new for name in (*run["parents"], base_of(run)) if name}
        for name in named - bases.keys():
            self.query("replace into gaps values (?)", name)
        changed = fold(new, self._lines, self.latest(), partial)
        self._connection.executemany(
            f"replace into latest values (?{', ?' * len(Latest._fields)})",
            [(about, *latest) for about, latest in changed.items()],
        )
        return True

    def _add_run(self, number: int, run: Record, entries: Sequence[Record], partial: bool) -> None:
        roll = None if partial else run.get("checked", {}).get("sha256")
        place = number, run["id"], run["recorded_at"], " ".join(run["parents"]), base_of(run)
        values = *place, compact(run), roll, partial
        self.query("insert into runs values (?, ?, ?, ?, ?, ?, ?, ?)", *values)
        for name, blob in run.get("blobs", {}).items():
            if name.startswith(SWEEP):
                self.query(
                    "replace into sweeps values (?, ?, ?)", name.removeprefix(SWEEP), number, blob
                )
        about = [entry.get("claim") or entry.get("ref") for entry in entries]
        pairs = list(zip(entries, about, strict=True))
        self._connection.executemany(
            "insert or ignore into entries values (null, ?, ?, ?, ?, ?)",
            [(number, entry["id"], entry["kind"], name, compact(entry)) for entry, name in pairs],
        )
        self._connection.executemany(
            "replace into heads values (?, ?)", [(entry["id"], name) for entry, name in pairs]
        )
        self._connection.executemany(
            "delete from heads where entry = ?",
            [(name,) for entry in entries for name in entry.get("previous", ())],
        )

    def _lines(self, number: int, run: Record) -> Iterable[tuple[str, Record]]:
        if "checked" not in run:
            # An early part of a long run: its entries count even if the last part never came.
            return self._own_entries(number)
        if next(self.query("select partial from runs where number = ?", number))[0]:
            return self.rolls.known_part(run["checked"], self._has_run).items()
        return self.rolls.expand(run["checked"]).items()

    def _has_run(self, name: str) -> bool:
        return any(self.query("select 1 from runs where id = ?", name))

    def _own_entries(self, run: int) -> Iterator[tuple[str, Record]]:
        rows = self.query("select about, id, kind from entries where run = ? order by number", run)
        return ((about, {"entry": name}) for about, name, kind in rows if kind in OBSERVATIONS)

    def _stored_roll(self, run: str) -> Record:
        for (record,) in self.query("select record from runs where id = ?", run):
            if checked := json.loads(record).get("checked"):
                return dict(checked)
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
