"""A Python with packages in it, and what can be read there without running anything."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from msgspec import Struct

from ledger.ecosystems.python.launching import HASH_SEED
from ledger.ecosystems.python.releases import PythonRelease
from ledger.ecosystems.python.requirements import canonical_name
from ledger.model.claim import Claim
from ledger.model.errors import Unavailable
from ledger.model.evidence import RecordedEnvironment
from ledger.system.files import READY, lock_of, locked

if TYPE_CHECKING:
    from importlib.metadata import Distribution, PackagePath


class PythonEnvironment(Struct, frozen=True):
    python: str
    version: str
    pins: tuple[str, ...]
    search_path: tuple[str, ...]
    readable: tuple[str, ...]
    cached_in: Path | None = None

    @property
    def runtime(self) -> str:
        return f"Python {self.version}"

    def recorded_for(self, claim: Claim) -> RecordedEnvironment:
        hash_seed = None
        # A command runs unpinned, as in a user's shell.
        if any(probe.kind != "command" for probe in claim.probes):
            hash_seed = claim.env.get("PYTHONHASHSEED", HASH_SEED)
        return RecordedEnvironment(python=self.version, packages=self.pins, hash_seed=hash_seed)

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

    def may_hide_modules(self, name: str) -> bool:
        """A .pth file can supply modules that the list of installed files does not show."""
        return any(file.suffix == ".pth" for file in self._files_of(name))

    def programs_of(self, name: str) -> set[str]:
        outside = [file for file in self._files_of(name) if file.parts[0] == ".."]
        return {file.name for file in outside if file.parent.name == "bin"}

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
