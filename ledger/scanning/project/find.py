"""Finds the project that some paths belong to, and chooses which of its files to believe."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace
from packaging.utils import canonicalize_name

from ledger.ecosystems.python.index.lock_files import LockFile, find_locks
from ledger.ecosystems.python.requirements import requirements_files
from ledger.model.errors import LedgerError
from ledger.scanning.project.compiled import compiled_lock
from ledger.scanning.project.declared import Project, Reading
from ledger.scanning.project.lock import read_lock
from ledger.scanning.project.pipfile import read_pipfile
from ledger.scanning.project.pyproject import read_pyproject
from ledger.scanning.project.requirements import read_requirements
from ledger.scanning.project.setup_cfg import read_setup_cfg
from ledger.scanning.project.setup_py import read_setup_py, report_computed

_MAIN_NAMES = ("", "base", "common", "main", "prod", "production", "runtime", "default")


def read_project(paths: Sequence[str]) -> Project | None:
    """None when no folder at or above the paths, within their repository, declares anything."""
    folders = dict.fromkeys(_folder_of(Path(os.path.abspath(path))) for path in paths)
    read: dict[Path, Project | None] = {}
    found = {project.root: project for f in folders if (project := _nearest(f, read))}
    if not found:
        return None
    outermost = found[min(found, key=lambda root: len(root.parts))]
    apart = [
        f"{os.path.relpath(root)}: this is another project; scan it on its own"
        for root in found
        if not root.is_relative_to(outermost.root)
    ]
    return replace(outermost, problems=[*outermost.problems, *apart])


def _folder_of(path: Path) -> Path:
    return path if path.is_dir() else path.parent


def _nearest(start: Path, read: dict[Path, Project | None]) -> Project | None:
    for folder in (start, *start.parents):
        if folder not in read:
            read[folder] = _read_folder(folder)
        if read[folder] or (folder / ".git").exists():
            return read[folder]
    return None


def _read_folder(root: Path) -> Project | None:
    reading = Reading()
    dynamic = []
    if (root / "pyproject.toml").is_file():
        dynamic = read_pyproject(root / "pyproject.toml", reading)
    if not reading.has_main_list and (root / "setup.cfg").is_file():
        read_setup_cfg(root / "setup.cfg", reading)
    computed = None
    if not reading.has_main_list and (root / "setup.py").is_file():
        computed = read_setup_py(root / "setup.py", reading)
    has_extras = any(d.extra and not d.file.endswith(".toml") for d in reading.dependencies)
    for key, place in dynamic:
        if not (reading.has_main_list if key == "dependencies" else has_extras):
            remedy = "list them here, or name each with --package"
            reading.complain(place, f"the {key} are dynamic, and no build is run; {remedy}")
    if not reading.has_main_list and (root / "Pipfile").is_file():
        read_pipfile(root / "Pipfile", reading)
    if not reading.has_main_list:
        _read_requirements_files(root, reading)
    if computed:
        report_computed(computed, reading)
    if not (reading.name or reading.has_main_list or reading.dependencies or reading.problems):
        return None
    # An extra may require the project itself, to take in its other extras.
    reading.elsewhere.add(canonicalize_name(reading.name))
    lock = read_lock(_lock_files(root, reading), reading)
    unlocked = {n: why for n, why in reading.tied.items() if not lock or n not in lock.packages}
    left_out = {*reading.elsewhere, *unlocked}
    return Project(
        root,
        [each for each in dict.fromkeys(reading.dependencies) if each.name not in left_out],
        list(dict.fromkeys(reading.problems)),
        list(dict.fromkeys([*reading.passed_over, *unlocked.values()])),
        reading.name,
        reading.requires_python,
        reading.repositories,
        frozenset(left_out),
        lock=lock,
        exclude=reading.exclude,
        known=reading.known,
        at=reading.at,
    )


def _lock_files(root: Path, reading: Reading) -> list[LockFile]:
    locks = find_locks(root)
    if len(locks) > 1:
        names = " and ".join(os.path.relpath(lock.file) for lock in locks)
        raise LedgerError(f"{names} could each be the lock; copy the one to check to pylock.toml")
    if locks:
        return locks
    # A file that was read for the project's ranges is not their lock too.
    declaring = {each.file for each in reading.dependencies}
    files = [
        file
        for file in requirements_files(root)
        if file.suffix == ".txt"
        if os.path.relpath(file.with_suffix(".in")) in declaring
        or not (_extra_of(file) or os.path.relpath(file) in declaring)
    ]
    files.sort(key=lambda file: bool(_extra_of(file)))
    locks = [lock for file in files if (lock := compiled_lock(file))]
    return locks if locks and not _extra_of(locks[0].file) else []


def _read_requirements_files(root: Path, reading: Reading) -> None:
    """A file such as requirements-dev.txt counts as an extra."""
    files = requirements_files(root)
    # A .txt beside an .in is compiled from it, and pins what the project left open.
    files = [
        file
        for file in files
        if file.suffix == ".in" or file.with_suffix(".in") not in files
        if "constraints" not in file.stem
    ]
    for file in sorted(files, key=lambda file: bool(_extra_of(file))):
        known = {(each.file, each.line) for each in reading.dependencies}
        first = len(reading.dependencies)
        read_requirements(file, reading, _extra_of(file))
        added = reading.dependencies[first:]
        reading.dependencies[first:] = [d for d in added if (d.file, d.line) not in known]
        reading.has_main_list |= not _extra_of(file)


def _extra_of(file: Path) -> str:
    name = re.sub(r"[-_.]?requirements[-_.]?", "", file.stem)
    return "" if name in _MAIN_NAMES else name
