"""What a check can come to, and how strong its evidence is."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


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
        return min(bases, key=list(Basis).index)


@dataclass(frozen=True)
class Judgement:
    outcome: Outcome
    reason: str
