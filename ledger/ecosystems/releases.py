"""A published release and its files, in terms that hold for any ecosystem."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass


@dataclass(frozen=True)
class Release:
    name: str
    version: str
    published: str | None = None
    yanked: bool = False
    prerelease: bool = False

    def __str__(self) -> str:
        return f"{self.name} {self.version}"

    @property
    def is_prebuilt(self) -> bool:
        """False if installing it runs a build, which may change what it says about itself."""
        return True


@dataclass(frozen=True)
class InstalledFile:
    path: str
    path_in_archive: str
    size: int = 0
    # None for a file that the installer writes, such as the command for an entry point.
    read: Callable[[], bytes] | None = None


@dataclass(frozen=True)
class Build:
    """One of a release's ready-made archives, such as a wheel. Opening it downloads it."""

    name: str
    open: Callable[[], AbstractContextManager[list[InstalledFile]]]


@dataclass(frozen=True)
class Builds:
    # All that suit the setup or, if that is too much to download, one for each operating system.
    readable: Sequence[Build]
    total: int
