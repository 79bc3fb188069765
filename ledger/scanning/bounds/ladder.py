"""One dependency's releases in order, each tried at most once and only when it is asked for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from packaging.specifiers import SpecifierSet

from ledger.ecosystems.python.releases import PythonRelease
from ledger.ecosystems.releases import Release
from ledger.engine.check_many import in_parallel
from ledger.engine.run_context import RunContext
from ledger.model.errors import CannotCheck, NoWheel
from ledger.model.outcome import Judgement, Outcome
from ledger.model.reports.scan import Checked
from ledger.model.values import Record
from ledger.scanning.bounds.trials import Trial, context_for, try_uses
from ledger.scanning.use import Use
from ledger.system.scrubbing.scrubber import Scrubber

_NO_WHEEL = "it, or a dependency of its own, has no wheel for an installed Python"
_SOUND = (Outcome.PASS, Outcome.INCONCLUSIVE)
# The worker needs Python 3.8.
_MINORS = range(8, 20)
_SUITS_THE_WORKER = re.compile(r"[-.](py3\d*|abi3|cp3[89]|cp3\d\d)[-.]")


@dataclass(frozen=True)
class Bench:
    """What the trials of all dependencies share."""

    run: RunContext
    scrub: Scrubber
    # `--python`, `--with` and the like, as keys of a claim.
    options: Record
    requires_python: str = ""


def has_usable_wheel(release: Release) -> bool:
    wheels = release.wheels if isinstance(release, PythonRelease) else []
    return any(_SUITS_THE_WORKER.search(wheel.name) for wheel in wheels)


@dataclass
class Ladder:
    """A release is known by its place in `releases`."""

    bench: Bench
    # The dependency's name, with its extras.
    package: str
    releases: Sequence[Release]
    # The newest allowed. Any after it are outside the declared range.
    newest: Release
    uses: Sequence[Use] = ()
    trials: dict[int, Trial] = field(default_factory=dict)
    failures: dict[int, Judgement] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    _rows: dict[tuple[int, int], dict[Use, Checked]] = field(default_factory=dict)

    def tried(self, place: int) -> Trial | None:
        """None if it cannot be installed or imported, and `failures` then says why."""
        if place not in self.trials and place not in self.failures:
            result = self._try(self.releases[place])
            if isinstance(result, Trial):
                self.trials[place] = result
            else:
                self.failures[place] = result
        return self.trials.get(place)

    def try_together(self, *places: int) -> None:
        def task(place: int) -> Iterator[Trial | None]:
            yield self.tried(place)

        tasks = [partial(task, place) for place in set(places)]
        in_parallel(tasks, self.bench.run, None, lambda _: None)

    def rows(self, place: int) -> dict[Use, Checked]:
        # Each further trial may show that another release has a name.
        key = place, len(self.trials)
        if key not in self._rows:
            self._rows[key] = self.trials[place].rows(self.trials.values())
        return self._rows[key]

    def lacking(self, place: int) -> set[Use]:
        rows = self.rows(place).items()
        return {use for use, row in rows if row.judgement.outcome is Outcome.FAIL}

    def sound(self, place: int) -> set[Use]:
        """The uses that were looked up there, and are not known to fail."""
        rows, present = self.rows(place), self.trials[place].present
        # A call that fits has no row, and nor has one to a function that is not there.
        fitting = {use for use in self.uses if use not in rows and use.dotted in present}
        return fitting | {use for use, row in rows.items() if row.judgement.outcome in _SOUND}

    def lacks_any(self, place: int, wanted: set[Use]) -> bool | None:
        """None if that release cannot say."""
        if not self.tried(place):
            return None
        if wanted & self.lacking(place):
            return True
        rows = self.rows(place)
        is_known = all(rows[use].judgement.outcome in _SOUND for use in wanted & rows.keys())
        return False if is_known else None

    def names(self, place: int, uses: set[Use]) -> list[str]:
        return sorted({row.name for use, row in self.rows(place).items() if use in uses})

    def search_path(self, place: int) -> Sequence[str] | None:
        """Installs the release, and asks it nothing."""
        release = self.releases[place]
        for keys in self._setups(release) if has_usable_wheel(release) else ():
            try:
                return context_for(keys, self.bench.run).environment().search_path
            except CannotCheck:
                continue
        return None

    def _try(self, release: Release) -> Trial | Judgement:
        if not has_usable_wheel(release):
            return Judgement(Outcome.ERROR, "cannot be installed: it has no wheel for Python 3.8+")
        run, scrub = self.bench.run, self.bench.scrub
        best: Trial | None = None
        failure: Judgement | None = None
        for keys in self._setups(release):
            try:
                trial = try_uses(keys, self.uses, run, scrub)
            except CannotCheck as why:
                cause = _NO_WHEEL if isinstance(why, NoWheel) else scrub(str(why))
                failure = failure or Judgement(why.outcome, f"cannot be installed: {cause}")
                continue
            if best and not best.imports and trial.imports and release == self.newest:
                self.notes.append(f"{best.errors[0]} It was checked as of its release.")
            if not best or len(trial.errors) < len(best.errors):
                best = trial
            if not best.errors or (best.imports and release == self.newest):
                break
        if not best:
            assert failure
            return failure
        if not best.imports:
            return Judgement(Outcome.ERROR, f"cannot be imported: {best.errors[0]}")
        return best

    def _setups(self, release: Release) -> Iterator[Record]:
        """The fairest first. Old code often fails beside new dependencies, or on a new Python."""
        options = self.bench.options
        today = {**options, "package": f"{self.package}=={release.version}"}
        then = {"dependencies_as_of": "release", **today} if release.published else today
        if release == self.newest and today != then:
            yield today
        yield then
        if "python" not in options and (python := self._oldest_python(then)):
            yield {**then, "python": python}
        if release != self.newest and today != then:
            yield today

    def _oldest_python(self, keys: Record) -> str | None:
        """The oldest that is installed, and that the project and the release both allow."""
        allowed = SpecifierSet(self.bench.requires_python)
        for minor in _MINORS:
            if allowed.contains(f"3.{minor}.99") or allowed.contains(f"3.{minor}"):
                try:
                    context_for({**keys, "python": f"3.{minor}"}, self.bench.run).environment()
                except CannotCheck:
                    continue
                return f"3.{minor}"
        return None
