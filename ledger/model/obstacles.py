"""Why a check failed when the fault is not the vendor's, and the facts that show it."""

from enum import Enum, auto
from typing import Literal

from msgspec import Struct

from ledger.model.errors import Broken


class Failure(Struct, frozen=True):
    """What a worker knows of one exception in a chain, or of one error reply."""

    classes: list[str] = []
    # The name of its errno, Node's or SQLite's code, or a JSON-RPC error's number.
    code: str | None = None
    # What an error of the operating system interrupted, going by its frames.
    during: Literal["spawn", "socket"] | None = None
    # Only to be searched: it may be cut through a secret.
    text: str = ""


class Obstacle(Enum):
    MEMORY = auto()
    DISK = auto()
    FILE_SIZE = auto()
    FILE_HANDLES = auto()
    PROCESSES = auto()
    NETWORK = auto()
    CONNECTION = auto()
    FILE_ACCESS = auto()
    HIDDEN_FILE = auto()
    SANDBOX = auto()
    PROGRAM = auto()
    MCP_CLIENT = auto()
    SERVICE = auto()
    MODULE = auto()
    LIBRARY = auto()
    PACKAGE = auto()
    PYTEST_PLUGIN = auto()
    SETTING = auto()
    LOCALE = auto()
    TERMINAL = auto()
    DISPLAY = auto()
    SETUP = auto()
    PREPARATION = auto()


class Cause(Struct, frozen=True):
    obstacle: Obstacle
    # False if only a program's words suggest it.
    is_certain: bool = True
    # A sentence from whoever saw it, where the obstacle alone says too little.
    detail: str = ""


class Obstructed(Broken):
    """An ERROR whose cause is known."""

    def __init__(self, reason: str, cause: Cause) -> None:
        super().__init__(reason)
        self.cause = cause
