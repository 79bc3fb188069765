"""All that a probe kind may use. Whatever it reads through this is noted for the record."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from ledger.model.claim import Claim
from ledger.model.observation import ProbeInput
from ledger.model.replies import Reply
from ledger.model.requests import Question, Request
from ledger.system.concurrency import Once

if TYPE_CHECKING:
    from ledger.ecosystems.interface import Environment
    from ledger.ecosystems.releases import Builds, Release
    from ledger.sources.git.repositories import Repository
    from ledger.sources.github.items import GitHub


class ProbeContext(Protocol):
    """One claim's. Anything here may raise CannotCheck, which a kind lets pass."""

    claim: Claim
    # The workspace.
    root: Path
    # What has been noted so far, by name.
    inputs: dict[str, ProbeInput]
    # Shares an answer with every claim of the run that gives an equal key.
    once: Once

    @property
    def title(self) -> str:
        """What to call the claim's subject in a sentence, such as "click 8.1.7"."""

    @property
    def hides_files(self) -> bool:
        """Whether the sandbox keeps this machine's files from a probe."""

    @property
    def github(self) -> "GitHub": ...

    def note(self, probe_input: ProbeInput) -> None:
        """For what a kind reads by itself, such as a file or an issue."""

    def with_package(self, package: str, what: str) -> "ProbeContext":
        """That of the same claim with another `package`, whose release is noted here as `what`."""

    def release(self) -> "Release": ...

    def metadata(self) -> str: ...

    def source_archive(self) -> Path: ...

    def builds(self) -> "Builds": ...

    def environment(self) -> "Environment":
        """Installs the claim's setup, unless the cache has it."""

    def modules(self) -> list[Path]:
        """The files and folders there that are the package's own."""

    def commit(self, ref: str | None) -> tuple["Repository", str]:
        """The claim's `repo`, and the commit that the ref names in it."""

    def copies(self) -> Mapping[str, Path]:
        """What `needs.workspace` and `pytest` bring, by its place in the working directory."""

    def inspect(self, question: Question) -> Reply:
        """Asks a worker that other claims may share."""

    def prepare(self, questions: Iterable[Question]) -> None:
        """Has one worker answer these questions, ahead of `inspect`."""

    def serve(self, request: Request) -> Reply:
        """Has a fresh worker serve the request, with the claim's scripts beside it."""
