"""A run's roll: what became of each claim that it checked, as a difference from an earlier run.

A line of the roll either names the entry that the run made or confirmed, `{"entry", "in"}`, or
says why there was no verdict, `{"outcome", "why"}`. `why` names the blob that holds the reason;
older runs have the text itself, as `reason`.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TypeAlias

from ledger.history.journal import identify
from ledger.model.standing import Latest as Latest
from ledger.model.values import Record

Roll: TypeAlias = dict[str, Record]
_REMEMBERED = 8


def fingerprint(roll: Roll) -> str:
    return identify({"roll": roll})


def difference(roll: Roll, base: str | None, earlier: Roll) -> Record:
    return {
        "base": base,
        "set": {name: line for name, line in roll.items() if earlier.get(name) != line},
        "drop": sorted(earlier.keys() - roll.keys()),
    }


class Rolls:
    """Expands stored differences. `stored` gives the `checked` part of a run by its id."""

    def __init__(self, stored: Callable[[str], Record]) -> None:
        self._stored = stored
        self._recent: dict[str, Roll] = {}

    def remember(self, name: str, roll: Roll) -> None:
        self._recent[name] = roll
        if len(self._recent) > _REMEMBERED:
            del self._recent[next(iter(self._recent))]

    def forget(self, name: str) -> None:
        self._recent.pop(name, None)

    def of_run(self, run: str) -> Roll:
        return self.expand(self._stored(run))

    def known_part(self, checked: Record, is_here: Callable[[str], bool]) -> Roll:
        """Of a roll that builds on a missing run: the lines that were set since."""
        chain = [checked]
        while is_here(chain[-1]["base"]):
            chain.append(self._stored(chain[-1]["base"]))
        return _applied(chain, {})

    def expand(self, checked: Record) -> Roll:
        chain = [checked]
        while chain[-1]["sha256"] not in self._recent and chain[-1]["base"]:
            chain.append(self._stored(chain[-1]["base"]))
        known = chain[-1]["sha256"] in self._recent
        roll = dict(self._recent[chain.pop()["sha256"]]) if known else {}
        self.remember(checked["sha256"], _applied(chain, roll))
        return roll


def _applied(chain: Sequence[Record], roll: Roll) -> Roll:
    for step in reversed(chain):
        roll.update(step["set"])
        for name in step["drop"]:
            roll.pop(name, None)
    return roll


def fold(
    runs: Sequence[tuple[int, Record]],
    lines_of: Callable[[int, Record], Iterable[tuple[str, Record]]],
    before: Mapping[str, Latest],
    partial: Collection[str],
) -> dict[str, Latest]:
    """What these runs, in order, make of `before`. Only the claims that they touch are returned."""
    observed: dict[str, tuple[int, Record, Record]] = {}
    attempted: dict[str, tuple[int, Record, Record]] = {}
    # Of the runs with one and the same roll, only the last leaves a trace.
    whole = {
        number: run["checked"]["sha256"]
        for number, run in runs
        if "checked" in run and run["id"] not in partial
    }
    last_use = {roll: number for number, roll in whole.items()}
    for number, run in runs:
        if number in whole and last_use[whole[number]] != number:
            continue
        for name, line in lines_of(number, run):
            attempted[name] = event = number, run, line
            if "entry" in line:
                observed[name] = event
    latest = {}
    for name, (number, run, line) in attempted.items():
        failure = line.get("outcome"), line.get("reason"), line.get("why")
        attempt = number, run["recorded_at"], *failure
        known = before.get(name, Latest())
        if name in observed:
            number, run, line = observed[name]
            environments = run.get("blobs", {}).get("environments")
            known = Latest(line["entry"], number, run["recorded_at"], environments, line.get("in"))
        latest[name] = known.attempted(*attempt)
    return latest
