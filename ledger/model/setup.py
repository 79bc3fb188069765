"""What a claim asks for: the environment to run in, and what its probes need there."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from ledger.model import fingerprints


@dataclass(frozen=True)
class Setup:
    """The environment that a claim declares. Claims with equal setups share one."""

    package: str | None = None
    extra: tuple[str, ...] = ()
    python: str | None = None
    build: bool = False
    as_of: str | None = None
    existing: str | None = None

    @property
    def key(self) -> str:
        return _key_of(self)

    def pin(self, name: str, version: str) -> str:
        """The requirement for exactly that release, with the extras that `package` asks for."""
        extras = re.search(r"\[[^]]*\]", self.package or "")
        return f"{name}{extras[0] if extras else ''}=={version}"


@cache
def _key_of(setup: Setup) -> str:
    return fingerprints.of_setup(setup)


@dataclass(frozen=True)
class Download:
    url: str
    sha256: str


@dataclass(frozen=True)
class Needs:
    """All that a probe gets from outside its sandbox."""

    variables: tuple[str, ...] = ()
    network: bool = False
    # By their paths under the probe's HOME.
    files: Mapping[str, Download] = field(default_factory=dict)
    # Files and folders that are copied into its working directory.
    workspace: tuple[str, ...] = ()
