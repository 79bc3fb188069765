"""What `scan` found."""

from collections.abc import Sequence
from dataclasses import dataclass

from ledger.model.outcome import Judgement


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
