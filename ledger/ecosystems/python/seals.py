"""Whether a cached environment still holds what was installed. A damaged one refutes claims."""

import base64
import csv
import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from ledger.model.values import sha256
from ledger.system.files import READY, read_record, write_record

USED, COMPILED = "ledger-used", "ledger-compiled"

Files = dict[str, os.DirEntry[str]]


class _Seal(Struct, frozen=True):
    # Of the files' names, sizes and times.
    stamp: str
    contents: str


def seal(folder: Path) -> None:
    installed, _ = _files(folder)
    write_record(folder / READY, _Seal(_stamp(installed), _contents(installed)))


def seal_bytecode(folder: Path) -> None:
    _, bytecode = _files(folder)
    write_record(folder / COMPILED, _stamp(bytecode))


def is_intact(folder: Path) -> bool:
    """Reads the files only when their names, sizes or times have changed, as in a copied cache."""
    if not (sealed := read_record(folder / READY, _Seal)):
        return False
    try:
        installed, bytecode = _files(folder)
        if (stamp := _stamp(installed)) != sealed.stamp:
            if _contents(installed) != sealed.contents:
                return False
            write_record(folder / READY, _Seal(stamp, sealed.contents))
        if (folder / COMPILED).exists() and read_record(folder / COMPILED, str) != _stamp(bytecode):
            for entry in bytecode.values():
                Path(entry).unlink(missing_ok=True)
            (folder / COMPILED).unlink(missing_ok=True)
    except OSError:
        return False
    return (folder / "bin" / "python").exists()


def matches_its_wheels(folder: Path, packages: int) -> bool:
    """uv links files from its cache unread, so damage there comes back with each install."""
    records = list(folder.glob("lib/python*/site-packages/*.dist-info/RECORD"))
    # Several wheels may bring one file, and any of them may have been the last.
    hashes: dict[Path, set[str]] = defaultdict(set)
    for record in records:
        rows = list(csv.reader(record.read_text("utf-8", "replace").splitlines()))
        listed = {row[0]: row[1] for row in rows if len(row) > 1}
        if f"{record.parent.name}/METADATA" not in listed:
            return False
        for name, expected in listed.items():
            if expected.startswith("sha256=") and not name.endswith(".pyc"):
                hashes[record.parent.parent / name].add(expected[7:].rstrip("="))
    with suppress(OSError):
        return len(records) >= packages and all(_hash(f) in hashes[f] for f in hashes)
    return False


def _files(folder: Path) -> tuple[Files, Files]:
    """What was installed, and the bytecode that is made later."""
    installed: Files = {}
    bytecode: Files = {}
    start = len(str(folder)) + 1
    for entry in _walk(str(folder)):
        name = entry.path[start:]
        if "/__pycache__/" in name:
            bytecode[name] = entry
        elif "/" in name or name == "pyvenv.cfg":
            installed[name] = entry
    return installed, bytecode


def _walk(folder: str) -> Iterator[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                yield from _walk(entry.path)
            elif not entry.is_symlink():
                yield entry


def _stamp(files: Files) -> str:
    stats = ((name, files[name].stat()) for name in sorted(files))
    return sha256(repr([(name, s.st_size, s.st_mtime_ns, s.st_mode) for name, s in stats]))


def _contents(files: Files) -> str:
    return sha256(
        repr([(n, _hash(Path(files[n])), files[n].stat().st_mode & 0o100) for n in sorted(files)])
    )


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").digest()
    return base64.urlsafe_b64encode(digest).decode().rstrip("=")
