"""What `verify` and `sweep` found."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from ledger.model.entry import JudgedEntry
from ledger.model.observation import Result
from ledger.model.outcome import Outcome
from ledger.model.reports import COULD_NOT_CHECK, FINDING, INTERRUPTED
from ledger.model.sweep import Sweep

if TYPE_CHECKING:
    from ledger.model.reports.issues import Tracking


class Recorded(Struct, frozen=True):
    """What the history made of a result."""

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


class Verification(Struct, frozen=True):
    claims: Sequence[Recorded]
    recorded: bool = True
    interrupted: bool = False
    # Said instead of a report when an empty run is no mistake.
    nothing_to_do: str = ""
    tracking: "Tracking | None" = None
    # Whether claims were skipped because no sandbox works.
    lacks_sandbox: bool = False
    # Whether a skip fails the run.
    strict: bool = False

    @property
    def counts(self) -> dict[Outcome, int]:
        """Of every outcome, in their order."""
        counts = Counter(item.result.outcome for item in self.claims)
        return {outcome: counts[outcome] for outcome in Outcome}

    @property
    def exit_status(self) -> int:
        if self.interrupted:
            return INTERRUPTED
        has_skips = self.counts[Outcome.SKIPPED] or (self.tracking and self.tracking.problems)
        if self.counts[Outcome.ERROR] or self.lacks_sandbox or (self.strict and has_skips):
            return COULD_NOT_CHECK
        if any(item.result.unexpected for item in self.claims):
            return FINDING
        return 0


class SweepReport(Struct, frozen=True):
    sweeps: Sequence[Sweep]
    # How many checks ran, and how many the history had already.
    ran: int
    known: int
    # By claim id, why it was not swept.
    passed_over: Mapping[str, str]
    interrupted: bool = False
    # Some claim was passed over because it could not be checked.
    incomplete: bool = False

    @property
    def exit_status(self) -> int:
        """A FAIL at some release is what a sweep looks for, so it is no finding."""
        if self.interrupted:
            return INTERRUPTED
        if self.incomplete or not any(sweep.verdict_ranges for sweep in self.sweeps):
            return COULD_NOT_CHECK
        return 0
