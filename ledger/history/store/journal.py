"""The files under `history/`: one JSON Lines file per run, and blobs named by their hash."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from ledger.history.store.runs import Run
from ledger.model.entry import SHORT_ID, Entry, decode_entry
from ledger.model.errors import DamagedHistory, LedgerError
from ledger.model.values import Json, Record, compact, sha256, well_formed
from ledger.system.files import write_atomically

FORMAT = 1
FOREIGN_RECORD = "it has a record that the tool did not write"
_HASH = re.compile("[0-9a-f]{64}")
_canonical = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), sort_keys=True).encode


class Damage(Exception):
    """What is wrong with one file."""


class Missing(Damage):
    """The file is not there, which git does in ordinary use."""


def identify(record: Record) -> str:
    """Records hold no floats and only ASCII keys, for which this is RFC 8785's canonical form.

    The rfc8785 package gives the same ids, but more slowly, and refuses a lone surrogate.
    """
    return sha256(_canonical({key: value for key, value in record.items() if key != "id"}))


def sealed(record: Record) -> Record:
    return {"id": identify(record), **record}


def seal_of(entries: Sequence[Record]) -> Record:
    return {"count": len(entries), "sha256": sha256("".join(entry["id"] for entry in entries))}


class RunFile(msgspec.Struct, frozen=True):
    run: Run
    entries: list[Entry]
    # The JSON of each entry, with any keys that this version does not know.
    texts: list[str]


class Journal:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = root / "history"

    def run_files(self) -> dict[str, str]:
        """Each run file's path in the workspace, with a stamp that changes when the file does."""
        found = {}
        for folder, _, names in os.walk(self.folder / "runs"):
            relative = Path(folder).relative_to(self.root).as_posix()
            for name in names:
                if name.endswith(".jsonl") and not name.startswith("."):
                    found[f"{relative}/{name}"] = stamp_of(f"{folder}/{name}")
        return found

    def read_header(self, path: str) -> Run:
        with (self.root / path).open("rb") as file:
            return _header(file.readline(), path)

    def read_run(self, path: str) -> RunFile:
        with (self.root / path).open("rb") as file:
            return parse_run(file, path)

    def write_run(self, run: Run, entries: Sequence[Record], blobs: Mapping[str, str]) -> None:
        # Blobs go first: a run must never name one that is not there.
        for name, text in blobs.items():
            if not (path := self.blob_path(name)).exists():
                write_atomically(path, text + "\n", durable=True)
        time = re.sub(r"[-:]|\.\d+", "", run.recorded_at)
        header = sealed(msgspec.to_builtins(run))
        path = self.folder / f"runs/{run.recorded_at[:7]}/{time}-{header['id'][:SHORT_ID]}.jsonl"
        lines = "".join(f"{stored_text(line)}\n" for line in (header, *entries))
        write_atomically(path, lines, durable=True)

    def blob_file(self, name: str) -> str:
        """Its path in the workspace."""
        if not _HASH.fullmatch(name):
            raise DamagedHistory(f"{name!r} is not the name of a blob")
        return f"history/blobs/{name[:2]}/{name}.json"

    def blob_path(self, name: str) -> Path:
        return self.root / self.blob_file(name)

    def read_blob(self, name: str) -> Json:
        try:
            # An audit reads every blob, and pathlib would take longer than the reading.
            with open(f"{self.root}/{self.blob_file(name)}", "rb", buffering=0) as file:
                data = file.readall().strip()
        except FileNotFoundError:
            raise Missing("it is missing") from None
        if sha256(data) != name:
            raise Damage("its content does not match its name")
        return json.loads(data)


def parse_run(lines: Iterator[bytes], path: str) -> RunFile:
    """Raises Damage unless every line matches its id and the run's seal."""
    run = _header(next(lines, b""), path)
    stored = [_checked_line(line, n) for n, line in enumerate(lines, 2) if line.strip()]
    if len(stored) != run.seal.count:
        raise Damage(f"it has {len(stored)} entries, and was written with {run.seal.count}")
    if seal_of(stored)["sha256"] != run.seal.sha256:
        raise Damage("its entries are not the ones that it was written with")
    texts = [compact(line) for line in stored]
    try:
        entries = [decode_entry(s["kind"], text) for s, text in zip(stored, texts, strict=True)]
    except (DamagedHistory, TypeError):
        raise Damage(FOREIGN_RECORD) from None
    return RunFile(run, entries, texts)


def stored_text(value: Json) -> str:
    return well_formed(compact(value))


def stamp_of(path: str | Path) -> str:
    status = os.stat(path)
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"


def _header(line: bytes, path: str) -> Run:
    stated = re.search(rb'"format": ?(\d+)', line)
    if stated and int(stated[1]) > FORMAT:
        newer = f"{path} has format {int(stated[1])}, and this version reads up to {FORMAT}"
        raise LedgerError(f"{newer}. Upgrade vendor-ledger.")
    stored = _checked_line(line, 1)
    if stored["kind"] != "run":
        raise Damage("its first line is not a run's record")
    ending = f"-{stored['id'][:SHORT_ID]}.jsonl"
    if not path.endswith(ending) and re.search(r"Z-\w{12}\.jsonl", path):
        raise Damage("it was rewritten: its run's id is not the one in its name")
    try:
        return msgspec.convert(stored, Run)
    except msgspec.ValidationError:
        raise Damage(FOREIGN_RECORD) from None


def _checked_line(line: bytes, number: int) -> Record:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        raise Damage(f"line {number} is cut off or is not JSON") from None
    if not isinstance(record, dict) or not {"id", "kind", "recorded_at"} <= record.keys():
        raise Damage(f"line {number} is not a record")
    if identify(record) != record["id"]:
        raise Damage(
            f"line {number} was edited: it does not match its id {str(record['id'])[:SHORT_ID]}"
        )
    return record
