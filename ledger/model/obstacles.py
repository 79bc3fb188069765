"""Why a check failed when the fault is not the vendor's, and the facts that show it."""

from typing import Literal

from msgspec import Struct

from ledger.model.causes import Cause as Cause
from ledger.model.causes import Obstacle as Obstacle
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


class Obstructed(Broken):
    """An ERROR whose cause is known."""

    def __init__(self, reason: str, cause: Cause) -> None:
        super().__init__(reason)
        self.cause = cause
