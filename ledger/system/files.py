"""Finding and locking files, and writing so that nobody sees half a file."""

import fcntl
import hashlib
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from ledger.model.errors import LedgerError, Unavailable
from ledger.model.values import Json

T = TypeVar("T")

# Marks a folder in the cache as whole. It is written last and removed first.
READY = "ledger-ready"
# Of a file that a person writes: a claim file or a script.
MOST_BYTES = 8 * 1024 * 1024


def write_atomically(path: Path, data: str | bytes, *, durable: bool = False) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}-{threading.get_ident()}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(data.encode() if isinstance(data, str) else data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def require_writable(path: Path) -> None:
    """Raises LedgerError unless the file can be changed, or made along with its folders."""
    nearest = next(place for place in (path, *path.absolute().parents) if os.path.exists(place))
    if nearest != path and not nearest.is_dir():
        raise LedgerError(f"cannot write {path}, since {nearest} is not a folder.")
    if path.is_dir() or not os.access(nearest, os.W_OK):
        raise LedgerError(f"cannot write {path}. Name a file in a folder that you may change.")


def read_record(path: Path, record_type: type[T]) -> T | None:
    """A cache file's record, or None: a cache may be missing or damaged at any time."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=record_type)
    except (OSError, ValueError):
        return None


def read_cached(path: Path) -> Json:
    return read_record(path, object)


def write_record(path: Path, record: object) -> None:
    write_atomically(path, msgspec.json.encode(record))


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_under(paths: Iterable[str], passes_over: Callable[[Path], bool]) -> Iterator[Path]:
    """The files that are named, and those in the named folders, in a stable order."""
    for path in map(Path, paths):
        if path.is_file():
            yield path
        for folder, inner, names in os.walk(path):
            inner[:] = sorted(name for name in inner if not passes_over(Path(folder, name)))
            yield from filter(Path.is_file, (Path(folder, name) for name in sorted(names)))


def cache_root() -> Path:
    if named := os.environ.get("LEDGER_CACHE_DIR"):
        return Path(named).expanduser().resolve()
    from platformdirs import user_cache_path

    return user_cache_path("vendor-ledger").resolve()


def lock_of(path: Path) -> Path:
    """The lock that guards a file or folder in the cache."""
    return path.parent / ".locks" / path.name.partition(".")[0]


@contextmanager
def locked(path: Path, *, shared: bool = False, wait: bool = True) -> Iterator[None]:
    """Holds a lock that the kernel frees if we are killed. BlockingIOError when not waiting."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        fcntl.flock(file, mode if wait else mode | fcntl.LOCK_NB)
        yield


@contextmanager
def kept_from_pruning(folder: Path) -> Iterator[None]:
    """For as long as a probe runs: half an environment would make names look absent."""
    with locked(lock_of(folder), shared=True):
        if not (folder / READY).exists():
            raise Unavailable("the cache was pruned during this run; run it again")
        yield


def discard(folder: Path) -> None:
    """Removes a folder of the cache so that, if interrupted, what is left is not taken as whole."""
    import shutil

    (folder / READY).unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
