"""Builds the index, and keeps it up to date. It is a cache: whenever in doubt, it is made again."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

import msgspec
from msgspec.structs import astuple

from ledger.history.store.index import Index
from ledger.history.store.journal import Damage, Journal, RunFile, stamp_of
from ledger.history.store.rolls import latest_after
from ledger.history.store.runs import Place, Run, in_order, partial_rolls
from ledger.model.errors import DamagedHistory, LedgerError
from ledger.model.standing import Latest
from ledger.model.values import compact, digest
from ledger.system.files import cache_root, lock_of, locked, read_cached, write_atomically

SCHEMA = 2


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
                synchronise(index)
                yield index
        except sqlite3.DatabaseError as error:
            path.unlink(missing_ok=True)
            remedy = "The history is unharmed. Check for a full disk, then run the command again."
            raise LedgerError(f"the index in the cache failed: {error}. {remedy}") from error
        if read_cached(voucher) != stamp_of(path):
            write_atomically(voucher, compact(stamp_of(path)))


def _create_tables(connection: sqlite3.Connection) -> None:
    # Importing sqlite-utils takes longer than a whole `status`, so only this step does.
    from sqlite_utils import Database

    database = Database(connection, execute_plugins=False)
    database.create_table("files", {"path": str, "stamp": str, "run": str}, pk="path")
    runs = {"number": int, "id": str, "recorded_at": str, "parents": str, "base": str}
    # `roll` is the hash of a roll that can be expanded; one that cannot is `partial`.
    runs |= {"record": str, "roll": str, "partial": int}
    database.create_table("runs", runs, pk="number").create_index(["id"], unique=True)
    entries = {"number": int, "run": int, "id": str, "kind": str, "about": str, "record": str}
    database.create_table("entries", entries, pk="number").create_index(["id"], unique=True)
    database.create_table("heads", {"entry": str, "about": str}, pk="entry")
    database.create_table("sweeps", {"about": str, "run": int, "listing": str}, pk="about")
    database.create_table("gaps", {"run": str}, pk="run")
    latest = {
        name: int if name.endswith("_run") else str for name in ("about", *Latest.__struct_fields__)
    }
    database.create_table("latest", latest, pk="about")
    for table, column in (
        ("entries", "about"),
        ("entries", "kind"),
        ("entries", "run"),
        ("heads", "about"),
    ):
        database.table(table).create_index([column])


def synchronise(index: Index) -> None:
    """Reads only the new run files, unless an old one changed or the order of runs did."""
    files = index.journal.run_files()
    known = dict(index.query("select path, stamp from files"))
    if files == known:
        return
    if gone := sorted(known.keys() - files.keys()):
        # Nothing in the journal shows that its newest run was removed, but the index saw it.
        warn(
            f"{len(gone)} run file(s) seen here before are gone, such as {gone[-1]}. "
            "Unless you switched branches, run `ledger audit`."
        )
    with index.connection:
        if known.items() <= files.items() and _extend(index, files, known):
            return
        for table in ("files", "runs", "entries", "heads", "sweeps", "gaps", "latest"):
            index.query(f"delete from {table}")
        _extend(index, files, {})


def _extend(index: Index, files: dict[str, str], known: dict[str, str]) -> bool:
    """False, with nothing added, if the new runs do not all come after the known ones."""
    rows = index.query("select id, recorded_at, parents, base from runs order by number")
    old = [Place(name, time, parents.split(), base) for name, time, parents, base in rows]
    headers = {}
    for path in sorted(files.keys() - known.keys()):
        with _blaming(path):
            headers[path] = index.journal.read_header(path)
    order = list(in_order([*old, *(run.place for run in headers.values())]))
    bases = {run.id: run.base for run in order}
    if order[: len(old)] != old or not index.missing_runs().isdisjoint(bases):
        return False
    partial = partial_rolls(bases)
    numbers = {run.id: number for number, run in enumerate(order, 1) if number > len(old)}
    new = []
    for path in sorted(headers, key=lambda path: numbers.get(headers[path].id, 0)):
        run = headers[path]
        with _blaming(path):
            file = index.journal.read_run(path)
        index.query("insert into files values (?, ?, ?)", path, files[path], run.id)
        # A second copy of a run adds nothing.
        if number := numbers.pop(run.id, None):
            _add_run(index, number, run, run.id in partial)
            _add_entries(index, number, file)
            new.append((number, run))
    for name in {name for _, run in new for name in run.place.needed_runs} - bases.keys():
        index.query("replace into gaps values (?)", name)
    changed = latest_after(new, index.roll_of, index.latest(), partial)
    index.connection.executemany(
        f"replace into latest values (?{', ?' * len(Latest.__struct_fields__)})",
        [(about, *astuple(latest)) for about, latest in changed.items()],
    )
    return True


def _add_run(index: Index, number: int, run: Run, partial: bool) -> None:
    roll = run.roll.sha256 if run.roll and not partial else None
    place = run.id, run.recorded_at, " ".join(run.parents), run.place.base
    values = number, *place, msgspec.json.encode(run).decode(), roll, partial
    index.query("insert into runs values (?, ?, ?, ?, ?, ?, ?, ?)", *values)
    for name, listing in run.listings.items():
        index.query("replace into sweeps values (?, ?, ?)", name, number, listing)


def _add_entries(index: Index, number: int, file: RunFile) -> None:
    stored = zip(file.entries, file.texts, strict=True)
    index.connection.executemany(
        "insert or ignore into entries values (null, ?, ?, ?, ?, ?)",
        [(number, entry.id, entry.kind, entry.about, text) for entry, text in stored],
    )
    index.connection.executemany(
        "replace into heads values (?, ?)", [(entry.id, entry.about) for entry in file.entries]
    )
    index.connection.executemany(
        "delete from heads where entry = ?",
        [(name,) for entry in file.entries for name in entry.previous],
    )


@contextmanager
def _blaming(path: str) -> Iterator[None]:
    try:
        yield
    except Damage as damage:
        raise DamagedHistory(f"{path}: {damage}") from None


@cache
def warn(message: str) -> None:
    """Of what stops nothing. Once, though a command opens the history many times."""
    import logging

    logging.getLogger("ledger").warning("ledger: %s", message)
