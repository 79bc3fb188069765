"""The files that a claim takes along from the workspace, and their fingerprint."""

import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct

from ledger.model import fingerprints
from ledger.model.errors import Broken
from ledger.model.setup import PYTEST_SETTINGS, PYTEST_SETTINGS_FILES
from ledger.system.files import cache_root, sha256_of
from ledger.system.git import ignored_by_git

_OF_THE_LEDGER = ("history", "claims", "site")
_LEFT_BY_TOOLS = ("build", "dist", "htmlcov", ".coverage")
# `site build` leaves it in its folder, wherever that is.
_SITE_MARKER = ".ledger-site"
# For each path that a claim names. Every command reads them, to see whether they were edited.
MOST_FILES = 10_000
MOST_MEGABYTES = 100
# Tools write these by themselves, and that must not void a verdict.
_PASSED_OVER = {
    *(".git", ".hg", ".svn", ".DS_Store", "node_modules", ".tox", ".nox", ".ipynb_checkpoints"),
    *("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis"),
}


def _foreign_to(project: Path, root: Path) -> Callable[[Path], bool]:
    """Such files come and go, and must neither void a verdict nor cost a new build."""
    foreign = {
        *(root / name for name in _OF_THE_LEDGER),
        *(project / name for name in _LEFT_BY_TOOLS if not _is_package(project / name)),
        *ignored_by_git(project),
        cache_root(),
    }

    def is_foreign(path: Path) -> bool:
        return path in foreign or path.suffix == ".egg-info" or os.path.exists(path / _SITE_MARKER)

    return is_foreign


def _is_package(folder: Path) -> bool:
    return os.path.exists(folder / "__init__.py")


class Brought(Struct, frozen=True):
    # Where each file and folder really is, by its path in the workspace.
    originals: dict[str, Path]
    fingerprint: str


def bring(root: Path, path: str) -> Brought:
    """Raises Broken, with the remedy, for a path that cannot be brought whole."""
    try:
        originals = _within_limits(path, _found(root.resolve(), path))
        files = [_described(name, file) for name, file in originals.items() if file.is_file()]
    except OSError as error:
        name = os.path.relpath(error.filename, root.resolve()) if error.filename else path
        raise Broken(
            f"cannot read {name}: {error.strerror}. Fix it, or the path in the claim."
        ) from None
    return Brought(originals, fingerprints.of_files(files))


def _is_project(path: str) -> bool:
    return path.split("/")[0] == "."


def _found(root: Path, path: str) -> Iterator[tuple[str, Path]]:
    if path == PYTEST_SETTINGS:
        for name in PYTEST_SETTINGS_FILES:
            if (root / name).is_file():
                yield from _walk(root, name, (root,))
    elif _is_project(path):
        above = () if path == "." else (root,)
        yield from _walk(root, os.path.normpath(path), above, _foreign_to(root / path, root))
    else:
        yield from _walk(root, path, (root,))


def _walk(
    root: Path,
    path: str,
    above: tuple[Path, ...],
    is_foreign: Callable[[Path], bool] = lambda _: False,
) -> Iterator[tuple[str, Path]]:
    real = Path(os.path.realpath(root / path, strict=True))
    if not real.is_relative_to(root):
        raise Broken(f"{path} is a link that leaves the workspace. Put a copy in its place.")
    if real in above:
        raise Broken(f"{path} is a link to a folder that holds it. Remove the link.")
    if not real.is_file() and not real.is_dir():
        raise Broken(f"{path} is neither a file nor a folder. Leave it out of `needs.workspace`.")
    yield path, real
    if real.is_dir():
        for name in sorted(os.listdir(real)):
            inner = os.path.normpath(f"{path}/{name}")
            is_environment = os.path.exists(real / name / "pyvenv.cfg")
            if not (name in _PASSED_OVER or is_environment or is_foreign(root / inner)):
                yield from _walk(root, inner, (*above, real), is_foreign)


def _within_limits(path: str, found: Iterator[tuple[str, Path]]) -> dict[str, Path]:
    originals, size = {}, 0
    for name, original in found:
        originals[name] = original
        size += original.stat().st_size if original.is_file() else 0
        if len(originals) > MOST_FILES or size > MOST_MEGABYTES * 1024 * 1024:
            remedy = "Name less in `needs.workspace`, or fetch it with `needs.files`."
            if _is_project(path):
                remedy = "Have git ignore what the project does not need."
            raise Broken(
                f"{path} holds more than {MOST_MEGABYTES} MB or {MOST_FILES:,} files. {remedy}"
            )
    return originals


def _described(name: str, file: Path) -> tuple[str, str, bool]:
    return name, sha256_of(file), bool(file.stat().st_mode & stat.S_IXUSR)
