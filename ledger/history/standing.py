"""Works out where each claim stands."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import timedelta

from msgspec import structs

from ledger.history.reading import History
from ledger.model.claim import Claim
from ledger.model.entry import VerdictEntry
from ledger.model.observation import USUAL_SHELF_DAYS
from ledger.model.outcome import Outcome
from ledger.model.standing import FLAGS, Standing
from ledger.model.times import between, now, parse_duration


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


def standings(claims: Sequence[Claim], history: History, time: str | None = None) -> list[Standing]:
    """Of all the workspace's claims, then of those that only the history still knows."""
    time = time or history.time or now()
    history.load_standing_entries(name for claim in claims for name in claim.names)
    kept, removed = follow_renames(claims, history)
    found = [_standing(claim, history, time) for claim in kept]
    found += [_standing(claim, history, time, missing=True) for claim in removed]
    undermined = _undermined(found)
    for position, standing in enumerate(found):
        if standing.claim.id in undermined:
            flags = _in_order({*standing.flags, "undermined"})
            found[position] = structs.replace(standing, flags=flags)
    return found


def _in_order(flags: set[str]) -> tuple[str, ...]:
    return tuple(flag for flag in FLAGS if flag in flags)


def _standing(claim: Claim, history: History, time: str, missing: bool = False) -> Standing:
    latest = history.latest_of(claim.names)
    entry = history.last_known(latest) if latest.entry else None
    flags = set()
    if history.corrections.retirement_of(claim.names):
        flags.add("retired")
    if latest.outcome == Outcome.ERROR:
        flags.add("erroring")
    # Today's files say nothing about the past.
    if missing and not history.time:
        flags.add("missing")
    if latest.doubted:
        flags.add("gap")
    if entry:
        edited = not missing and entry.differs_from(claim.digests)
        if edited and history.time:
            claim = history.claim_of(entry).changed({"id": claim.id})
        elif edited:
            flags.add("edited")
        if history.corrections.retraction_of(entry):
            flags.add("retracted")
        elif "edited" not in flags:
            age = between(str(latest.observed_at), time)
            flags.update(_flags_of_a_verdict(claim, entry, age, history))
    if "retired" in flags:
        flags -= {"erroring", "missing", "stale"}
    return Standing(claim, entry, latest, _in_order(flags))


def _flags_of_a_verdict(
    claim: Claim, entry: VerdictEntry, age: timedelta, history: History
) -> Iterator[str]:
    shelf_life = _shelf_life(claim, entry)
    if shelf_life is not None and age > shelf_life:
        yield "stale"
    if entry.quoted is False and _quote_stood(claim, entry, history):
        yield "withdrawn"
    if entry.causes == ["unexplained"]:
        yield "flaky"
    if entry.rule_edited:
        yield "rule-edited"
    if any(review.agrees for review in history.corrections.reviews_of(entry)):
        yield "reviewed"


def _shelf_life(claim: Claim, entry: VerdictEntry) -> timedelta | None:
    if claim.shelf_life == "never":
        return None
    if claim.shelf_life:
        return parse_duration(claim.shelf_life)
    if entry.shelf_life_days:
        return timedelta(days=entry.shelf_life_days)
    # A pin does not hold still what a probe finds over the network.
    return timedelta(days=USUAL_SHELF_DAYS) if claim.needs.network else None


def _quote_stood(claim: Claim, entry: VerdictEntry, history: History) -> bool:
    for earlier in history.entries(claim.names):
        if earlier.id == entry.id:
            break
        if isinstance(earlier, VerdictEntry) and earlier.quoted:
            same_words = earlier.digests["quote"] == entry.digests["quote"]
            if same_words and not history.corrections.retraction_of(earlier):
                return True
    return False


def _undermined(found: Sequence[Standing]) -> set[str]:
    """What rests on an undermined claim is undermined too."""
    dependents: dict[str, list[str]] = {}
    for standing in found:
        for name in standing.claim.depends_on:
            dependents.setdefault(name, []).append(standing.claim.id)
    unsound = [s.claim.id for s in found if s.verdict not in (None, Outcome.PASS)]
    undermined: set[str] = set()
    while unsound:
        new = set(dependents.get(unsound.pop(), ())) - undermined
        undermined |= new
        unsound += new
    return undermined
