"""What an ecosystem provides: its notation, its packages during a run, and their environments.

A `package` or a `requirement` is text as in a claim, such as `click>=8`.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, Self

import msgspec

from ledger.model.claim import Claim
from ledger.model.evidence import RecordedEnvironment
from ledger.model.setup import Setup

if TYPE_CHECKING:
    from ledger.ecosystems.releases import Builds, Release
    from ledger.model.requests import Request
    from ledger.system.network.downloads import Downloads
    from ledger.system.network.settings import NetworkSettings
    from ledger.system.resources import Resources
    from ledger.system.sandbox.allowance import Allowance
    from ledger.system.sandbox.processes import Ending


class Version(Hashable, Protocol):
    """Two spellings of one version are equal, and `str` gives the usual one."""

    @property
    def is_prerelease(self) -> bool: ...

    def __lt__(self, other: Self, /) -> bool: ...


class HeaderMeaning(msgspec.Struct, frozen=True):
    """How a header's value is compared with a claim's words: by the first with no ValueError."""

    same: Sequence[Callable[[str, str], bool]] = ()
    has: Sequence[Callable[[str, str], bool]] = ()
    names_packages: bool = False
    # Words that parse as a package's name, though nobody means one.
    keywords: re.Pattern[str] | None = None


class Ecosystem(Hashable, Protocol):
    """It has no state, and is cheap to import: reading a claim file needs it."""

    # The folder in the cache that its installer downloads to.
    installer_folder: str
    # What its workers run with, unless a claim sets another.
    hash_seed: str

    def read_package(self, text: str) -> str:
        """A claim's `package`, in its usual spelling. ValueError says what to write instead."""

    def read_requirement(self, text: str) -> str:
        """The same for an item of `with`."""

    def read_range(self, text: str) -> Callable[[str], bool]:
        """Whether a version is in `--releases`. A ValueError reads on from the option's name."""

    def canonical_name(self, name: str) -> str:
        """Equal for all spellings of one package's name."""

    def header_meaning(self, name: str) -> HeaderMeaning | None:
        """By a metadata header's name in lower case. None if its values are mere text."""

    def parse_version(self, text: str) -> Version | None: ...

    def sort_versions(self, versions: Iterable[str]) -> list[str]:
        """Oldest first."""

    def pin(self, package: str, version: str) -> str:
        """The requirement for exactly that release."""

    def is_pinned(self, package: str) -> bool: ...

    def recorded_setup(self, package: str | None, recorded: RecordedEnvironment) -> Setup:
        """One that installs exactly what was recorded."""

    def install_commands(self, recorded: RecordedEnvironment, release: str | None) -> list[str]:
        """Shell lines that do so without this tool. If nothing ran, they install `release`."""

    def network_settings(self, root: Path) -> "NetworkSettings":
        """The registries, logins and certificates that the user has set up for this workspace."""

    def open(self, resources: "Resources") -> "Packages":
        """Called once in a run, and it leaves all slow work for later."""

    def clean_cache(self, cache: Path) -> None:
        """Empties `installer_folder`."""


class Packages(Protocol):
    """An ecosystem during one run. Threads share it, and every failure is a CannotCheck."""

    @property
    def downloads(self) -> "Downloads": ...

    def releases(self, package: str) -> Sequence["Release"]:
        """Every release of that name, oldest first."""

    def release(self, setup: Setup) -> "Release":
        """The one that the setup's `package` means."""

    def metadata(self, setup: Setup) -> str:
        """What that release says about itself, in the ecosystem's own format."""

    def source_archive(self, setup: Setup) -> Path: ...

    def builds(self, setup: Setup) -> "Builds":
        """The files that it installs, without installing it."""

    def file_address(self, package: str, file_name: str) -> str:
        """Where one of a release's published files is."""

    def environment(self, setup: Setup) -> "Environment":
        """Installs the setup unless the cache has it, and then notes it in `newly_built`."""

    def run_worker(self, setup: Setup, request: "Request", allowance: "Allowance") -> "Ending":
        """Starts a worker in that environment, in the sandbox, and waits for its end."""


class Environment(Hashable, Protocol):
    """An installed setup. `name` is that of a package in it."""

    pins: tuple[str, ...]
    # The folders that hold its modules, and all that the sandbox must show of it.
    search_path: tuple[str, ...]
    readable: tuple[str, ...]

    def __str__(self) -> str:
        """As in "Python 3.12.1"."""

    def in_use(self) -> AbstractContextManager[None]:
        """Keeps pruning away while its files are read."""

    def modules_of(self, name: str) -> list[Path]:
        """The outermost files and folders of code that the package installed."""

    def may_hide_modules(self, name: str) -> bool:
        """Whether the package can supply more modules than those."""

    def programs_of(self, name: str) -> set[str]: ...

    def shortfall_for(self, name: str) -> str:
        """A sentence on what the package declares that it needs and does not get here, or ""."""

    def recorded_for(self, claim: Claim) -> RecordedEnvironment:
        """What the history keeps of it. The engine adds the platform and the sandbox."""
