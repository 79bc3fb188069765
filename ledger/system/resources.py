"""What a run lends to everything that fetches, installs or starts something."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from ledger.system.sandbox.processes import Processes
from ledger.system.sandbox.sandbox import Sandbox


class Resources(Struct, frozen=True):
    # The workspace.
    root: Path
    cache: Path
    processes: Processes
    sandbox: Sandbox
    offline: bool
    # Whether to ask again for what the cache could answer.
    refresh: bool
    # Tells the user of slow work, such as "installing click 8.1.7".
    announce: Callable[[str], None]
