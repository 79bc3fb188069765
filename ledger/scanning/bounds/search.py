"""Finds where in a list of releases something changes, when some of them cannot be tried."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

# Of releases in a row that cannot be tried, before the search gives up narrowing.
MOST_MISSES = 8


class Boundary(NamedTuple):
    """Two places that were both tried. Any between them could not be, or were given up on."""

    before: int
    after: int

    def narrowed(self, place: int, has_changed: bool | None) -> "Boundary":
        if has_changed is None or not self.before < place < self.after:
            return self
        return Boundary(self.before, place) if has_changed else Boundary(place, self.after)


def boundary(before: int, after: int, has_changed: Callable[[int], bool | None]) -> Boundary:
    """It has not changed at `before`, and has at `after`. None is for a place with no answer."""
    while True:
        for place in islice(spread(before, after), MOST_MISSES):
            if (changed := has_changed(place)) is not None:
                before, after = (before, place) if changed else (place, after)
                break
        else:
            return Boundary(before, after)


def spread(low: int, high: int) -> Iterator[int]:
    """Every place between two: the middle, then the middle of each half, and so on."""
    stretches = deque([(low, high)])
    while stretches:
        low, high = stretches.popleft()
        if high - low > 1:
            middle = (low + high) // 2
            yield middle
            stretches += [(middle, high), (low, middle)]


def widening(count: int) -> Iterator[int]:
    """0, 1, 2, 4, 8 and so on, below `count`."""
    place = 0
    while place < count:
        yield place
        place = place * 2 or 1
