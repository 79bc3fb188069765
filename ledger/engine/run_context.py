"""All that the claims of one run share: caches, connections and child processes."""

from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ledger.ecosystems import ECOSYSTEMS, ecosystem_of
from ledger.ecosystems.interface import Packages
from ledger.ecosystems.releases import Release
from ledger.model.replies import Reply
from ledger.model.setup import Setup
from ledger.system.files import cache_root
from ledger.system.network.downloads import Downloads
from ledger.system.once import Once
from ledger.system.resources import Resources
from ledger.system.sandbox.processes import Processes
from ledger.system.sandbox.sandbox import Sandbox

if TYPE_CHECKING:
    from ledger.sources.git.repositories import Repository
    from ledger.sources.github.items import GitHub


class RunContext:
    def __init__(
        self,
        root: Path,
        *,
        offline: bool = False,
        refresh: bool = False,
        announce: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.root, self.offline, self.announce = root, offline, announce
        self.cache = cache_root()
        self.once = Once()
        self.processes = Processes()
        self.sandbox = Sandbox(self.processes)
        # What a replay reads again: fingerprints, by the names of the probes' inputs.
        self.pinned: dict[str, str] = {}
        # The replies of inspecting workers, by worker and question.
        self.answers: dict[Hashable, Reply] = {}
        resources = Resources(
            root, self.cache, self.processes, self.sandbox, offline, refresh, announce
        )
        self._packages = {ecosystem: ecosystem.open(resources) for ecosystem in ECOSYSTEMS}

    @property
    def github(self) -> "GitHub":
        from ledger.sources.github.api import GitHubApi
        from ledger.sources.github.items import GitHub

        return self.once("github", lambda: GitHub(GitHubApi(self.offline), self.cache))

    @property
    def downloads(self) -> Downloads:
        return self.packages().downloads

    def packages(self, package: str | None = None) -> Packages:
        """Those of the ecosystem that has this package."""
        return self._packages[ecosystem_of(package)]

    def releases(self, package: str) -> Sequence[Release]:
        return self.packages(package).releases(package)

    def repository(self, name: str, ref: str | None = None) -> "Repository":
        from ledger.sources.git.repositories import FULL_COMMIT, open_repository

        pinned = ref if ref and FULL_COMMIT.fullmatch(ref) else ""

        def open_it() -> "Repository":
            self.announce(f"reading {name}")
            return open_repository(name, self.root, self.cache, offline=self.offline, pinned=pinned)

        return self.once(("repository", name, pinned), open_it)

    def discard_if_large(self, setup: Setup) -> None:
        self.packages(setup.package).discard_if_large(setup)

    def keep_environments(self) -> None:
        for packages in self._packages.values():
            packages.keep_environments()
