"""Which releases to try, to find where a fault begins and ends without trying them all."""

from collections.abc import Sequence
from itertools import pairwise

from ledger.model.entry import JudgedEntry
from ledger.model.outcome import Outcome
from ledger.model.sweep import Point

MOST_TRIED = 20


def is_affected(point: Point, fault: JudgedEntry) -> bool | None:
    """None if that is unknown. A fault in a vendor's words is not where the words are not."""
    if point.verdict is Outcome.PASS or (fault.quoted and point.quoted is False):
        return False
    return True if point.verdict is Outcome.FAIL else None


def next_release(line: Sequence[Point], fault: JudgedEntry) -> str | None:
    """The newest; then ever longer steps back from the fault; then halves of what lies between.

    Starting near the fault, and not in the middle, finds a name that had only a short life.
    """
    seen = {n: is_affected(point, fault) for n, point in enumerate(line) if point.outcome}
    start = [point.version for point in line].index(fault.release or "")
    if len(seen) >= MOST_TRIED:
        return None
    if len(line) - 1 not in seen:
        return line[-1].version
    if False not in (affected for n, affected in seen.items() if n < start):
        steps = (max(start - 2**power, 0) for power in range(start.bit_length() + 1))
        if (back := next((n for n in steps if n not in seen), None)) is not None:
            return line[back].version
    for low, high in pairwise(sorted(seen)):
        if high - low > 1 and seen[low] != seen[high] and (seen[low] or seen[high]):
            return line[(low + high) // 2].version
    return None
