"""Whether a folder in the cache still holds the files that were put there."""

import base64
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from ledger.model.values import sha256
from ledger.system.files import READY, read_record, write_record

Files = dict[str, os.DirEntry[str]]


class _Seal(Struct, frozen=True):
    # Of the files' names, sizes and times.
    stamp: str
    contents: str


def seal(folder: Path, files: Files) -> None:
    write_record(folder / READY, _Seal(stamp_of(files), _contents(files)))


def is_sealed(folder: Path, files: Files) -> bool:
    """Reads the files only when their names, sizes or times have changed, as in a copied cache."""
    if not (sealed := read_record(folder / READY, _Seal)):
        return False
    if (stamp := stamp_of(files)) != sealed.stamp:
        if _contents(files) != sealed.contents:
            return False
        write_record(folder / READY, _Seal(stamp, sealed.contents))
    return True


def walk(folder: str) -> Iterator[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                yield from walk(entry.path)
            elif not entry.is_symlink():
                yield entry


def stamp_of(files: Files) -> str:
    stats = ((name, files[name].stat()) for name in sorted(files))
    return sha256(repr([(name, s.st_size, s.st_mtime_ns, s.st_mode) for name, s in stats]))


def _contents(files: Files) -> str:
    return sha256(
        repr([(n, hash_of(Path(files[n])), files[n].stat().st_mode & 0o100) for n in sorted(files)])
    )


def hash_of(path: Path) -> str:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").digest()
    return base64.urlsafe_b64encode(digest).decode().rstrip("=")
