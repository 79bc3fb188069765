"""A sweep as it is stored: a listing of every release, and what became of those with no verdict."""

from msgspec import Struct, convert, structs
from msgspec.structs import replace

from ledger.history.reading import History
from ledger.model.claim import Claim
from ledger.model.entry import ReleaseEntry
from ledger.model.outcome import Outcome
from ledger.model.sweep import Point, Sweep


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


def swept_entries(claim: Claim, axis: str, history: History) -> dict[str, ReleaseEntry]:
    """The latest entry for each release, retracted or not, of this claim as it is now."""
    return history.swept_entries(claim.names, claim.sweep_key(axis))


def recorded_sweep(claim: Claim, history: History, only: str | None = None) -> Sweep | None:
    """The claim's last sweep, unless the claim was edited since."""
    blob = history.index.last_listing(claim.names)
    listing = read_listing(blob, history) if blob else None
    if not listing or only not in (None, listing.axis):
        return None
    if listing.axis == "release" and not claim.package:
        return None
    if listing.sweep != claim.sweep_key(listing.axis):
        return None
    entries, points = history.swept_entries(claim.names, listing.sweep), []
    for listed in listing.points:
        point = Point(**structs.asdict(listed))
        if why := listing.reasons.get(point.version):
            point = replace(point, reason=history.reason(why))
        entry = entries.get(point.version)
        if entry and not history.corrections.retraction_of(entry):
            point = point.judged_by(entry)
        points.append(point)
    return Sweep(claim, listing.axis, points)
