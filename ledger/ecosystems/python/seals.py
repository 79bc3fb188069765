"""Whether a cached environment still holds what was installed. A damaged one refutes claims."""

import csv
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from ledger.system import seals
from ledger.system.files import read_record, write_record
from ledger.system.seals import Files, hash_of, stamp_of, walk

USED, COMPILED = "ledger-used", "ledger-compiled"


def seal(folder: Path) -> None:
    installed, _ = _files(folder)
    seals.seal(folder, installed)


def seal_bytecode(folder: Path) -> None:
    _, bytecode = _files(folder)
    write_record(folder / COMPILED, stamp_of(bytecode))


def is_intact(folder: Path) -> bool:
    try:
        installed, bytecode = _files(folder)
        if not seals.is_sealed(folder, installed):
            return False
        if (folder / COMPILED).exists() and read_record(folder / COMPILED, str) != stamp_of(
            bytecode
        ):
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
        return len(records) >= packages and all(hash_of(f) in hashes[f] for f in hashes)
    return False


def _files(folder: Path) -> tuple[Files, Files]:
    """What was installed, and the bytecode that is made later."""
    installed: Files = {}
    bytecode: Files = {}
    start = len(str(folder)) + 1
    for entry in walk(str(folder)):
        name = entry.path[start:]
        if "/__pycache__/" in name:
            bytecode[name] = entry
        elif "/" in name or name == "pyvenv.cfg":
            installed[name] = entry
    return installed, bytecode
