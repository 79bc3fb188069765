"""Environments: installed once per set of pins and cached, or the user's own and left untouched."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ledger.ecosystems.python import seals
from ledger.ecosystems.python.environments import PythonEnvironment
from ledger.ecosystems.python.launching import start_worker
from ledger.ecosystems.python.requirements import canonical_name
from ledger.ecosystems.python.resolving import Resolution
from ledger.ecosystems.python.uv import InstallFailed, Uv
from ledger.model.errors import Broken, Unavailable
from ledger.model.replies import Described, decode_reply
from ledger.model.requests import DescribeRequest
from ledger.model.values import tail
from ledger.system.files import READY, lock_of, locked
from ledger.system.network.downloads import local_path
from ledger.system.sandbox.sandbox import Allowance, Sandbox


def install(folder: Path, resolution: Resolution, uv: Uv, from_source: bool) -> None:
    with locked(lock_of(folder)):
        if seals.is_intact(folder):
            return
        python, pins = resolution.python, resolution.pins
        sound = False
        _clear(folder)
        with suppress(InstallFailed):
            uv.install(folder, python, pins, from_source)
            sound = seals.matches_its_wheels(folder, len(pins))
        if not sound:
            # What comes straight from the wheels is right, even where their own lists are not.
            _clear(folder)
            with uv.without_cache() as afresh:
                afresh.install(folder, python, pins, from_source)
        seals.seal(folder)


def _clear(folder: Path) -> None:
    (folder / READY).unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)


def installed_in(folder: Path, resolution: Resolution) -> PythonEnvironment:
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


def adopt(path: Path, sandbox: Sandbox) -> PythonEnvironment:
    """A virtual environment or an interpreter that is there already."""
    from importlib.metadata import distributions

    python = path / "bin" / "python" if path.is_dir() else path
    if not python.is_file():
        raise Unavailable(f"there is no virtual environment or interpreter at {path}")
    # Starting it runs its .pth files, which are vendor code.
    ending = start_worker(sandbox, str(python), DescribeRequest(), Allowance(30, readable=["/"]))
    facts = decode_reply(ending.messages[0]) if ending.messages else None
    if not isinstance(facts, Described):
        raise Broken(f"{python} does not start as Python 3.8 or newer: {tail(ending.output, 300)}")
    search_path, pins = list(facts.path), set()
    for distribution in distributions(path=facts.path):
        if name := distribution.metadata["Name"]:
            pins.add(f"{canonical_name(name)}=={distribution.version}")
        origin = json.loads(distribution.read_text("direct_url.json") or "{}")
        if origin.get("dir_info", {}).get("editable") and (source := local_path(origin["url"])):
            search_path += [str(source), str(source / "src")]
    prefixes = [prefix for prefix in facts.prefixes if prefix != "/"]
    return PythonEnvironment(
        python=str(python) if str(python).startswith(tuple(prefixes)) else str(python.resolve()),
        version=facts.version,
        pins=tuple(sorted(pins)),
        search_path=tuple(search_path),
        readable=(
            *prefixes,
            str(python.resolve().parent.parent),
            *_link_folders(python),
            *search_path,
        ),
    )


def _link_folders(python: Path) -> Iterator[str]:
    """Each link on the way to the real interpreter must be visible in the sandbox."""
    while python.is_symlink():
        python = python.parent / python.readlink()
        yield os.path.normpath(python.parent)
