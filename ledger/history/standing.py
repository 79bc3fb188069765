"""Where each claim stands: its verdict, if one stands, and its flags."""

from collections.abc import Sequence
from dataclasses import dataclass

from ledger.history.reading import History
from ledger.history.rolls import Latest
from ledger.model.claim import Claim
from ledger.model.entry import Entry
from ledger.model.outcome import Outcome


@dataclass(frozen=True)
class Standing:
    claim: Claim
    # The latest observation, whether or not it still stands.
    entry: Entry | None
    latest: Latest
    flags: tuple[str, ...]

    @property
    def verdict(self) -> Outcome | None:
        return self.entry.verdict if self.entry and "edited" not in self.flags else None

    @property
    def last_outcome(self) -> Outcome | None:
        if not self.claim.probes:
            return Outcome.UNCHECKED
        if self.latest.outcome:
            return Outcome(self.latest.outcome)
        return self.entry.verdict if self.entry else None


def standings(claims: Sequence[Claim], history: History) -> list[Standing]:
    found = []
    for claim in claims:
        latest = history.latest_of(claim.names)
        entry = history.entry(latest.entry) if latest.entry else None
        flags = {
            "erroring": latest.outcome == Outcome.ERROR,
            "edited": entry and entry.differs_from(claim.digests),
        }
        found.append(Standing(claim, entry, latest, tuple(flag for flag in flags if flags[flag])))
    return found
