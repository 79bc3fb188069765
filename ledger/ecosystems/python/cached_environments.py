"""Environments in the cache: installed once, checked for damage, and compiled when reused.

A damaged environment would refute claims. Probes see theirs read-only, so its bytecode has to be
compiled for them.
"""

import csv
import os
import shutil
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from ledger.ecosystems.python.environments import PythonEnvironment
from ledger.ecosystems.python.launching import WORKER
from ledger.ecosystems.python.resolving import Resolution
from ledger.ecosystems.python.uv import InstallFailed, Uv
from ledger.model.values import digest
from ledger.system import seals
from ledger.system.files import READY, discard, lock_of, locked, read_record, write_record
from ledger.system.sandbox.processes import Processes
from ledger.system.seals import Files, hash_of, stamp_of, walk

_USED, _COMPILED = "ledger-used", "ledger-compiled"
# The larger an environment, the smaller the share of it that a probe imports.
_PACKAGES_PER_USE = 10


def install(folder: Path, resolution: Resolution, uv: Uv, from_source: bool) -> None:
    """Installs the pins there, unless another run has just done so."""
    with locked(lock_of(folder)):
        if is_intact(folder):
            return
        python, pins = resolution.python, resolution.pins
        sound = False
        # A build never uses the shared cache, so a second try would only repeat the first.
        if not from_source:
            discard(folder)
            with suppress(InstallFailed):
                uv.install(folder, python, pins, build=False)
                sound = _matches_its_wheels(folder, len(pins))
        if not sound:
            # uv's cache may be the user's own and in use, so damage there is avoided, not mended.
            # What comes straight from the wheels is right, even where their own lists are not.
            discard(folder)
            with uv.without_cache() as afresh:
                afresh.install(folder, python, pins, from_source)
        installed, _ = _files(folder)
        seals.seal(folder, installed)


def installed_in(folder: Path, resolution: Resolution) -> PythonEnvironment:
    """The environment in that folder, which now counts as used."""
    python = resolution.python
    os.utime(folder / READY)
    return PythonEnvironment(
        python=str(folder / "bin" / "python"),
        version=python.version,
        pins=resolution.pins,
        search_path=tuple(map(str, folder.glob("lib/python*/site-packages"))),
        readable=(str(folder), python.prefix),
        cached_in=folder,
    )


def is_intact(folder: Path) -> bool:
    """Whether it still holds what was installed. Damaged bytecode is just deleted."""
    try:
        installed, bytecode = _files(folder)
        if not seals.is_sealed(folder, installed):
            return False
        compiled = folder / _COMPILED
        if compiled.exists() and read_record(compiled, str) != stamp_of(bytecode):
            for entry in bytecode.values():
                Path(entry).unlink(missing_ok=True)
            compiled.unlink(missing_ok=True)
    except OSError:
        return False
    return (folder / "bin" / "python").exists()


def _matches_its_wheels(folder: Path, packages: int) -> bool:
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


def compile_if_reused(environment: PythonEnvironment, processes: Processes) -> None:
    """Compiling everything costs as much as several slow imports, and a sweep needs only one."""
    folder = environment.cached_in
    if not folder or (folder / _COMPILED).exists():
        return
    # A byte for each use. Appending tells workers that start together apart.
    with (folder / _USED).open("ab", buffering=0) as tally:
        tally.write(b".")
        uses = tally.tell()
    if uses < 2 + len(environment.pins) // _PACKAGES_PER_USE:
        return
    with locked(folder / _USED):
        if (folder / _COMPILED).exists():
            return
        if _compile(environment.python, processes, environment.search_path, jobs=0):
            _, bytecode = _files(folder)
            write_record(folder / _COMPILED, stamp_of(bytecode))


def compiled_worker(environment: PythonEnvironment, cache: Path, processes: Processes) -> Path:
    """A copy, since the tool may be installed read-only, and runs on another Python anyway."""
    stamps = [(name, (WORKER / name).stat().st_mtime_ns) for name in _worker_files()]
    folder = cache / "workers" / digest(str(WORKER), stamps, environment.version)
    if not _is_copy(folder):
        with locked(lock_of(folder)):
            if not _is_copy(folder):
                discard(folder)
                shutil.copytree(WORKER, folder, dirs_exist_ok=True)
                _compile(environment.python, processes, (str(folder),), jobs=1)
                (folder / READY).touch()
    (folder / READY).touch()
    return folder


def _worker_files() -> list[str]:
    return sorted(str(file.relative_to(WORKER)) for file in WORKER.rglob("*.py"))


def _is_copy(folder: Path) -> bool:
    try:
        return (folder / READY).exists() and all(
            (folder / name).stat().st_size == (WORKER / name).stat().st_size
            for name in _worker_files()
        )
    except OSError:
        return False


def _compile(python: str, processes: Processes, folders: tuple[str, ...], jobs: int) -> bool:
    """Whether it ran to its end. Files that do not compile are the vendor's to answer for."""
    # -I -S keeps the environment's own modules and .pth files from running.
    argv = [python, "-I", "-S", "-m", "compileall", "-qq", f"-j{jobs}", *folders]
    return processes.run(argv, env={}, timeout=1800).code >= 0
