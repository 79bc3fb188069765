"""Environments: built once per set of pins and cached, or the user's own and left untouched."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from ledger.ecosystems.python import seals
from ledger.ecosystems.python.index.package_index import canonical_name
from ledger.ecosystems.python.releases import Release
from ledger.ecosystems.python.resolving import Resolution
from ledger.ecosystems.python.seals import READY as READY
from ledger.ecosystems.python.uv import InstallFailed, Uv
from ledger.model.errors import Broken, Unavailable
from ledger.model.replies import Described, decode_reply
from ledger.model.requests import DescribeRequest
from ledger.model.values import tail
from ledger.system.files import lock_of, locked
from ledger.system.network.downloads import local_path
from ledger.system.sandbox.sandbox import Allowance, Sandbox

if TYPE_CHECKING:
    from importlib.metadata import Distribution


@dataclass(frozen=True)
class Environment:
    python: str
    version: str
    pins: tuple[str, ...]
    search_path: tuple[str, ...]
    readable: tuple[str, ...]
    cached_in: Path | None = None

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Keeps pruning away: half an environment would make names look absent."""
        if not self.cached_in:
            yield
            return
        with locked(lock_of(self.cached_in), shared=True):
            if not (self.cached_in / READY).exists():
                raise Unavailable("the cache was pruned during this run; run it again")
            yield

    def distribution(self, name: str) -> "Distribution | None":
        from importlib.metadata import distributions

        return next(iter(distributions(name=name, path=list(self.search_path))), None)

    def modules_of(self, name: str) -> list[Path]:
        """The outermost packages and modules that a distribution installed."""
        distribution = self.distribution(name)
        if not distribution:
            return []
        files = {PurePosixPath(file) for file in distribution.files or ()}
        roots = set()
        for file in files:
            if file.suffix in (".py", ".so", ".pyd") and file.parts[0].split(".")[0].isidentifier():
                packages = [folder for folder in file.parents if folder / "__init__.py" in files]
                roots.add(packages[-1] if packages else file)
        return [Path(str(distribution.locate_file(root))) for root in sorted(roots)]

    def has_path_hooks(self, name: str) -> bool:
        """A .pth file can supply modules that the list of installed files does not show."""
        distribution = self.distribution(name)
        return any(file.suffix == ".pth" for file in (distribution and distribution.files) or ())

    def installed(self, text: str) -> Release:
        from packaging.requirements import Requirement

        requirement = Requirement(text)
        distribution = self.distribution(requirement.name)
        if not distribution:
            raise Unavailable(f"{requirement.name} is not installed in that environment")
        if not requirement.specifier.contains(distribution.version, prereleases=True):
            found = f"{requirement.name} {distribution.version}"
            raise Unavailable(f"that environment has {found}, and the claim is about {text}")
        return Release(canonical_name(requirement.name), distribution.version)


def build(folder: Path, resolution: Resolution, uv: Uv, from_source: bool) -> None:
    with locked(lock_of(folder)):
        if seals.is_intact(folder):
            return
        python, pins, sound = resolution.python, resolution.pins, False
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


def built(folder: Path, resolution: Resolution) -> Environment:
    python = resolution.python
    os.utime(folder / READY)
    return Environment(
        python=str(folder / "bin" / "python"),
        version=python.version,
        pins=resolution.pins,
        search_path=tuple(map(str, folder.glob("lib/python*/site-packages"))),
        readable=(str(folder), python.prefix),
        cached_in=folder,
    )


def adopt(path: Path, sandbox: Sandbox) -> Environment:
    """A virtual environment or an interpreter that is there already."""
    from importlib.metadata import distributions

    python = path / "bin" / "python" if path.is_dir() else path
    if not python.is_file():
        raise Unavailable(f"there is no virtual environment or interpreter at {path}")
    # Starting it runs its .pth files, which are vendor code.
    ending = sandbox.work(str(python), DescribeRequest(), Allowance(30, readable=["/"]))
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
    return Environment(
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
