"""What `retract`, `retire`, `redact` and `replay` did."""

from collections.abc import Sequence
from dataclasses import dataclass

from ledger.model.entry import Entry
from ledger.model.observation import Result


@dataclass(frozen=True)
class Correction:
    verb: str
    added: Sequence[Entry]
    affected: Sequence[Entry]
    advice: str = ""


@dataclass(frozen=True)
class Replay:
    entry: Entry
    result: Result

    @property
    def agrees(self) -> bool | None:
        """None if the replay came to no verdict."""
        if not self.result.outcome.is_verdict:
            return None
        return self.result.outcome is self.entry.verdict


@dataclass(frozen=True)
class Replays:
    replays: Sequence[Replay]
    reviewed: bool
