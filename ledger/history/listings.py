"""A sweep's listing, as it is stored: every release, and what became of those with no verdict."""

from msgspec import Struct, convert, structs

from ledger.history.reading import History
from ledger.model.outcome import Outcome
from ledger.model.sweep import Point


class ListedPoint(Struct, frozen=True, omit_defaults=True):
    version: str
    day: str | None = None
    yanked: bool = False
    parents: list[str] = []
    asked: bool = True
    left_out: str | None = None
    outcome: Outcome | None = None
    quoted: bool | None = None
    # Only in older listings.
    reason: str | None = None

    @classmethod
    def of(cls, point: Point) -> "ListedPoint":
        """Verdicts and reasons stay where corrections reach them."""
        listed = cls(point.version, point.day, point.yanked, list(point.parents), point.asked)
        if point.entry:
            return listed
        return structs.replace(
            listed, left_out=point.left_out, outcome=point.outcome, quoted=point.quoted
        )

    def as_point(self) -> Point:
        return Point(**structs.asdict(self))


class Listing(Struct, frozen=True, omit_defaults=True):
    sweep: str
    axis: str
    points: list[ListedPoint]
    # By version, the blob that says why there is no verdict.
    reasons: dict[str, str] = {}


def read_listing(blob: str, history: History) -> Listing | None:
    """None if it is missing."""
    stored = history.blob(blob)
    return convert(stored, Listing) if stored else None
