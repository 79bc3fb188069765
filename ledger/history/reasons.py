"""Finds the stored reasons of one claim's, or one issue's, skips and errors."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field

from ledger.history.index import SWEEP
from ledger.history.reading import History


@dataclass
class Reasons:
    blobs: set[str] = field(default_factory=set)
    # How many stand inside an older run file or listing, where nothing can remove them.
    embedded: int = 0


def stored_reasons(names: Collection[str], history: History) -> Reasons:
    found = Reasons()
    for (record,) in history.index.query("select record from runs"):
        run = json.loads(record)
        for name in names:
            # Every line of a roll is in the `set` of the run that first had it.
            line = run.get("checked", {}).get("set", {}).get(name, {})
            found.embedded += "reason" in line
            if "why" in line:
                found.blobs.add(line["why"])
            blob = run.get("blobs", {}).get(SWEEP + name)
            if blob and (listing := history.blob(blob)):
                found.embedded += sum("reason" in point for point in listing["points"])
                found.blobs.update(listing.get("reasons", {}).values())
    return found
