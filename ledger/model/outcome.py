"""What a check can come to, and how strong its evidence is."""

from collections.abc import Iterable
from enum import StrEnum

from msgspec import Struct

from ledger.model.causes import Cause


class Outcome(StrEnum):
    PASS = "PASS"
    FAIL = "FAIL"
    PARTIAL = "PARTIAL"
    INCONCLUSIVE = "INCONCLUSIVE"
    SKIPPED = "SKIPPED"
    ERROR = "ERROR"
    UNCHECKED = "UNCHECKED"

    @property
    def is_verdict(self) -> bool:
        return self in VERDICTS


VERDICTS = (Outcome.PASS, Outcome.FAIL, Outcome.PARTIAL, Outcome.INCONCLUSIVE)


class Basis(StrEnum):
    """Weakest first."""

    DOCUMENTED = "DOCUMENTED"
    RECOMPUTED = "RECOMPUTED"
    MEASURED = "MEASURED"

    @staticmethod
    def weakest(bases: Iterable["Basis"]) -> "Basis":
        return min(bases, key=_WEAKEST_FIRST.index)


_WEAKEST_FIRST = tuple(Basis)


class Judgement(Struct, frozen=True):
    outcome: Outcome
    reason: str
    cause: Cause | None = None
    # What the claim's author could change to get a verdict.
    advice: str = ""

    @property
    def advised(self) -> str:
        """The reason, and then the advice."""
        if not self.advice:
            return self.reason
        if self.reason.endswith((".", "…", "?", "!")) and self.advice[0].isupper():
            return f"{self.reason} {self.advice}"
        return f"{self.reason}; {self.advice}"
