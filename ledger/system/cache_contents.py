"""What the cache holds, and removing it without pulling it from under a running probe."""

import os
import re
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from ledger.model.reports.folders import Part
from ledger.system.files import READY, lock_of, locked

# LEDGER_CACHE_DIR may name a folder with other things in it, and other programs name files for a
# hash too. So an item of ours has a lock beside it, or is a record in a part that needs no locks.
_LOCKED_ITEM = re.compile(r"(url-)?([0-9a-f]{16}|[0-9a-f]{64})(\.[\w-]+)*")
_RECORD = re.compile(r"[0-9a-f]{16}((\.\w+)?\.json)?")
_CERTIFICATE_BUNDLE = re.compile(r"[0-9a-f]{64}\.pem")
_PARTS_WITHOUT_LOCKS = ("releases", "resolutions", "parsed", "trees", "replies")
_IN_UV_CACHE = re.compile(r"[a-z-]+-v\d+|CACHEDIR\.TAG|\.gitignore|\.lock|\.tmp\w+")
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
    "certificates",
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


def may_clean(installer_folder: Path) -> bool:
    """Not if it is the user's own cache of that installer, or only has the same name."""
    if installer_folder.name != "uv":
        return lock_of(installer_folder).exists()
    # uv keeps its own locks, so only the content can tell.
    users_own = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "uv")
    return (
        installer_folder.is_dir()
        and not installer_folder.is_symlink()
        and installer_folder != users_own.resolve()
        and all(map(_IN_UV_CACHE.fullmatch, os.listdir(installer_folder)))
    )


def _items(folder: Path) -> list[Path]:
    return [item for item in folder.glob("*") if _is_ours(item)]


def _is_ours(item: Path) -> bool:
    if item.is_symlink():
        return False
    if item.parent.name == "certificates":
        return bool(_CERTIFICATE_BUNDLE.fullmatch(item.name))
    if item.parent.name in _PARTS_WITHOUT_LOCKS:
        return bool(_RECORD.fullmatch(item.name))
    return bool(_LOCKED_ITEM.fullmatch(item.name)) and lock_of(item).exists()


def _last_used(item: Path) -> float:
    return max((path.stat().st_mtime for path in (item, item / READY) if path.exists()), default=0)
