"""A run's roll: what became of each claim that it checked, as a difference from an earlier run."""

from collections.abc import Callable, Collection, Mapping, Sequence

from ledger.history.store.journal import identify
from ledger.history.store.runs import Roll, RollLine, Run, StoredRoll
from ledger.model.standing import Latest

_REMEMBERED = 8


def fingerprint(roll: Roll) -> str:
    return identify({"roll": roll})


def difference(sha256: str, roll: Roll, base: str | None, earlier: Roll) -> StoredRoll:
    changed = {name: line for name, line in roll.items() if earlier.get(name) != line}
    return StoredRoll(sha256, base, changed, sorted(earlier.keys() - roll.keys()))


class Rolls:
    """Expands stored differences. `stored` gives a run's roll by the run's id."""

    def __init__(self, stored: Callable[[str], StoredRoll]) -> None:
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

    def known_part(self, stored: StoredRoll, is_here: Callable[[str], bool]) -> Roll:
        """Of a roll that builds on a missing run: the lines that were set since."""
        chain = [stored]
        while (base := chain[-1].base) and is_here(base):
            chain.append(self._stored(base))
        return _applied(chain, {})

    def expand(self, stored: StoredRoll) -> Roll:
        chain = [stored]
        while chain[-1].sha256 not in self._recent and (base := chain[-1].base):
            chain.append(self._stored(base))
        start: Roll = {}
        if chain[-1].sha256 in self._recent:
            start = self._recent[chain.pop().sha256]
        roll = _applied(chain, start)
        self.remember(stored.sha256, roll)
        return roll


def _applied(chain: Sequence[StoredRoll], start: Roll) -> Roll:
    roll = dict(start)
    for step in reversed(chain):
        roll.update(step.lines)
        for name in step.drop:
            roll.pop(name, None)
    return roll


def latest_after(
    runs: Sequence[tuple[int, Run]],
    roll_of: Callable[[int, Run], Roll],
    before: Mapping[str, Latest],
    partial: Collection[str],
) -> dict[str, Latest]:
    """What these runs, in order, make of `before`. Only the claims that they touch are returned."""
    observed: dict[str, tuple[int, Run, RollLine]] = {}
    attempted: dict[str, tuple[int, Run, RollLine]] = {}
    # Of the runs with one and the same roll, only the last leaves a trace.
    whole = {number: run.roll.sha256 for number, run in runs if run.roll and run.id not in partial}
    last_use = {roll: number for number, roll in whole.items()}
    for number, run in runs:
        if number in whole and last_use[whole[number]] != number:
            continue
        for name, line in roll_of(number, run).items():
            attempted[name] = number, run, line
            if "entry" in line:
                observed[name] = attempted[name]
    latest = {}
    for name, (number, run, line) in attempted.items():
        known = _observation(*observed[name]) if name in observed else before.get(name, Latest())
        latest[name] = known.attempted(
            number, run.recorded_at, line.get("outcome"), line.get("reason"), line.get("why")
        )
    return latest


def _observation(number: int, run: Run, line: RollLine) -> Latest:
    environments = run.blobs.get("environments")
    return Latest(line["entry"], number, run.recorded_at, environments, line.get("in"))
