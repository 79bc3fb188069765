"""Where a claim stands: its verdict and flags, worked out once for every page and report."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from ledger.model.claim import Claim
from ledger.model.entry import Entry, ReleaseEntry, VerdictEntry
from ledger.model.outcome import Outcome
from ledger.model.sweep import Point, Sweep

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


class Latest(Struct, frozen=True):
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


class State(Struct, frozen=True):
    standing: Standing
    # Its last sweep, with the verdicts that `verify` gave taken in. None if it was never swept.
    sweep: Sweep | None
    # Every release or commit that is known, oldest first, whether it was swept or not.
    points: Sequence[Point]

    @property
    def axis(self) -> str:
        return self.sweep.axis if self.sweep else "release"

    def sweep_beside(self, entry: Entry) -> Sweep | None:
        """The sweep, if it is about what this entry checked. The claim may have been edited."""
        if self.sweep and isinstance(entry, ReleaseEntry):
            fits = entry.sweep == self.sweep.claim.sweep_key(self.sweep.axis)
        else:
            stands = self.standing.verdict is not None and entry == self.standing.entry
            fits = stands or any(point.entry == entry for point in self.points)
        return self.sweep if fits else None

    @property
    def newest(self) -> Point | None:
        """The newest release or commit that has a verdict."""
        line = self.sweep.line if self.sweep else self.points
        return next((point for point in reversed(line) if point.verdict), None)

    @property
    def newest_differs(self) -> Point | None:
        """The newest release tried, if its verdict is not the standing one."""
        newest, verdict = self.newest, self.standing.verdict
        if not newest or not verdict or (self.sweep and self.sweep.overtaken):
            return None
        return newest if newest.verdict is not verdict else None
