"""A run file's first line, the order of runs, and which of them a gap leaves in doubt.

A missing run may have checked any claim. So an observation can stand only if its run is known to
have come after every missing one.
"""

import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias, TypedDict

from msgspec import Struct, field

from ledger.model.values import Json

# In a run's blobs, what the name of a sweep's listing starts with.
SWEEP = "sweep "

# Either the entry that a run made or confirmed and the environment `in` which, or the `outcome`
# of a skip or an error. `why` names the blob of the reason; older runs have its text, as `reason`.
RollLine = TypedDict(
    "RollLine", {"entry": str, "in": str, "outcome": str, "why": str, "reason": str}, total=False
)
Roll: TypeAlias = dict[str, RollLine]


class StoredRoll(Struct, frozen=True):
    """A roll, as its difference from that of the run `base`."""

    sha256: str
    base: str | None
    # Not decoded: a key that a later version adds to a line counts in the hash.
    lines: dict[str, Json] = field(name="set")
    drop: list[str]


class Seal(Struct, frozen=True):
    count: int
    sha256: str


class Place(Struct, frozen=True):
    """What ties a run to the others."""

    id: str
    recorded_at: str
    parents: list[str]
    # The run whose roll this one's builds on.
    base: str | None

    @property
    def needed_runs(self) -> list[str]:
        return [*self.parents, self.base] if self.base else self.parents


class Run(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind", tag="run"):
    id: str = ""
    format: int
    command: str
    tool: str
    recorded_at: str
    actor: str
    parents: list[str]
    seal: Seal = field(name="entries")
    blobs: dict[str, str] = {}
    roll: StoredRoll | None = field(name="checked", default=None)

    @property
    def place(self) -> Place:
        return Place(self.id, self.recorded_at, self.parents, self.roll.base if self.roll else None)

    @property
    def changed_lines(self) -> Roll:
        """Every line of a roll is among these, for the run that first had it."""
        return self.roll.lines if self.roll else {}

    @property
    def listings(self) -> dict[str, str]:
        """The blob of each swept claim's listing."""
        swept = [key for key in self.blobs if key.startswith(SWEEP)]
        return {key.removeprefix(SWEEP): self.blobs[key] for key in swept}


def in_order(runs: Iterable[Place]) -> Iterator[Place]:
    """Parents first; of the runs whose parents are out, the earliest, then the lowest id."""
    by_id = {run.id: run for run in runs}
    children: dict[str, list[str]] = {name: [] for name in by_id}
    waiting = dict.fromkeys(by_id, 0)
    for name, run in by_id.items():
        for parent in run.parents:
            if parent in by_id:
                waiting[name] += 1
                children[parent].append(name)
    ready = sorted((by_id[name].recorded_at, name) for name in by_id if not waiting[name])
    while ready:
        _, name = heapq.heappop(ready)
        yield by_id[name]
        for child in children[name]:
            waiting[child] -= 1
            if not waiting[child]:
                heapq.heappush(ready, (by_id[child].recorded_at, child))


class Link(Struct, frozen=True):
    """A run's place in the history."""

    number: int
    id: str
    recorded_at: str
    parents: Sequence[str]
    # Whether its roll builds on a missing run, so that only part of what it checked is known.
    partial: bool


def partial_rolls(bases: Mapping[str, str | None]) -> set[str]:
    """The runs whose rolls lead to a missing one. `bases` has every run that is here."""
    builders: dict[str | None, list[str]] = {}
    for run, base in bases.items():
        builders.setdefault(base, []).append(run)
    waiting = [base for base in builders if base and base not in bases]
    partial: set[str] = set()
    while waiting:
        found = builders.pop(waiting.pop(), [])
        partial.update(found)
        waiting += found
    return partial


def in_doubt(
    runs: Sequence[Link], missing: set[str], dropped: Mapping[str, str], time: str | None
) -> set[int]:
    """The numbers of the runs that something unknown may have followed, by `time` or by now.

    `runs` are in order. No run names one that git dropped from the end of the history. For those,
    `dropped` maps the run that accepted the loss to the time of the last of them.
    """
    followers = runs
    if time:
        # A gap bears on the past only from the last run before it.
        later = [run for run in runs if run.recorded_at > time]
        runs = [run for run in runs if run.recorded_at <= time]
        followers = [*runs, *later[:1]]
        dropped = {name: until for name, until in dropped.items() if until <= time}
    missing = missing & {name for run in followers for name in run.parents}
    unknowns = [*missing, *dropped, *(run.id for run in runs if run.partial)]
    # Sets of unknowns are bits, since every run of a long history may be partial.
    bit = {name: 1 << position for position, name in enumerate(dict.fromkeys(unknowns))}
    behind = {name: bit[name] for name in missing}
    for run in runs:
        passed = bit.get(run.id, 0)
        for parent in run.parents:
            passed |= behind.get(parent, 0)
        for name, until in dropped.items():
            if run.recorded_at >= until:
                passed |= bit[name]
        behind[run.id] = passed
    everything = (1 << len(bit)) - 1
    return {run.number for run in runs if behind[run.id] != everything}
