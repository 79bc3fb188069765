"""From what a user typed to claims, entries and stored reasons."""

from collections.abc import Collection
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from ledger.history.reading import History
from ledger.history.standing import standings
from ledger.history.sweeps import read_listing
from ledger.model.entry import Entry
from ledger.model.errors import LedgerError
from ledger.model.issues import IssueRef
from ledger.model.standing import Standing
from ledger.model.values import did_you_mean

if TYPE_CHECKING:
    from ledger.claims.workspace import Selection, Workspace


class Found(msgspec.Struct, frozen=True):
    """A claim and the entry that was asked for, which for a claim's id is its latest."""

    standing: Standing | None
    entry: Entry | None


def selected_standings(
    workspace: "Workspace", history: History, selection: "Selection"
) -> list[Standing]:
    everything = standings(workspace.claims, history)
    if not selection:
        return everything
    chosen = {claim.id for claim in selection.apply([standing.claim for standing in everything])}
    return [standing for standing in everything if standing.claim.id in chosen]


def by_name(workspace: "Workspace", history: History) -> dict[str, Standing]:
    return {name: s for s in standings(workspace.claims, history) for name in s.claim.names}


def find(workspace: "Workspace", history: History, name: str) -> Found:
    known = by_name(workspace, history)
    if name in known:
        return Found(known[name], known[name].entry)
    if entry := history.find(name):
        return Found(known.get(entry.about or ""), entry)
    raise LedgerError(f'there is no claim or entry "{name}".{did_you_mean(name, known)}')


def find_entry(workspace: "Workspace", history: History, name: str) -> Entry:
    """For corrections, which must name the very entry that they mean."""
    if entry := history.find(name):
        return entry
    latest = find(workspace, history, name).entry
    its = f"; its latest entry is {latest.short_id}" if latest else ""
    raise LedgerError(f"{name} is a claim, not an entry{its}. `ledger log {name}` lists them.")


def entries_named(workspace: "Workspace", history: History, name: str | None) -> list[Entry]:
    if name is None:
        return list(history.entries())
    if issue := IssueRef.among_names(name):
        return history.story([issue.key])
    found = find(workspace, history, name)
    if found.standing:
        return history.story(found.standing.claim.names)
    return [found.entry] if found.entry else []


class Reasons(Struct):
    blobs: set[str] = set()
    # How many stand inside an older run file or listing, where nothing can remove them.
    embedded: int = 0


def stored_reasons(names: Collection[str], history: History) -> Reasons:
    """Of one claim's, or one issue's, skips and errors."""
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
