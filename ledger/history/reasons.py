"""Finds the stored reasons of one claim's, or one issue's, skips and errors."""

from collections.abc import Collection
from dataclasses import dataclass, field

from ledger.history.reading import History
from ledger.history.sweeps import read_listing


@dataclass
class Reasons:
    blobs: set[str] = field(default_factory=set)
    # How many stand inside an older run file or listing, where nothing can remove them.
    embedded: int = 0


def stored_reasons(names: Collection[str], history: History) -> Reasons:
    found = Reasons()
    for run in history.index.runs():
        listings = run.listings
        for name in names:
            line = run.changed_lines.get(name, {})
            if "reason" in line:
                found.embedded += 1
            if "why" in line:
                found.blobs.add(line["why"])
            if name in listings and (listing := read_listing(listings[name], history)):
                found.embedded += sum(point.reason is not None for point in listing.points)
                found.blobs.update(listing.reasons.values())
    return found
