"""A claim across releases or commits, the ranges that its verdicts form, and their wording."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from ledger.model.claim import Claim
from ledger.model.entry import JudgedEntry
from ledger.model.outcome import Outcome

T = TypeVar("T")
# Releases that nobody gets unless they ask. A range runs past them; past no other gap.
PASSED_OVER = ("yanked", "pre-release")


class Point(Struct, frozen=True):
    version: str
    day: str | None = None
    yanked: bool = False
    left_out: str | None = None
    outcome: Outcome | None = None
    reason: str | None = None
    quoted: bool | None = None
    entry: JudgedEntry | None = None
    # Whether this run was asked about it; the listing has every release.
    asked: bool = True
    # False if only `verify` met it. Nobody then knows which releases came just before it.
    is_listed: bool = True
    # Of a commit: the earlier points that it was made from.
    parents: Sequence[str] = ()

    @property
    def verdict(self) -> Outcome | None:
        return self.outcome if self.outcome and self.outcome.is_verdict else None

    def judged_by(self, entry: JudgedEntry) -> "Point":
        judged = replace(self, outcome=entry.verdict, quoted=entry.quoted, entry=entry)
        return replace(judged, left_out=None, reason=None, asked=True)


class Range(Struct, frozen=True):
    first: str
    last: str
    # Whether it reaches the newest release.
    ongoing: bool = False
    # What lies just beyond that end is unknown, so the end is not where anything changed.
    open_start: bool = False
    open_end: bool = False

    @property
    def ends(self) -> str:
        return self.first if self.first == self.last else f"{self.first} to {self.last}"

    def __str__(self) -> str:
        if self.ongoing:
            return f"since {self.first} or earlier" if self.open_start else f"since {self.first}"
        return f"in {self.ends}" if self.first == self.last else self.ends


class Sweep(Struct, frozen=True, dict=True):
    claim: Claim
    # "release" or "commit"
    axis: str
    points: Sequence[Point]
    # The standing verdict is another, at a commit that is not listed. So no range is ongoing.
    overtaken: bool = False

    @cached_property
    def line(self) -> list[Point]:
        """The points that ranges run over, oldest first."""
        if self.axis == "release":
            return [point for point in self.points if point.left_out not in PASSED_OVER]
        # One line of ancestry. At a merge it follows the parent that the verdict came from, so a
        # change is laid to the commit that made it, and an old side branch is no change at all.
        by_version = {point.version: point for point in self.points}
        line = list(self.points[-1:])
        while line and (parents := [by_version[name] for name in line[-1].parents]):
            line.append(next((p for p in parents if p.verdict == line[-1].verdict), parents[0]))
        return line[::-1]

    @property
    def turns(self) -> list[tuple[str, Point]]:
        """Where the claim is known to have come to hold, and to have ceased to."""
        turns = []
        for place, point in enumerate(self.line):
            holds = _holds(point)
            if holds is not None and self._is_known_before(place, _holds):
                held = place > 0 and _holds(self.line[place - 1])
                if held != holds:
                    turns.append(("came" if holds else "went", point))
        return turns

    def ranges(self, value: Callable[[Point], T | None]) -> Iterator[tuple[T, Range]]:
        """The runs of neighbours with the same value. None (unknown) and False form none."""
        line = self.line
        for shared, group in groupby(range(len(line)), lambda place: value(line[place])):
            places = list(group)
            if shared:
                first, last = places[0], places[-1]
                span = Range(
                    line[first].version,
                    line[last].version,
                    ongoing=last == len(line) - 1 and not self.overtaken,
                    open_start=not self._is_known_before(first, value),
                    open_end=not self._is_known_after(last, value),
                )
                yield shared, span

    def _is_known_before(self, place: int, value: Callable[[Point], object]) -> bool:
        """Whether the point just before this one has a value, or there is known to be none."""
        point = self.line[place]
        if place == 0:
            return point.is_listed and (self.axis == "commit" or point is self.points[0])
        before = self.line[place - 1]
        return _are_neighbours(before, point) and value(before) is not None

    def _is_known_after(self, place: int, value: Callable[[Point], object]) -> bool:
        if place == len(self.line) - 1:
            return not self.overtaken
        after = self.line[place + 1]
        return _are_neighbours(self.line[place], after) and value(after) is not None

    @property
    def verdict_ranges(self) -> list[tuple[Outcome, Range]]:
        return list(self.ranges(_verdict))

    @property
    def quoted_ranges(self) -> list[Range]:
        return [span for _, span in self.ranges(lambda point: point.quoted)]

    @property
    def stale_ranges(self) -> list[Range]:
        """Where the quoted words stood and were false."""
        return [span for _, span in self.ranges(_is_stale)]

    @property
    def summary(self) -> str:
        """The verdicts' ranges, and then what they must not be taken to say."""
        ranges = self.verdict_ranges
        text = ", ".join(f"{verdict} {span}" for verdict, span in ranges)
        notes = []
        if edges := self._open_edges([span for _, span in ranges]):
            notes.append(f"no verdict {' or '.join(edges)}")
        if last_swept := self._last_swept():
            notes.append(f"not swept after {last_swept}")
        return f"{text} ({'; '.join(notes)})" if text and notes else text

    def _open_edges(self, spans: Sequence[Range]) -> list[str]:
        """Those that "since ... or earlier" does not name already."""
        edges = []
        for before, span in zip([None, *spans], spans, strict=False):
            if not span.open_start or span.ongoing:
                continue
            if before:
                edges.append(f"between {before.last} and {span.first}")
            else:
                edges.append(f"before {span.first}")
        if spans and spans[-1].open_end and not self.overtaken:
            edges.append(f"after {spans[-1].last}")
        return edges

    def _last_swept(self) -> str | None:
        """The point after which "since" may pass over untried ones."""
        for before, point in pairwise(self.line):
            if not point.is_listed and point.verdict and point.verdict is before.verdict:
                return before.version
        # A sweep of commits stops at `ref`, wherever the repository has gone from there.
        stops_short = self.overtaken or (self.axis == "commit" and self.claim.ref)
        return self.line[-1].version if self.line and stops_short else None


def _verdict(point: Point) -> Outcome | None:
    return point.verdict


def _holds(point: Point) -> bool | None:
    if point.verdict in (None, Outcome.INCONCLUSIVE):
        return None
    return point.verdict is Outcome.PASS


def _is_stale(point: Point) -> bool | None:
    if point.quoted is False or point.verdict in (Outcome.PASS, Outcome.PARTIAL):
        return False
    return True if point.quoted and point.verdict is Outcome.FAIL else None


def _are_neighbours(before: Point, after: Point) -> bool:
    """Only a listing shows that no release lies between two."""
    return before.is_listed and after.is_listed
