"""From what a user typed to claims and entries."""

from dataclasses import dataclass

from ledger.claims.workspace import Selection, Workspace
from ledger.history.reading import History
from ledger.history.standing import Standing, standings
from ledger.model.entry import Entry
from ledger.model.errors import LedgerError
from ledger.model.values import did_you_mean


@dataclass(frozen=True)
class Found:
    """A claim and the entry that was asked for, which for a claim's id is its latest."""

    standing: Standing | None
    entry: Entry | None


def selected_standings(
    workspace: Workspace, history: History, selection: Selection
) -> list[Standing]:
    return standings(workspace.select(selection), history)


def find(workspace: Workspace, history: History, name: str) -> Found:
    known = {s.claim.id: s for s in standings(workspace.claims, history)}
    if name in known:
        return Found(known[name], known[name].entry)
    if entry := history.find(name):
        return Found(known.get(entry.about or ""), entry)
    raise LedgerError(f'there is no claim or entry "{name}".{did_you_mean(name, known)}')


def log(workspace: Workspace, history: History, name: str | None) -> list[Entry]:
    if name is None:
        return list(history.entries())
    standing = find(workspace, history, name).standing
    return list(history.entries(standing.claim.names if standing else [name]))
