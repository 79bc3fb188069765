"""What a claim asks for: the environment to run in, and what its probes need there."""

from collections.abc import Mapping
from functools import cache

from msgspec import Struct

from ledger.model import fingerprints
from ledger.model.own_code import Project, is_project

NPM_PREFIX = "npm:"


def is_npm(package: str | None) -> bool:
    return bool(package and package.startswith(NPM_PREFIX))


class Setup(Struct, frozen=True):
    """The environment that a claim declares. Claims with equal setups share one."""

    package: str | None = None
    extra: tuple[str, ...] = ()
    python: str | None = None
    build: bool = False
    as_of: str | None = None
    existing: str | None = None
    # Whether a probe needs pytest, which nobody has to declare.
    has_pytest: bool = False
    # What a replay of an npm claim installs, in place of resolving the rest.
    lockfile: str | None = None

    @property
    def projects(self) -> list[Project]:
        """Those of `extra` that are in the workspace."""
        return [Project.of(text) for text in self.extra if is_project(text)]

    def last_day(self, published: str | None) -> str | None:
        """The last day whose uploads count. It is never before the release itself came out."""
        if not self.as_of:
            return None
        day = published and published[:10]
        return day if self.as_of == "release" else max(self.as_of, day or "")

    @property
    def key(self) -> str:
        return _key_of(self)


@cache
def _key_of(setup: Setup) -> str:
    return fingerprints.of_setup(setup)


class Download(Struct, frozen=True):
    url: str
    sha256: str


class Needs(Struct, frozen=True):
    """All that a probe gets from outside its sandbox."""

    variables: tuple[str, ...] = ()
    network: bool = False
    # By their paths under the probe's HOME.
    files: Mapping[str, Download] = {}
    # Files and folders that are copied into its working directory.
    workspace: tuple[str, ...] = ()
