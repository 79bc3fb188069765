"""The output folder: replaced whole, and only if we made it."""

import ctypes
import os
import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from ledger.model.errors import LedgerError
from ledger.model.values import digest
from ledger.system.files import cache_root, lock_of, locked

# It lists each file that the build made, so that what others add (CNAME, .git) is kept.
MARKER = ".ledger-site"
_DRAFT = ".ledger-draft"


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """Yields an empty folder, which takes the place of `out` if all goes well."""
    with locked(lock_of(cache_root() / "explorer" / digest(str(out)))):
        if out.exists() and not (out / MARKER).is_file() and (out.is_file() or any(out.iterdir())):
            remedy = "Name a new or empty folder with --out."
            raise LedgerError(f"{out} was not made by `site build`, so it is left alone. {remedy}")
        draft = out.with_name(f".{out.name}{_DRAFT}")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        try:
            yield draft
            made = sorted([*_files_in(draft), MARKER])
            (draft / MARKER).write_bytes(os.fsencode("\n".join(made) + "\n"))
            if (out / MARKER).exists():
                ours = {MARKER, *os.fsdecode((out / MARKER).read_bytes()).splitlines()}
                for name in _foreign(out, ours):
                    _carry_over(out / name, draft / name)
            _swap(draft, out)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def replaced_by(draft: Path) -> Path:
    """Where the last build stands until this draft is whole."""
    return draft.with_name(draft.name.removeprefix(".").removesuffix(_DRAFT))


def _files_in(top: Path) -> Iterator[str]:
    for folder, _, names in os.walk(top):
        inner = Path(folder).relative_to(top)
        yield from (f"{inner}/{name}".removeprefix("./") for name in names)


def _foreign(out: Path, ours: Collection[str], folder: str = "") -> Iterator[str]:
    """The files, links and empty folders that are not listed. A listed folder is ours whole."""
    with os.scandir(out / folder) as entries:
        for entry in entries:
            name = folder + entry.name
            if name in ours:
                continue
            if entry.is_dir(follow_symlinks=False) and os.listdir(entry):
                yield from _foreign(out, ours, f"{name}/")
            else:
                yield name


def _carry_over(item: Path, place: Path) -> None:
    if item.is_dir() and not item.is_symlink():
        place.mkdir(parents=True, exist_ok=True)
        return
    if place.exists():
        raise LedgerError(
            f"{item} was not made by `site build`, which now needs that name. "
            "Move it away, and build again."
        )
    place.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(item, place, follow_symlinks=False)


def _swap(draft: Path, out: Path) -> None:
    """Afterwards `draft` holds the old site, if there was one."""
    if not out.exists():
        draft.rename(out)
        return
    here, exchange = -100, 2
    renameat2 = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    if renameat2 and renameat2(here, bytes(draft), here, bytes(out), exchange) == 0:
        return
    # Without that call there is a moment with no site, but never half of one.
    aside = out.rename(out.with_name(f".{out.name}.ledger-{os.getpid()}"))
    draft.rename(out)
    aside.rename(draft)
