"""What a check can come to, and how strong its evidence is."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple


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


class Judgement(NamedTuple):
    outcome: Outcome
    reason: str
