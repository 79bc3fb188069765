"""All that the claims of one run share: caches, connections and child processes."""

import os
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import TYPE_CHECKING

from ledger.ecosystems.python import environments, seals
from ledger.ecosystems.python.environments import Environment
from ledger.ecosystems.python.index.package_index import PackageIndex
from ledger.ecosystems.python.index.settings import index_settings
from ledger.ecosystems.python.releases import Release
from ledger.ecosystems.python.resolving import Resolver
from ledger.ecosystems.python.uv import Uv
from ledger.model.errors import Broken, NoWheel
from ledger.model.replies import Reply
from ledger.model.setup import Setup
from ledger.model.values import digest
from ledger.sources.git.repositories import FULL_COMMIT, Repository, open_repository
from ledger.system import cache_contents
from ledger.system.files import cache_root
from ledger.system.network.connections import Connections
from ledger.system.network.downloads import Downloads
from ledger.system.once import Once
from ledger.system.sandbox.processes import Processes
from ledger.system.sandbox.sandbox import Sandbox

if TYPE_CHECKING:
    from ledger.sources.github.items import GitHub

LARGE_ENVIRONMENT = 20 * 1024 * 1024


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
        connections = Connections(index_settings(root), self.cache)
        self.downloads = Downloads(self.cache, connections, offline)
        self.index = PackageIndex(self.cache, connections, offline=offline, refresh=refresh)
        # What a replay reads again, by the names that readings have.
        self.pinned: dict[str, str] = {}
        self._built: dict[Setup, Path] = {}
        self.answers: dict[Hashable, Reply] = {}
        self._uv = Uv(self.cache, connections, self.processes, self.sandbox, offline)
        self._resolver = Resolver(self.cache, self._uv, self.index, refresh)

    @property
    def github(self) -> "GitHub":
        from ledger.sources.github.api import GitHubApi
        from ledger.sources.github.items import GitHub

        return self.once("github", lambda: GitHub(GitHubApi(self.offline), self.cache))

    def release(self, setup: Setup) -> Release:
        if not (package := setup.package):
            raise Broken("the claim names no `package`")
        if setup.existing:
            return self.once(
                ("installed", setup), lambda: self.environment(setup).installed(package)
            )
        return self.index.release(package)

    def environment(self, setup: Setup) -> Environment:
        if setup.existing:
            # Not resolved: a virtual environment's python is a link to the one outside it.
            path = Path(os.path.abspath(self.root / Path(setup.existing).expanduser()))
            return self.once(path, lambda: environments.adopt(path, self.sandbox))
        return self.once(setup, lambda: self._build(setup))

    def repository(self, name: str, ref: str | None = None) -> Repository:
        pinned = ref if ref and FULL_COMMIT.fullmatch(ref) else ""

        def open_it() -> Repository:
            self.announce(f"reading {name}")
            return open_repository(name, self.root, self.cache, offline=self.offline, pinned=pinned)

        return self.once(("repository", name, pinned), open_it)

    def discard_if_large(self, setup: Setup) -> None:
        """Removes an environment that this run built."""
        folder = self._built.pop(setup, None)
        if folder and cache_contents.size_of([folder]) > LARGE_ENVIRONMENT:
            self.once.forget(setup)
            cache_contents.remove(folder)

    def keep_environments(self) -> None:
        """Those built so far are in regular use, and are not to be discarded."""
        self._built.clear()

    def _build(self, setup: Setup) -> Environment:
        release = self.release(setup) if setup.package else None
        if release and not release.wheels and not setup.build:
            raise NoWheel(f"{release} has no wheel; allow `build: true` to build it from source")
        resolution = self._resolver.resolve(setup, release)
        python = resolution.python
        sources = (self.index.settings.identity, setup.build)
        name = digest(python.path, python.version, resolution.pins, sources)
        folder = self.cache / "environments" / name
        if not seals.is_intact(folder):
            self._built[setup] = folder
            self.announce(f"installing {release or ', '.join(setup.extra) or 'Python'}")
            environments.build(folder, resolution, self._uv, setup.build)
        return environments.built(folder, resolution)
