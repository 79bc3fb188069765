"""Works out where each claim stands."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from ledger.history.reading import History
from ledger.model.claim import Claim
from ledger.model.entry import Entry
from ledger.model.observation import USUAL_SHELF_DAYS
from ledger.model.outcome import Outcome
from ledger.model.standing import FLAGS as FLAGS
from ledger.model.standing import Standing as Standing
from ledger.model.times import between, now, parse_duration


def standings(claims: Sequence[Claim], history: History, time: str | None = None) -> list[Standing]:
    """Of all the workspace's claims, then of those that only the history still knows."""
    time = time or history.time or now()
    found = [_standing(claim, history, time) for claim in claims]
    found += [_standing(claim, history, time, missing=True) for claim in _missing(claims, history)]
    undermined = _undermined(found)
    return [
        replace(s, flags=tuple(f for f in FLAGS if f in s.flags or f == "undermined"))
        if s.claim.id in undermined
        else s
        for s in found
    ]


def _missing(claims: Sequence[Claim], history: History) -> Iterator[Claim]:
    present = {name for claim in claims for name in claim.names}
    absent = {
        name: entry
        for name, latest in sorted(history.latest.items())
        if name not in present and "#" not in name and (entry := history.last_known(latest))
    }
    # A claim that was renamed and then removed is one claim, not two.
    renamed = {entry.about for name, entry in absent.items() if entry.about != name}
    recorded = {name: history.claim_of(entry) for name, entry in absent.items()}
    renamed |= {name for claim in recorded.values() for name in claim.names[1:]}
    for name, claim in recorded.items():
        if name not in renamed:
            earlier = [other for other in claim.names if other != name and other not in present]
            yield claim.changed({"id": name, "formerly": earlier or None})


def _standing(claim: Claim, history: History, time: str, missing: bool = False) -> Standing:
    latest, corrections = history.latest_of(claim.names), history.corrections
    entry = history.entry(latest.entry) if latest.entry else None
    retired = corrections.retirement_of(claim.names)
    flags = {
        "erroring": latest.outcome == Outcome.ERROR and not retired,
        # Today's files say nothing about the past.
        "missing": missing and not retired and not history.time,
        "retired": bool(retired),
        "gap": bool(latest.doubted),
    }
    if entry:
        edited = not missing and bool(entry.differs_from(claim.digests))
        if edited and history.time:
            claim = history.claim_of(entry).changed({"id": claim.id})
        age, shelf_life = between(str(latest.observed_at), time), _shelf_life(claim, entry)
        retracted = bool(corrections.retraction_of(entry))
        flags |= {"edited": edited and not history.time, "retracted": retracted}
        if not (flags["edited"] or retracted):
            flags |= {
                "stale": shelf_life is not None and age > shelf_life and not retired,
                "withdrawn": entry.get("quoted") is False and _quote_stood(claim, entry, history),
                "flaky": entry.get("causes") == ["unexplained"],
                "rule-edited": bool(entry.get("rule_edited")),
                "reviewed": any(review.get("agrees") for review in corrections.reviews_of(entry)),
            }
    return Standing(claim, entry, latest, tuple(filter(flags.get, FLAGS)))


def _shelf_life(claim: Claim, entry: Entry) -> timedelta | None:
    if written := claim.get("shelf_life"):
        return None if written == "never" else parse_duration(written)
    # A pin does not hold still what a probe finds over the network.
    days = entry.get("keeps") or (USUAL_SHELF_DAYS if claim.needs_network else None)
    return timedelta(days=days) if days else None


def _quote_stood(claim: Claim, entry: Entry, history: History) -> bool:
    for earlier in history.entries(claim.names):
        if earlier.id == entry.id:
            break
        if earlier.kind == "verdict" and earlier.get("quoted"):
            same_words = earlier.get("digests")["quote"] == entry.get("digests")["quote"]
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
