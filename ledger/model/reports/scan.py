"""What `scan` found."""

from collections.abc import Sequence

from msgspec import Struct

from ledger.model.outcome import Judgement


class Checked(Struct, frozen=True):
    """One use of the vendor's API in the user's code."""

    target: str
    keyword: str | None
    file: str
    line: int
    judgement: Judgement

    @property
    def name(self) -> str:
        return f"{self.target}({self.keyword}=)" if self.keyword else self.target


class Scan(Struct, frozen=True):
    release: str
    uses: Sequence[Checked]
    unread: Sequence[str]
