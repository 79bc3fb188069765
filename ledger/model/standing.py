"""Where a claim stands: its verdict, if one stands, and its flags."""

from typing import NamedTuple

import msgspec

from ledger.model.claim import Claim
from ledger.model.entry import VerdictEntry
from ledger.model.outcome import Outcome

FLAGS = {
    "stale": "It is past its shelf life.",
    "erroring": "Its last attempt was an ERROR.",
    "edited": "It was changed after its last verdict.",
    "undermined": "A claim that it depends on does not pass.",
    "withdrawn": "The quoted words stood in their source, and no longer do.",
    "retracted": "Its last verdict was retracted.",
    "gap": "A run that may hold its latest verdict is missing from the history.",
    "flaky": "Its last change is unexplained.",
    "rule-edited": "Its rule was edited after its first verdict.",
    "reviewed": "Someone else replayed it and got the same verdict.",
    "missing": "It is no longer in the claim files.",
    "retired": "It is no longer checked.",
}


class Latest(NamedTuple):
    """One claim's last observation and last attempt. Runs are numbered in history order."""

    entry: str | None = None
    observed_run: int = 0
    observed_at: str | None = None
    # The run's blob of environments, and this claim's key in it.
    environments: str | None = None
    slot: str | None = None
    attempted_run: int = 0
    attempted_at: str | None = None
    # None when the last attempt gave a verdict.
    outcome: str | None = None
    reason: str | None = None
    why: str | None = None
    # Takes the place of `entry` when a gap may hide a later observation, or hides this one.
    doubted: str | None = None

    def attempted(
        self, run: int, at: str | None, outcome: str | None, reason: str | None, why: str | None
    ) -> "Latest":
        observed = self.entry, self.observed_run, self.observed_at, self.environments, self.slot
        return Latest(*observed, run, at, outcome, reason, why, self.doubted)


class Standing(msgspec.Struct, frozen=True):
    claim: Claim
    # The latest observation, whether or not it still stands.
    entry: VerdictEntry | None
    latest: Latest
    flags: tuple[str, ...]

    @property
    def verdict(self) -> Outcome | None:
        void = "edited" in self.flags or "retracted" in self.flags
        return self.entry.verdict if self.entry and not void else None

    @property
    def life(self) -> str:
        """live, retired or removed. Only a live claim counts in totals."""
        if "retired" in self.flags:
            return "retired"
        return "removed" if "missing" in self.flags else "live"

    @property
    def is_live(self) -> bool:
        return self.life == "live"

    @property
    def label(self) -> str:
        """In a word: its verdict, or why it shows none."""
        if not self.is_live:
            return self.life.upper()
        if not self.claim.probes:
            return self.verdict or "UNCHECKED"
        return self.verdict or self.latest.outcome or "NONE"

    @property
    def last_outcome(self) -> Outcome | None:
        if not self.claim.probes:
            return Outcome.UNCHECKED
        if self.latest.outcome:
            return Outcome(self.latest.outcome)
        return self.entry.verdict if self.entry else None

    @property
    def is_due(self) -> bool:
        """Whether `verify --stale` runs it."""
        outdated = not self.verdict or "stale" in self.flags or "erroring" in self.flags
        return bool(self.claim.probes) and outdated
