"""What an ecosystem provides: its notation, its language, its packages and their environments.

A `package` or a `requirement` is text as in a claim, such as `click>=8`.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Protocol, Self

import msgspec

from ledger.model.claim import Claim, Probe
from ledger.model.evidence import RecordedEnvironment
from ledger.model.setup import Setup

if TYPE_CHECKING:
    from ledger.ecosystems.releases import Builds, Release
    from ledger.model.replies import Threw
    from ledger.model.requests import CallRequest, Request
    from ledger.system.network.downloads import Downloads
    from ledger.system.network.settings import NetworkSettings
    from ledger.system.resources import Resources
    from ledger.system.sandbox.allowance import Allowance
    from ledger.system.sandbox.processes import Ending

# What a reproduction is written in. Each is also the language of a Markdown code block.
PYTHON, JAVASCRIPT, SHELL = "python", "js", "sh"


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
    # What stands before the name of each of its packages in a claim.
    prefix: str
    # What a reproduction needs, as in "pip and Python".
    tools: str

    @property
    def language(self) -> "Language": ...

    def setup_mistakes(self, claim: Claim) -> Iterator[tuple[str, str]]:
        """Keys of the claim that are meant for another ecosystem, each with what to do."""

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

    def install_commands(
        self, recorded: RecordedEnvironment, release: str | None, programs: str
    ) -> list[str]:
        """Shell lines that do so for `programs`. If nothing ran, they install `release`."""

    def install_line(
        self, claim: Claim, recorded: RecordedEnvironment, release: str | None, until: str
    ) -> str:
        """What a person would type instead. Uploads after `until`, if given, do not count."""

    def network_settings(self, root: Path) -> "NetworkSettings":
        """The registries, logins and certificates that the user has set up for this workspace."""

    def identity(self, root: Path) -> object | None:
        """For a cache's key: where packages come from, and what runs them. None if not known."""

    def open(self, resources: "Resources") -> "Packages":
        """Called once in a run, and it leaves all slow work for later."""

    def clean_cache(self, cache: Path) -> None:
        """Empties `installer_folder`."""


class Snippet(msgspec.Struct, frozen=True):
    """The lines that reproduce one probe."""

    source: str
    runs_alone: bool


class Language(Protocol):
    """How an ecosystem's code is named, called, read and run."""

    # PYTHON or JAVASCRIPT, and the same for a sentence.
    name: str
    title: str
    # As in "click does not import".
    import_verb: str
    # Exceptions too general to suggest for `fails_on`.
    vague_errors: tuple[str, ...]
    # Whether a module that cannot be found is certainly not in the installed package.
    finds_every_module: bool
    # What stands before a command, so that a shell finds the installed programs.
    shell_settings: tuple[str, ...]
    # A sentence on how to run a short reproduction, or "".
    how_to_run: str

    def target_remedy(self, target: str) -> str | None:
        """What to write instead, unless it names something in a package."""

    def script_mistake(self, path: str) -> str | None: ...

    def option_mistakes(self, options: Mapping[str, object]) -> Iterator[str]:
        """A probe's keys that are meant for another language."""

    def spell_call(self, function: str, probe: Probe) -> str:
        """The source of a call with the probe's arguments."""

    def call_request(self, request: "CallRequest", probe: Probe) -> "CallRequest":
        """The request with the probe's arguments, as its worker reads them."""

    def sources(self, target: str, search_path: Sequence[str]) -> Iterator[tuple[str, str]]:
        """The name and the text of each installed source file of the target."""

    def readme(self, builds: Callable[[], "Builds"]) -> tuple[str, str] | None:
        """The text and the file name of a release's. None if the metadata holds it."""

    def crash(self, stderr: str, own: list[Path]) -> "Threw | None":
        """The exception that a program died of. `own` has the package's files and folders."""

    def load_failure(self, stderr: str, own: list[Path], lacks_module: bool) -> "Threw | None":
        """The same, if it died while loading. `lacks_module` is whether stderr tells of one."""

    def programs(self, snippets: Sequence[Snippet], claim: Claim) -> list[str]:
        """A whole program for each process, with the helpers that its snippets call."""

    def run_commands(
        self, programs: Sequence[str], claim: Claim, recorded: RecordedEnvironment
    ) -> Iterator[str]:
        """Shell lines that write and run them, after `Ecosystem.install_commands`."""

    def can_run(self, program: str, recorded: RecordedEnvironment) -> bool:
        """Whether the recorded runtime is new enough for a short reproduction."""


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


def here_document(path: str, text: str) -> str:
    """Shell lines that write a file."""
    end = "END"
    while end in text:
        end += "_"
    return f"cat > {quote(path)} <<'{end}'\n{text.rstrip()}\n{end}"
