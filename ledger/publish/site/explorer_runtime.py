"""Pyodide and Datasette for the browser: pinned by hash, fetched once, and kept in the cache."""

import os
import shutil
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import msgspec

from ledger.ecosystems.interface import Packages
from ledger.model.errors import Broken, CannotCheck, Unavailable
from ledger.model.values import digest, sha256
from ledger.system.archives import open_member
from ledger.system.files import READY, cache_root, lock_of, locked
from ledger.system.sandbox.processes import Processes

_HERE = Path(__file__).parent
_RUN_IN_THE_BROWSER = ("guarded_datasette.py", "datasette_plugin.py", "search_text.py")
_NOTICES = """The explorer is made of these works, less their compiled extensions.

Pyodide {pyodide}: Mozilla Public License 2.0, https://mozilla.org/MPL/2.0/
Its source is at https://github.com/pyodide/pyodide. It contains CPython (Python Software
Foundation License), SQLite (public domain) and Emscripten's runtime (MIT License).

Each of these has its licence in its .dist-info folder inside datasette.zip:

{wheels}
"""


class Pins(msgspec.Struct):
    pyodide: str
    # The hash of each file of Pyodide's, and of each wheel.
    files: dict[str, str]
    wheels: dict[str, str]


def add_explorer(site: Path, packages: Packages, processes: Processes, named: Path | None) -> None:
    """With `named`, Pyodide comes only from that folder, and so does any wheel that it has."""
    explorer = site / "explorer"
    for source in (_runtime(packages, processes, named), _HERE / "explorer"):
        shutil.copytree(source, explorer, dirs_exist_ok=True, ignore=shutil.ignore_patterns(READY))
    with zipfile.ZipFile(explorer / "datasette.zip", "a") as bundle:
        for name in _RUN_IN_THE_BROWSER:
            member = zipfile.ZipInfo(f"ledger/publish/site/{name}")
            bundle.writestr(member, (_HERE / name).read_bytes())


def _runtime(packages: Packages, processes: Processes, named: Path | None) -> Path:
    """The cache's folder of the files to publish."""
    pinned = msgspec.json.decode((_HERE / "explorer_pins.json").read_bytes(), type=Pins)
    folder = cache_root() / "explorer" / digest(msgspec.to_builtins(pinned))
    with locked(lock_of(folder)):
        if not (folder / READY).exists():
            folder.mkdir(parents=True, exist_ok=True)
            for name, data in _pyodide(pinned, packages, processes, named).items():
                (folder / name).write_bytes(data)
            _bundle(folder / "datasette.zip", pinned, packages, named)
            notices = _NOTICES.format(pyodide=pinned.pyodide, wheels="\n".join(pinned.wheels))
            (folder / "NOTICES.txt").write_text(notices)
        (folder / READY).touch()
    return folder


def _checked(name: str, data: bytes, expected: str) -> bytes:
    if sha256(data) != expected:
        raise Broken(f"{name} does not have its pinned hash")
    return data


def _pyodide(
    pinned: Pins, packages: Packages, processes: Processes, named: Path | None
) -> dict[str, bytes]:
    files, package = pinned.files, f"pyodide@{pinned.pyodide}"
    if named:
        if missing := [name for name in files if not (named / name).is_file()]:
            raise Unavailable(f"{named} has no {missing[0]} of {package}")
        return {name: _checked(name, (named / name).read_bytes(), files[name]) for name in files}
    if npm := shutil.which("npm"):
        with suppress(CannotCheck):
            return _through_npm(npm, package, pinned, processes)
    address = f"https://cdn.jsdelivr.net/npm/{package}"
    return {
        name: packages.downloads.fetch(f"{address}/{name}", files[name]).read_bytes()
        for name in files
    }


def _through_npm(npm: str, package: str, pinned: Pins, processes: Processes) -> dict[str, bytes]:
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        argv = [npm, "pack", "--silent", "--ignore-scripts", "--fetch-retries=0", package]
        processes.run(argv, env=os.environ, cwd=Path(folder), timeout=300)
        if not (archive := next(Path(folder).glob("*.tgz"), None)):
            raise Unavailable(f"npm could not fetch {package}")
        for name, expected in pinned.files.items():
            with open_member(archive, name, package) as stream:
                found[name] = _checked(name, stream.read(), expected)
    return found


def _bundle(path: Path, pinned: Pins, packages: Packages, named: Path | None) -> None:
    with zipfile.ZipFile(path, "w") as bundle:
        for name, expected in pinned.wheels.items():
            file = packages.downloads.fetch(_address(name, packages, named), expected)
            with zipfile.ZipFile(file) as wheel:
                for member in wheel.infolist():
                    # A browser cannot load these, and each has pure Python to fall back on.
                    if not member.filename.endswith(".so"):
                        bundle.writestr(member, wheel.read(member))


def _address(wheel: str, packages: Packages, named: Path | None) -> str:
    if named and (named / wheel).is_file():
        return (named / wheel).resolve().as_uri()
    name, version = wheel.split("-")[:2]
    return packages.file_address(f"{name}=={version}", wheel)
