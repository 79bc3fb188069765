"""Finds a project's lockfile and reads it, for `scan` and for the sources that it names."""

import os
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

from msgspec import Struct, ValidationError

from ledger.ecosystems.python.index import lock_formats
from ledger.ecosystems.python.index.lock_formats import BadLock, Entry
from ledger.model.errors import LedgerError
from ledger.system.text import NotText, decode


class Format(Struct, frozen=True):
    pattern: str
    read: Callable[[str], Iterator[Entry]]
    remedy: str
    # The project file that it is made from. Empty if that may be any.
    made_from: str = ""
    has_every_group: bool = False


_UV = Format("uv.lock", lock_formats.uv_entries, "run `uv lock`", "pyproject.toml", True)
_EXPORT = "write it again, as with `uv export -o pylock.toml` or `pip lock`"
# The first that a folder has is its lock. A pylock.toml is often exported from another.
_FORMATS = (
    _UV,
    Format("poetry.lock", lock_formats.poetry_entries, "run `poetry lock`", "pyproject.toml", True),
    Format("pdm.lock", lock_formats.pdm_entries, "run `pdm lock`", "pyproject.toml"),
    Format("Pipfile.lock", lock_formats.pipenv_entries, "run `pipenv lock`", "Pipfile", True),
    Format("pylock.toml", lock_formats.pylock_entries, _EXPORT),
    Format("pylock.*.toml", lock_formats.pylock_entries, _EXPORT),
)


class LockFile(Struct, frozen=True):
    file: Path
    format: Format
    entries: tuple[Entry, ...]

    def is_project(self, entry: Entry, folder: Path) -> bool:
        path = os.path.normpath(self.file.parent / entry.location)
        return bool(entry.location) and path == str(folder)


def find_locks(folder: Path) -> list[LockFile]:
    """Those of the first format that it has, or else that of its uv workspace. Raises LedgerError.

    There are several only if they are named, as in pylock.dev.toml.
    """
    for format in _FORMATS:
        if files := sorted(folder.glob(format.pattern)):
            return [read_lock_file(file, format) for file in files]
    for below, parent in zip((folder, *folder.parents), folder.parents, strict=False):
        if os.path.exists(below / ".git"):
            break
        if os.path.isfile(parent / _UV.pattern):
            lock = read_lock_file(parent / _UV.pattern, _UV)
            return [lock] if any(lock.is_project(each, folder) for each in lock.entries) else []
    return []


def read_lock_file(file: Path, format: Format) -> LockFile:
    line = 1
    try:
        return LockFile(file, format, _entries(decode(file.read_bytes()), format))
    except OSError as error:
        problem = str(error.strerror)
    except NotText as error:
        problem = f"it {error}"
    except BadLock as error:
        problem, line = str(error), error.line
    except (ValueError, ValidationError, RecursionError) as error:
        # Both tomllib and json give the line only in their words.
        found = re.search(r"line (\d+)", str(error))
        problem, line = f"it is malformed ({error})", int(found[1]) if found else 1
    place = f"{os.path.relpath(file)}:{line}"
    raise LedgerError(f"{place}: this lock cannot be read: {problem}; {format.remedy}")


@lru_cache(maxsize=4)
def _entries(text: str, format: Format) -> tuple[Entry, ...]:
    if conflict := re.search(r"^(<{7}|>{7})", text, re.MULTILINE):
        line = text.count("\n", 0, conflict.start()) + 1
        raise BadLock("it has a merge conflict, so take either side", line)
    return tuple(format.read(text))
