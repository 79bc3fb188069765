"""A claim across releases or commits, and the ranges that its verdicts form."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import TypeVar

from ledger.model.claim import Claim
from ledger.model.entry import JudgedEntry
from ledger.model.outcome import Outcome

T = TypeVar("T")
# Releases that nobody gets unless they ask. A range runs past them; past no other gap.
PASSED_OVER = ("yanked", "pre-release")


@dataclass(frozen=True)
class Point:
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


@dataclass(frozen=True)
class Range:
    first: str
    last: str
    # Whether it reaches the newest release.
    ongoing: bool

    def __str__(self) -> str:
        if self.ongoing:
            return f"since {self.first}"
        return f"in {self.first}" if self.first == self.last else f"{self.first} to {self.last}"


@dataclass(frozen=True)
class Sweep:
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
        """Where the claim came to hold, and where it ceased to."""
        turns = [("came", point) for point in self.line[:1] if point.verdict is Outcome.PASS]
        for before, point in pairwise(self.line):
            held, holds = before.verdict is Outcome.PASS, point.verdict is Outcome.PASS
            if before.verdict and point.verdict and held != holds:
                turns.append(("came" if holds else "went", point))
        return turns

    def ranges(self, value: Callable[[Point], T | None]) -> Iterator[tuple[T, Range]]:
        """The runs of neighbours with the same value. None and False form none, and end one."""
        line = self.line
        for shared, group in groupby(line, value):
            members = list(group)
            if shared:
                first, last = members[0], members[-1]
                ongoing = last is line[-1] and not self.overtaken
                yield shared, Range(first.version, last.version, ongoing)

    @property
    def verdict_ranges(self) -> list[tuple[Outcome, Range]]:
        return list(self.ranges(lambda point: point.verdict))

    @property
    def quoted_ranges(self) -> list[Range]:
        return [span for _, span in self.ranges(lambda point: point.quoted)]

    @property
    def stale_ranges(self) -> list[Range]:
        """Where the vendor's words stood and were false."""
        return [span for _, span in self.ranges(lambda p: p.quoted and p.verdict is Outcome.FAIL)]

    @property
    def summary(self) -> str:
        ranges = ", ".join(f"{verdict} {span}" for verdict, span in self.verdict_ranges)
        for before, point in pairwise(self.line):
            if not point.is_listed and point.verdict and point.verdict is before.verdict:
                return f"{ranges} (not swept after {before.version})"
        return ranges
