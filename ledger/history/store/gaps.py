"""Which runs a gap in the history leaves in doubt.

A missing run may have checked any claim. So an observation can stand only if its run is known to
have come after every missing one.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Link(NamedTuple):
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
