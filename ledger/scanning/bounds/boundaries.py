"""The release that the code needs, and the one that breaks it. Both sides of each were tried."""

from itertools import islice

from ledger.model.outcome import Outcome
from ledger.scanning.bounds.ladder import Ladder, has_usable_wheel
from ledger.scanning.bounds.mentions import mentioned_in, words_of
from ledger.scanning.bounds.search import Boundary, boundary, spread, widening
from ledger.scanning.use import Use

# How many releases are sampled for a name that both ends of the range lack.
_MOST_SAMPLES = 7
_MOST_NAMED = 3
# Among fewer releases, confirming a guess costs as much as the search.
_WORTH_A_GUESS = 6


def lowest_usable(ladder: Ladder, top: int) -> int | None:
    """The floor or, if that cannot be tried, the lowest allowed release that can be."""
    if ladder.tried(0):
        return 0
    later = _installable(ladder, 0, top + 1)
    places = [0, *(place for place in later if not ladder.releases[place].yanked)]
    failed = 0
    for step in [*widening(len(places)), len(places) - 1]:
        if ladder.tried(places[step]):
            found = boundary(failed, step, lambda step: bool(ladder.tried(places[step])))
            return places[found.after]
        failed = step
    return None


def look_around(ladder: Ladder, low: int, top: int) -> None:
    """For what neither end has, tries the latest release of all, and some in between."""

    def nowhere() -> set[Use]:
        return ladder.lacking(low) - set(_first_with_each(ladder, low))

    members = ladder.trials[low].missing_members
    if nowhere() or members.difference(*(trial.present for trial in ladder.trials.values())):
        ladder.tried(len(ladder.releases) - 1)
    places = [low, *_installable(ladder, low, top), top]
    for step in islice(spread(0, len(places) - 1), _MOST_SAMPLES):
        if nowhere():
            ladder.tried(places[step])


def rise(ladder: Ladder, low: int) -> int:
    """Climbs for as long as a later release has something that the one reached lacks."""
    while True:
        if not (found := _first_with_each(ladder, low)):
            return low
        high = max(found.values())
        wanted = ladder.lacking(low) & ladder.sound(high)
        low = _narrow(ladder, low, high, wanted, to_lacking=False)


def first_break(ladder: Ladder, good: int, top: int) -> int | None:
    """The first allowed release after `good` to lack something that `good` does not."""
    if good >= top or not ladder.tried(top):
        return None
    if not (lost := ladder.lacking(top) - ladder.lacking(good)):
        return None
    rows = ladder.rows(good).items()
    had = {use for use, row in rows if row.judgement.outcome is Outcome.PASS}
    return _narrow(ladder, good, top, had | lost, to_lacking=True)


def _first_with_each(ladder: Ladder, low: int) -> dict[Use, int]:
    """For each use that fails at `low`, the first later release so far tried where it does not."""
    lacking = ladder.lacking(low)
    later = sorted((place for place in ladder.trials if place > low), reverse=True)
    return {use: place for place in later for use in lacking & ladder.sound(place)}


def _narrow(ladder: Ladder, low: int, high: int, wanted: set[Use], *, to_lacking: bool) -> int:
    """The first place after `low` where `wanted` are seen to go missing, or to be there."""
    places = [low, *_installable(ladder, low, high), high]

    def has_changed(step: int) -> bool | None:
        lacks = ladder.lacks_any(places[step], wanted)
        return None if lacks is None else lacks == to_lacking

    known = Boundary(0, len(places) - 1)
    if len(places) >= _WORTH_A_GUESS and (guess := _guess(ladder, places, wanted, to_lacking)):
        ladder.try_together(*(places[step] for step in guess))
        for step in guess:
            known = known.narrowed(step, has_changed(step))
    before, after = (places[step] for step in boundary(*known, has_changed))
    if untried := [release.version for release in ladder.releases[before + 1 : after]]:
        which = ", ".join(untried)
        if len(untried) > _MOST_NAMED:
            which = f"{untried[0]} to {untried[-1]}"
        seen = f"{ladder.releases[before].version} and {ladder.releases[after].version}"
        ladder.notes.append(f"The change lies between {seen}; {which} could not be tried.")
    return after


def _guess(
    ladder: Ladder, places: list[int], wanted: set[Use], to_lacking: bool
) -> Boundary | None:
    """Where the releases' source starts, or ceases, to mention the names. Nothing is installed."""
    missing = {name for trial in ladder.trials.values() for name in trial.missing_members}
    members = words_of(use for use in ladder.uses if use.dotted in missing)
    words = words_of(wanted) | members

    def mentions(step: int) -> set[str] | None:
        return mentioned_in(ladder.releases[places[step]], words, ladder.bench.run)

    first, last = mentions(0), mentions(len(places) - 1)
    if first is None or last is None:
        return None
    telling = words_of(wanted) & (first - last if to_lacking else last - first)
    members_unseen = members - first - last

    def has_changed(step: int) -> bool | None:
        if (found := mentions(step)) is None:
            return None
        # A member that both ends lack counts as missing only once a release is seen to have it.
        if found & members_unseen:
            members_unseen.difference_update(found)
            ladder.tried(places[step])
        return (telling <= found) != to_lacking

    return boundary(0, len(places) - 1, has_changed) if telling else None


def _installable(ladder: Ladder, low: int, high: int) -> list[int]:
    return [place for place in range(low + 1, high) if has_usable_wheel(ladder.releases[place])]
