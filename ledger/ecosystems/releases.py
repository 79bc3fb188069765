"""A published release and its files, in terms that hold for any ecosystem."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from msgspec import Struct


class Release(Struct, frozen=True):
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


class InstalledFile(Struct, frozen=True):
    path: str
    path_in_archive: str
    size: int = 0
    # None for a file that the installer writes, such as the command for an entry point.
    read: Callable[[], bytes] | None = None


class Build(Struct, frozen=True):
    """One of a release's ready-made archives, such as a wheel. Opening it downloads it."""

    name: str
    open: Callable[[], AbstractContextManager[list[InstalledFile]]]


class Builds(Struct, frozen=True):
    # All that suit the setup or, if that is too much to download, one for each operating system.
    readable: Sequence[Build]
    total: int
