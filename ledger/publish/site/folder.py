"""The output folder: replaced whole, and only if we made it."""

import ctypes
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ledger.model.errors import LedgerError
from ledger.model.values import digest
from ledger.system.files import cache_root, lock_of, locked

# It lists what the build made, so that what others put beside it (CNAME, .git) is kept.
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
            made = sorted([*os.listdir(draft), MARKER])
            (draft / MARKER).write_text("\n".join(made) + "\n")
            if (out / MARKER).exists():
                _keep_foreign(out, draft, {*made, *(out / MARKER).read_text().split("\n")})
            _swap(draft, out)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def replaced_by(draft: Path) -> Path:
    """Where the last build stands until this draft is whole."""
    return draft.with_name(draft.name.removeprefix(".").removesuffix(_DRAFT))


def _keep_foreign(out: Path, draft: Path, ours: set[str]) -> None:
    for item in out.iterdir():
        if item.name in ours:
            continue
        if item.is_dir() and not item.is_symlink():
            shutil.copytree(item, draft / item.name, symlinks=True)
        else:
            shutil.copy2(item, draft / item.name, follow_symlinks=False)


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
