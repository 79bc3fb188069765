"""Reads a claim's last sweep from the history."""

from dataclasses import replace

from ledger.history.reading import History
from ledger.model.claim import Claim
from ledger.model.entry import Entry
from ledger.model.outcome import Outcome
from ledger.model.sweep import PASSED_OVER as PASSED_OVER
from ledger.model.sweep import Point as Point
from ledger.model.sweep import Range as Range
from ledger.model.sweep import Sweep as Sweep


def swept_entries(claim: Claim, axis: str, history: History) -> dict[str, Entry]:
    """The latest entry for each release, retracted or not, of this claim as it is now."""
    key = claim.sweep_key(axis)
    entries = (entry for entry in history.entries(claim.names) if entry.kind == "release")
    return {entry.get("point"): entry for entry in entries if entry.get("sweep") == key}


def last_listing(claim: Claim, history: History) -> str | None:
    sql = "select run, listing from sweeps where about = ?"
    found = [row for name in claim.names for row in history.index.query(sql, name)]
    return str(max(found)[1]) if found else None


def recorded_sweep(claim: Claim, history: History, only: str | None = None) -> Sweep | None:
    """The claim's last sweep, unless the claim was edited since."""
    name = last_listing(claim, history)
    if not name or not (listing := history.blob(name)):
        return None
    if only not in (None, axis := listing["axis"]):
        return None
    if (axis == "release" and not claim.get("package")) or listing["sweep"] != claim.sweep_key(
        axis
    ):
        return None
    entries, points = swept_entries(claim, axis, history), []
    for listed in listing["points"]:
        point = Point(**listed | {"outcome": listed.get("outcome") and Outcome(listed["outcome"])})
        if why := listing.get("reasons", {}).get(point.version):
            point = replace(point, reason=history.reason(why))
        entry = entries.get(point.version)
        stands = entry and not history.corrections.retraction_of(entry)
        points.append(point.judged_by(entry) if entry and stands else point)
    return Sweep(claim, axis, points)
