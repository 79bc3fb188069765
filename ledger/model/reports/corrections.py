"""What `retract`, `retire`, `redact`, `replay` and `audit` did."""

from collections.abc import Sequence

from msgspec import Struct

from ledger.model.entry import Entry
from ledger.model.observation import Result
from ledger.model.reports import COULD_NOT_CHECK, FINDING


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

    @property
    def exit_status(self) -> int:
        if self.agrees is None:
            return COULD_NOT_CHECK
        return 0 if self.agrees else FINDING


class Problem(Struct, frozen=True):
    path: str
    damage: str
    remedy: str = ""
    # The id of the run or the name of the blob, if its only fault is that it is not there.
    missing: str | None = None


class OutdatedCitation(Struct, frozen=True):
    file: str
    line: int
    entry: str
    claim: str | None
    # "retracted" or "superseded"
    status: str


class Audit(Struct):
    problems: list[Problem] = []
    citations: list[OutdatedCitation] = []
    notes: list[str] = []
    runs: int = 0
    entries: int = 0
    blobs: int = 0
    # What is missing, and was accepted as gone.
    gaps: list[Problem] = []

    @property
    def exit_status(self) -> int:
        return FINDING if self.problems or self.citations else 0
