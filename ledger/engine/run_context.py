"""All that the claims of one run share: caches, connections and child processes."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ledger.ecosystems import ecosystem_of
from ledger.ecosystems.interface import Packages
from ledger.ecosystems.releases import Release
from ledger.model.replies import Reply
from ledger.model.setup import Setup
from ledger.system.cache_contents import remove, size_of
from ledger.system.resources import Resources

if TYPE_CHECKING:
    from ledger.sources.git.repositories import Repository
    from ledger.sources.github.items import GitHub


LARGE_ENVIRONMENT = 20 * 1024 * 1024


class RunContext(Resources):
    def __init__(
        self,
        root: Path,
        announce: Callable[[str], None] = lambda _: None,
        offline: bool = False,
        refresh: bool = False,
        project: Path | None = None,
    ) -> None:
        super().__init__(root, announce, offline, refresh, project)
        # What a replay reads again: fingerprints, by the names of the probes' inputs.
        self.pinned: dict[str, str] = {}
        # The replies of inspecting workers, by worker and question.
        self.answers: dict[Hashable, Reply] = {}
        # Whether their questions share one process, whatever each imports.
        self.skims = False
        # Python's settings are read at once, so that a mistake in them stops the run.
        self.packages()

    @property
    def github(self) -> "GitHub":
        from ledger.sources.github.api import GitHubApi
        from ledger.sources.github.items import GitHub

        return self.once("github", lambda: GitHub(GitHubApi(self.offline), self.cache))

    def packages(self, package: str | None = None) -> Packages:
        """Those of the ecosystem that has this package."""
        ecosystem = ecosystem_of(package)
        return self.once(ecosystem, lambda: ecosystem.open(self))

    def releases(self, package: str) -> Sequence[Release]:
        return self.packages(package).releases(package)

    def repository(self, name: str, ref: str | None = None) -> "Repository":
        from ledger.sources.git.repositories import FULL_COMMIT, open_repository

        pinned = ref if ref and FULL_COMMIT.fullmatch(ref) else ""

        def open_it() -> "Repository":
            self.announce(f"reading {name}")
            return open_repository(name, self.root, self.cache, offline=self.offline, pinned=pinned)

        return self.once(("repository", name, pinned), open_it)

    @contextmanager
    def skimming(self) -> Iterator[None]:
        """Questions share one process meanwhile, which is quicker.

        The answers are forgotten afterwards, as one question's imports may have swayed another.
        """
        self.skims = True
        try:
            yield
        finally:
            self.skims = False
            self.answers.clear()

    def discard_if_large(self, setup: Setup) -> None:
        """Removes an environment that this run built."""
        folder = self.newly_built.pop(setup, None)
        if folder and size_of([folder]) > LARGE_ENVIRONMENT:
            self.once.forget(setup)
            remove(folder)

    def keep_environments(self) -> None:
        """Those built so far are in regular use, and are not to be discarded."""
        self.newly_built.clear()
