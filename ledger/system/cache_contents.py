"""What the cache holds, and removing it without pulling it from under a running probe."""

import os
import re
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from ledger.model.reports.cache import Part
from ledger.system.files import READY, lock_of, locked

# LEDGER_CACHE_DIR may name a folder with other things in it, so only such names in these go.
_OURS = re.compile(r"(url-)?[0-9a-f]{16}")
PARTS = (
    "environments",
    "projects",
    "downloads",
    "repositories",
    "indexes",
    "releases",
    "resolutions",
    "parsed",
    "trees",
    "replies",
    "workers",
    "explorer",
)


def size_of(paths: Iterable[Path], counted: set[int] | None = None) -> int:
    """Hard links count once."""
    counted = set() if counted is None else counted
    total = 0
    for path in paths:
        for file in _files_in(path):
            with suppress(OSError):
                status = os.lstat(file)
                if status.st_ino not in counted:
                    total += status.st_size
                counted.add(status.st_ino)
    return total


def _files_in(path: Path) -> list[str]:
    if not path.is_dir():
        return [str(path)]
    return [f"{folder}/{name}" for folder, _, names in os.walk(path) for name in names]


def contents(cache: Path, installer_folders: Iterable[str]) -> list[Part]:
    """An installer arranges its folder as it likes, so that counts as one item."""
    counted: set[int] = set()
    listed = {name: _items(cache / name) for name in PARTS}
    listed |= {name: list(cache.glob(name)) for name in installer_folders}
    return [Part(name, len(items), size_of(items, counted)) for name, items in listed.items()]


def prune(cache: Path, unused_for: timedelta) -> int:
    """Removes what has not been used for that long, and says how many items that was."""
    limit = time.time() - unused_for.total_seconds()
    items = [item for name in PARTS for item in _items(cache / name)]
    return sum(remove(item) for item in items if _last_used(item) <= limit)


def remove(item: Path) -> bool:
    """False if it is in use."""
    try:
        with locked(lock_of(item), wait=False):
            if item.is_dir():
                (item / READY).unlink(missing_ok=True)
                shutil.rmtree(item)
            else:
                item.unlink(missing_ok=True)
    except BlockingIOError:
        return False
    return True


def _items(folder: Path) -> list[Path]:
    return [item for item in folder.glob("*") if _OURS.match(item.name)]


def _last_used(item: Path) -> float:
    return max((path.stat().st_mtime for path in (item, item / READY) if path.exists()), default=0)
