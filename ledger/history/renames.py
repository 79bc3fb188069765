"""Which of the history's names are one claim, when `formerly` no longer tells all of it."""

from collections.abc import Iterable, Mapping, Sequence

from ledger.history.reading import History
from ledger.model.claim import Claim


def follow_renames(claims: Sequence[Claim], history: History) -> tuple[list[Claim], list[Claim]]:
    """The workspace's claims and the removed ones, each with every id that it is known to have had.

    No id belongs to two of them.
    """
    present = {name for claim in claims for name in claim.names}
    absent = {
        name: history.claim_of(entry)
        for name, latest in sorted(history.latest.items())
        if name not in present and (entry := history.last_known(latest))
    }
    if not absent:
        return list(claims), []
    links, taken = _links(absent, history), set(present)

    def with_earlier(claim: Claim, names: Sequence[str]) -> Claim:
        found = list(names)
        for name in found:
            earlier = sorted(links.get(name, set()) - taken)
            taken.update(earlier)
            found += earlier
        if tuple(found) == claim.names:
            return claim
        return claim.changed({"id": found[0], "formerly": found[1:] or None})

    kept = [with_earlier(claim, claim.names) for claim in claims]
    removed = []
    # A removed claim goes by the last id under which it ran.
    for name in sorted(absent, key=lambda name: -history.latest[name].attempted_run):
        if name not in taken:
            taken.add(name)
            removed.append(with_earlier(absent[name], [name]))
    return kept, sorted(removed, key=lambda claim: claim.id)


def _links(absent: Mapping[str, Claim], history: History) -> dict[str, set[str]]:
    links: dict[str, set[str]] = {}
    for one, other in _pairs(absent, history):
        if one != other:
            links.setdefault(one, set()).add(other)
            links.setdefault(other, set()).add(one)
    return links


def _pairs(absent: Mapping[str, Claim], history: History) -> Iterable[tuple[str, str]]:
    """A renamed claim confirms its old entry, or adds one that follows it and has `formerly`."""
    for name, latest in history.latest.items():
        if entry := history.last_known(latest):
            yield name, entry.claim
    yield from history.index.continued_names()
    for name, recorded in absent.items():
        yield from ((name, earlier) for earlier in recorded.names)
