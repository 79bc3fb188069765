"""Which place in a row of releases to try next. Nothing here knows what a release is."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise

from ledger.model.outcome import Outcome

# How many places are sampled for a name that both ends lack.
MOST_SAMPLES = 7
# Of places in a row that cannot be tried, before a search gives up narrowing.
MOST_MISSES = 8


def next_steps(outcomes: Sequence[Outcome | None]) -> list[int]:
    """To find every turn: the ends, then each stretch whose ends differ. None is for untried."""
    last = len(outcomes) - 1
    if ends := [step for step in {0, last} if outcomes and not outcomes[step]]:
        return ends
    tried = [step for step, outcome in enumerate(outcomes) if outcome]
    turns = [(low, high) for low, high in pairwise(tried) if outcomes[low] != outcomes[high]]
    turns = [(low, high) for low, high in turns if high - low > 1]
    steps = [(low + high) // 2 for low, high in turns]
    if len(turns) == 1:
        # A try is mostly waiting for the index, so two at once take no longer than one.
        [(low, high)] = turns
        third = (high - low + 1) // 3
        steps = sorted({low + third, high - third})
    if steps or Outcome.PASS in outcomes:
        return steps
    # A name may have come and gone between two releases that lack it.
    return [step for step in islice(spread(0, last), MOST_SAMPLES) if not outcomes[step]][:2]


def boundary(
    before: int, after: int, has_changed: Callable[[int], bool | None], likely: Sequence[int] = ()
) -> tuple[int, int]:
    """It has not changed at `before`, and has at `after`. None is for a place with no answer.

    Gives the nearest two places with answers. Any between them have none, or were given up on.
    The `likely` places are asked first.
    """
    while True:
        for place in islice(likeliest(before, after, likely), MOST_MISSES):
            if (changed := has_changed(place)) is not None:
                before, after = (before, place) if changed else (place, after)
                break
        else:
            return before, after


def likeliest(low: int, high: int, likely: Sequence[int]) -> Iterator[int]:
    """Every place between two, and first those that would show a change at a likely place."""
    first = [place for place in likely if low < place < high]
    first = [first[number] for number in spread(-1, len(first))]
    if high in likely and high - 1 > low and high - 1 not in first:
        first.append(high - 1)
    yield from first
    yield from (place for place in spread(low, high) if place not in first)


def spread(low: int, high: int) -> Iterator[int]:
    """Every place between two: the middle, then the middle of each half, and so on."""
    stretches = deque([(low, high)])
    while stretches:
        low, high = stretches.popleft()
        if high - low > 1:
            middle = (low + high) // 2
            yield middle
            stretches += [(middle, high), (low, middle)]
