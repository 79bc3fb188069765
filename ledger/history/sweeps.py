"""Reads a claim's last sweep from the history."""

from dataclasses import replace

from ledger.history.listings import read_listing
from ledger.history.reading import History
from ledger.model.claim import Claim
from ledger.model.entry import ReleaseEntry
from ledger.model.sweep import Sweep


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
        point = listed.as_point()
        if why := listing.reasons.get(point.version):
            point = replace(point, reason=history.reason(why))
        entry = entries.get(point.version)
        if entry and not history.corrections.retraction_of(entry):
            point = point.judged_by(entry)
        points.append(point)
    return Sweep(claim, listing.axis, points)
