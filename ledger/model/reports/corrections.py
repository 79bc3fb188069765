"""What `retract`, `retire`, `redact` and `replay` did."""

from collections.abc import Sequence

from msgspec import Struct

from ledger.model.entry import Entry
from ledger.model.observation import Result


class Correction(Struct, frozen=True):
    verb: str
    added: Sequence[Entry]
    affected: Sequence[Entry]
    advice: str = ""


class Replay(Struct, frozen=True):
    entry: Entry
    result: Result
    # A review was asked for.
    reviewed: bool

    @property
    def agrees(self) -> bool | None:
        """None if the replay came to no verdict."""
        if not self.result.outcome.is_verdict:
            return None
        return self.result.outcome is self.entry.verdict
