"""What a run lends to everything that fetches, installs or starts something."""

from collections.abc import Callable
from pathlib import Path

from ledger.model.setup import Setup
from ledger.system.concurrency import Once
from ledger.system.files import cache_root
from ledger.system.sandbox.processes import Processes
from ledger.system.sandbox.sandbox import Sandbox
from ledger.system.workspace_files import Brought, bring


class Resources:
    def __init__(
        self,
        root: Path,
        announce: Callable[[str], None],
        offline: bool,
        refresh: bool,
        project: Path | None = None,
    ) -> None:
        """With `refresh` the cache gives no answers. `announce` tells the user of slow work."""
        self.root, self.offline, self.refresh, self.announce = root, offline, refresh, announce
        # The folder whose settings say where Python's packages come from.
        self.project = project or root
        self.cache = cache_root()
        self.once = Once()
        self.processes = Processes()
        self.sandbox = Sandbox(self.processes)
        # The folders that this run has installed. `once` has each environment under its setup.
        self.newly_built: dict[Setup, Path] = {}

    def brought(self, path: str) -> Brought:
        """The files of one of a claim's brought paths, as this run first found them."""
        return self.once(("brought", path), lambda: bring(self.root, path))
