"""A Python environment and what is installed in it, and adopting one of the user's own."""

import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from msgspec import Struct

from ledger.ecosystems.python import HASH_SEED
from ledger.ecosystems.python.launching import start_worker
from ledger.ecosystems.python.releases import PythonRelease
from ledger.ecosystems.python.requirements import canonical_name
from ledger.model.claim import Claim
from ledger.model.errors import Broken, Unavailable
from ledger.model.evidence import RecordedEnvironment
from ledger.model.replies import Described, decode_reply
from ledger.model.requests import DescribeRequest
from ledger.model.values import tail
from ledger.system.files import kept_from_pruning
from ledger.system.network.downloads import local_path
from ledger.system.sandbox.allowance import Allowance
from ledger.system.sandbox.sandbox import Sandbox

if TYPE_CHECKING:
    from importlib.metadata import Distribution, PackagePath


class PythonEnvironment(Struct, eq=False):
    python: str
    version: str
    pins: tuple[str, ...]
    search_path: tuple[str, ...]
    readable: tuple[str, ...]
    cached_in: Path | None = None

    def __str__(self) -> str:
        return f"Python {self.version}"

    def recorded_for(self, claim: Claim) -> RecordedEnvironment:
        hash_seed = None
        # A command runs unpinned, as in a user's shell.
        if any(probe.kind != "command" for probe in claim.probes):
            hash_seed = claim.env.get("PYTHONHASHSEED", HASH_SEED)
        return RecordedEnvironment(python=self.version, packages=self.pins, hash_seed=hash_seed)

    def in_use(self) -> AbstractContextManager[None]:
        return kept_from_pruning(self.cached_in) if self.cached_in else nullcontext()

    def distribution(self, name: str) -> "Distribution | None":
        from importlib.metadata import distributions

        return next(iter(distributions(name=name, path=list(self.search_path))), None)

    def modules_of(self, name: str) -> list[Path]:
        """The outermost packages and modules that a distribution installed."""
        if not (distribution := self.distribution(name)):
            return []
        files = {PurePosixPath(file) for file in distribution.files or ()}
        roots = set()
        for file in files:
            if file.suffix in (".py", ".so", ".pyd") and file.parts[0].split(".")[0].isidentifier():
                packages = [folder for folder in file.parents if folder / "__init__.py" in files]
                roots.add(packages[-1] if packages else file)
        return [Path(str(distribution.locate_file(root))) for root in sorted(roots)]

    def may_hide_modules(self, name: str) -> bool:
        """A .pth file can supply modules that the list of installed files does not show."""
        return any(file.suffix == ".pth" for file in self._files_of(name))

    def programs_of(self, name: str) -> set[str]:
        outside = [file for file in self._files_of(name) if file.parts[0] == ".."]
        return {file.name for file in outside if file.parent.name == "bin"}

    def shortfall_for(self, name: str) -> str:
        """The installer refuses a package whose needs it cannot meet."""
        return ""

    def metadata_of(self, name: str) -> str:
        distribution = self.distribution(name)
        assert distribution
        return distribution.read_text("METADATA") or distribution.read_text("PKG-INFO") or ""

    def release_of(self, text: str) -> PythonRelease:
        from packaging.requirements import Requirement

        requirement = Requirement(text)
        distribution = self.distribution(requirement.name)
        if not distribution:
            raise Unavailable(f"{requirement.name} is not installed in that environment")
        if not requirement.specifier.contains(distribution.version, prereleases=True):
            found = f"{requirement.name} {distribution.version}"
            raise Unavailable(f"that environment has {found}, and the claim is about {text}")
        return PythonRelease(canonical_name(requirement.name), distribution.version)

    def _files_of(self, name: str) -> list["PackagePath"]:
        distribution = self.distribution(name)
        return (distribution.files or []) if distribution else []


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
