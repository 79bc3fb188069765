"""What the history made of a result."""

import msgspec

from ledger.model.entry import JudgedEntry
from ledger.model.observation import Result
from ledger.model.outcome import Outcome


class Recorded(msgspec.Struct, frozen=True):
    result: Result
    entry: JudgedEntry | None = None
    changed: bool = False
    # The verdict before this one, if there was one.
    previous: Outcome | None = None
    # Whether that one was retracted, which makes this a correction and not a change.
    corrects: bool = False

    @property
    def flipped(self) -> bool:
        return self.changed and self.previous not in (None, self.result.outcome)

    @property
    def causes(self) -> list[str]:
        return list(self.entry.causes) if self.entry and self.changed else []
