"""What `scan` found."""

from collections.abc import Sequence
from dataclasses import dataclass

from ledger.model.outcome import Judgement, Outcome


@dataclass(frozen=True)
class Checked:
    """One use of the vendor's API in the user's code."""

    target: str
    keyword: str | None
    file: str
    line: int
    judgement: Judgement

    @property
    def name(self) -> str:
        return f"{self.target}({self.keyword}=)" if self.keyword else self.target


@dataclass(frozen=True)
class Scan:
    release: str
    uses: Sequence[Checked]
    unread: Sequence[str]

    @property
    def has_errors(self) -> bool:
        return any(use.judgement.outcome is Outcome.ERROR for use in self.uses)

    @property
    def has_failures(self) -> bool:
        return any(use.judgement.outcome is Outcome.FAIL for use in self.uses)
