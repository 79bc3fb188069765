"""The release that the code needs, and the one that breaks it. Both sides of each were tried."""

from collections.abc import Iterator, Sequence
from itertools import islice

from packaging.version import Version

from ledger.model.outcome import Outcome
from ledger.scanning.releases.halving import MOST_SAMPLES, boundary, likeliest
from ledger.scanning.releases.trials import ReleaseTrials, has_usable_wheel
from ledger.scanning.releases.wheels import mentioned_in, words_of
from ledger.uses.records import Use

_MOST_NAMED = 3
# Among fewer releases, confirming a guess costs as much as the search.
_WORTH_A_GUESS = 6


def lowest_usable(trials: ReleaseTrials, top: int) -> int | None:
    """The floor or, if that cannot be tried, the lowest allowed release that can be."""
    if trials.tried(0):
        return 0
    later = _installable(trials, 0, top + 1)
    places = [0, *(place for place in later if not trials.releases[place].yanked)]
    starts = _series_starts(trials, places)
    failed = 0
    for step in [*(starts[number] for number in _widening(len(starts))), len(places) - 1]:
        if trials.tried(places[step]):
            _, first = boundary(failed, step, lambda step: bool(trials.tried(places[step])), starts)
            return places[first]
        failed = step
    return None


def sample_for_missing(trials: ReleaseTrials, low: int, top: int) -> None:
    """For what neither end has, tries the latest release of all, and some in between."""

    def nowhere() -> set[Use]:
        return trials.lacking(low) - set(_first_with_each(trials, low))

    members = trials.done[low].missing_members
    if nowhere() or members.difference(*(trial.present for trial in trials.done.values())):
        trials.tried(len(trials.releases) - 1)
    places = [low, *_installable(trials, low, top), top]
    samples = likeliest(0, len(places) - 1, _series_starts(trials, places))
    for step in islice(samples, MOST_SAMPLES):
        if nowhere():
            trials.tried(places[step])


def lowest_sufficient(trials: ReleaseTrials, low: int) -> int:
    """Climbs for as long as a later release has something that the one reached lacks."""
    while True:
        if not (found := _first_with_each(trials, low)):
            return low
        high = max(found.values())
        wanted = trials.lacking(low) & trials.sound(high)
        low = _narrow(trials, low, high, wanted, to_lacking=False)


def first_break(trials: ReleaseTrials, good: int, top: int) -> int | None:
    """The first allowed release after `good` to lack something that `good` does not."""
    if good >= top or not trials.tried(top):
        return None
    if not (lost := trials.lacking(top) - trials.lacking(good)):
        return None
    rows = trials.rows(good).items()
    had = {use for use, row in rows if row.judgement.outcome is Outcome.PASS}
    return _narrow(trials, good, top, had | lost, to_lacking=True)


def turning_points(trials: ReleaseTrials, place: int) -> dict[Use, int]:
    """For each use that fails there and works in an earlier release, the first that broke it."""
    points: dict[Use, int] = {}
    for use in sorted(trials.lacking(place), key=repr):
        if working := [each for each in trials.done if each < place and use in trials.sound(each)]:
            points[use] = _narrow(trials, max(working), place, {use}, to_lacking=True)
    return points


def _first_with_each(trials: ReleaseTrials, low: int) -> dict[Use, int]:
    """For each use that fails at `low`, the first later release so far tried where it does not."""
    lacking = trials.lacking(low)
    later = sorted((place for place in trials.done if place > low), reverse=True)
    return {use: place for place in later for use in lacking & trials.sound(place)}


def _narrow(
    trials: ReleaseTrials, low: int, high: int, wanted: set[Use], *, to_lacking: bool
) -> int:
    """The first place after `low` where `wanted` are seen to go missing, or to be there."""
    places = [low, *_installable(trials, low, high), high]

    def has_changed(step: int) -> bool | None:
        lacks = trials.lacks_any(places[step], wanted)
        return None if lacks is None else lacks == to_lacking

    def within_tried(first: int, last: int) -> tuple[int, int]:
        """The releases that have been tried already cost nothing."""
        for step in range(first + 1, last):
            if places[step] in trials.done and (changed := has_changed(step)) is not None:
                if changed:
                    return first, step
                first = step
        return first, last

    first, last = within_tried(0, len(places) - 1)
    left = places[first : last + 1]
    if len(left) >= _WORTH_A_GUESS and (guess := _guess(trials, left, wanted, to_lacking)):
        trials.try_together(*(left[step] for step in guess))
        first, last = within_tried(first, last)
    steps = boundary(first, last, has_changed, _series_starts(trials, places))
    before, after = (places[step] for step in steps)
    if untried := [release.version for release in trials.releases[before + 1 : after]]:
        which = ", ".join(untried)
        if len(untried) > _MOST_NAMED:
            which = f"{untried[0]} to {untried[-1]}"
        seen = f"{trials.releases[before].version} and {trials.releases[after].version}"
        trials.notes.append(f"The change lies between {seen}; {which} could not be tried.")
    return after


def _guess(
    trials: ReleaseTrials, places: list[int], wanted: set[Use], to_lacking: bool
) -> tuple[int, int] | None:
    """Where the releases' source starts, or ceases, to mention the names. Nothing is installed."""
    missing = {name for trial in trials.done.values() for name in trial.missing_members}
    members = words_of(use for use in trials.uses if use.dotted in missing)
    words = words_of(wanted) | members

    def mentions(step: int) -> set[str] | None:
        return mentioned_in(trials.releases[places[step]], words, trials.context.run)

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
            trials.tried(places[step])
        return (telling <= found) != to_lacking

    if not telling:
        return None
    return boundary(0, len(places) - 1, has_changed, _series_starts(trials, places))


def _installable(trials: ReleaseTrials, low: int, high: int) -> list[int]:
    return [place for place in range(low + 1, high) if has_usable_wheel(trials.releases[place])]


def _series_starts(trials: ReleaseTrials, places: Sequence[int]) -> list[int]:
    """The steps at which a series such as 4.2 begins. A patch release seldom changes an API."""
    series = [Version(trials.releases[place].version).release[:2] for place in places]
    return [step for step in range(len(places)) if not step or series[step] != series[step - 1]]


def _widening(count: int) -> Iterator[int]:
    """0, 1, 2, 4, 8 and so on, below `count`."""
    place = 0
    while place < count:
        yield place
        place = place * 2 or 1
