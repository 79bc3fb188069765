"""Probes see their code read-only, so whatever is to be compiled has to be compiled for them."""

import shutil
from pathlib import Path

from ledger.ecosystems.python.environments import PythonEnvironment
from ledger.ecosystems.python.launching import WORKER
from ledger.ecosystems.python.seals import COMPILED, USED, seal_bytecode
from ledger.model.values import digest
from ledger.system.files import READY, lock_of, locked
from ledger.system.sandbox.processes import Processes

# The larger an environment, the smaller the share of it that a probe imports.
_PACKAGES_PER_USE = 10


def compile_if_reused(environment: PythonEnvironment, processes: Processes) -> None:
    """Compiling everything costs as much as several slow imports, and a sweep needs only one."""
    folder = environment.cached_in
    if not folder or (folder / COMPILED).exists():
        return
    # A byte for each use. Appending tells workers that start together apart.
    with (folder / USED).open("ab", buffering=0) as tally:
        tally.write(b".")
        uses = tally.tell()
    if uses < 2 + len(environment.pins) // _PACKAGES_PER_USE:
        return
    with locked(folder / USED):
        if (folder / COMPILED).exists():
            return
        if _compile(environment.python, processes, environment.search_path):
            seal_bytecode(folder)


def compiled_worker(environment: PythonEnvironment, cache: Path, processes: Processes) -> Path:
    """A copy, since the tool may be installed read-only, and runs on another Python anyway."""
    stamps = [(name, (WORKER / name).stat().st_mtime_ns) for name in _worker_files()]
    folder = cache / "workers" / digest(str(WORKER), stamps, environment.version)
    if not _is_copy(folder):
        with locked(lock_of(folder)):
            if not _is_copy(folder):
                shutil.rmtree(folder, ignore_errors=True)
                shutil.copytree(WORKER, folder, dirs_exist_ok=True)
                _compile(environment.python, processes, (str(folder),))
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


def _compile(python: str, processes: Processes, folders: tuple[str, ...]) -> bool:
    """Whether it ran to its end. Files that do not compile are the vendor's to answer for."""
    # -I -S keeps the environment's own modules and .pth files from running.
    argv = [python, "-I", "-S", "-m", "compileall", "-qq", "-j0", *folders]
    return processes.run(argv, env={}, timeout=1800).code >= 0
