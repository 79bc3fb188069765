"""One dependency's releases in order, each tried at most once and only when it is asked for."""

import re
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from packaging.specifiers import SpecifierSet

from ledger.ecosystems import ecosystem_of
from ledger.ecosystems.interface import Environment
from ledger.ecosystems.python.releases import PythonRelease
from ledger.ecosystems.python.uv import Unsatisfiable
from ledger.ecosystems.releases import Release
from ledger.engine.check_uses import Trial, check_uses
from ledger.engine.setup_context import SetupContext
from ledger.model.errors import CannotCheck, NoWheel
from ledger.model.outcome import Outcome
from ledger.model.reports.scan import Checked, Tried
from ledger.model.values import Record
from ledger.scanning.context import ScanContext
from ledger.uses.records import Use

_NOT_INSTALLED = "cannot be installed"
_NO_WHEEL = "it, or a dependency of its own, has no wheel for an installed Python"
_SOUND = (Outcome.PASS, Outcome.INCONCLUSIVE)
# The worker needs Python 3.8.
_MINORS = range(8, 20)
_SUITS_THE_WORKER = re.compile(r"[-.](py3\d*|abi3|cp3[89]|cp3\d\d)[-.]")
_FAILS_AGAIN = re.compile(
    r"cannot import name '|has no attribute '|No module named '|unexpected keyword argument '"
    r"|SyntaxError"
)


def has_usable_wheel(release: Release) -> bool:
    if not isinstance(release, PythonRelease):
        return release.is_prebuilt
    return any(_SUITS_THE_WORKER.search(wheel.name) for wheel in release.wheels)


def is_repeatable(trial: Trial) -> bool:
    judgements = (result.judgement for result in trial.results.values())
    return all(each.outcome.is_verdict or _FAILS_AGAIN.search(each.reason) for each in judgements)


class Installed(Struct, frozen=True):
    release: Release
    # The keys of a claim that give this environment.
    keys: Record
    environment: Environment


class ReleaseTrials(Struct):
    """A release is known by its place in `releases`."""

    context: ScanContext
    # The dependency's name, with its extras.
    package: str
    releases: Sequence[Release]
    # The newest allowed. Any after it are outside the declared range.
    newest: Release
    uses: Sequence[Use] = ()
    # By version: the keys of a claim that stand in for the scan's own options.
    options: Mapping[str, Record] = {}
    done: dict[int, Trial] = {}
    failures: dict[int, Tried] = {}
    notes: list[str] = []
    # For each use that the newest release breaks, the first release to do so.
    broken_at: dict[Use, int] = {}
    # False once a try has ended in a way that this machine or this moment may be to blame for.
    is_repeatable: bool = True
    _rows: dict[tuple[int, int], dict[Use, Checked]] = {}

    def tried(self, place: int) -> Trial | None:
        """None if it cannot be installed or imported, and `failures` then says why."""
        if place not in self.done and place not in self.failures:
            result = self._try(self.releases[place])
            if isinstance(result, Trial):
                self.done[place] = result
            else:
                self.failures[place] = result
        return self.done.get(place)

    def try_together(self, *places: int) -> None:
        self.context.for_each(set(places), self.tried)

    def rows(self, place: int) -> dict[Use, Checked]:
        # Each further trial may show that another release has a name.
        key = place, len(self.done)
        if key not in self._rows:
            self._rows[key] = self.done[place].checked(self.done.values())
        return self._rows[key]

    def lacking(self, place: int) -> set[Use]:
        """The uses that FAIL there."""
        rows = self.rows(place).items()
        return {use for use, row in rows if row.judgement.outcome is Outcome.FAIL}

    def sound(self, place: int) -> set[Use]:
        """The uses that were looked up there, and are not known to fail."""
        rows, present = self.rows(place), self.done[place].present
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

    def install(self, place: int) -> Installed | None:
        """Installs the release, and asks it nothing."""
        release = self.releases[place]
        for keys in self._setups(release) if has_usable_wheel(release) else ():
            try:
                environment = SetupContext.of(keys, self.context.run).environment()
            except CannotCheck:
                continue
            return Installed(release, keys, environment)
        return None

    def _try(self, release: Release) -> Trial | Tried:
        if not has_usable_wheel(release):
            why_not = "it has no wheel for Python 3.8+"
            return Tried(release.version, Outcome.ERROR, _NOT_INSTALLED, why_not)
        run, scrub = self.context.run, self.context.scrub
        best: Trial | None = None
        failure: Tried | None = None
        for keys in self._setups(release):
            try:
                trial = check_uses(keys, self.uses, run, scrub)
            except CannotCheck as why:
                self.is_repeatable &= isinstance(why, NoWheel | Unsatisfiable)
                cause = _NO_WHEEL if isinstance(why, NoWheel) else scrub(str(why))
                failure = failure or Tried(release.version, why.outcome, _NOT_INSTALLED, cause)
                continue
            self.is_repeatable &= is_repeatable(trial)
            if best and not best.imports and trial.imports and release == self.newest:
                self.notes.append(f"{best.errors[0]} It was checked as of its release.")
            if not best or len(trial.errors) < len(best.errors):
                best = trial
            if not best.errors or (best.imports and release == self.newest):
                break
        if not best:
            assert failure
            # Installing another Python may mend it, which is worth doing for the newest.
            self.is_repeatable &= release != self.newest
            return failure
        if not best.imports:
            return Tried(release.version, Outcome.ERROR, "cannot be imported", best.errors[0])
        return best

    def _setups(self, release: Release) -> Iterator[Record]:
        """The fairest first. Old code often fails beside new dependencies, or on a new Python."""
        options = self.options.get(release.version, self.context.options)
        today = {
            **options,
            "package": ecosystem_of(self.package).pin(self.package, release.version),
        }
        then = {"dependencies_as_of": "release", **today} if release.published else today
        if release == self.newest and today != then:
            yield today
        yield then
        may_choose = isinstance(release, PythonRelease) and "python" not in options
        if may_choose and (python := self._oldest_python(then)):
            yield {**then, "python": python}
        if release != self.newest and today != then:
            yield today

    def _oldest_python(self, keys: Record) -> str | None:
        """The oldest that is installed, and that the project and the release both allow."""
        allowed = SpecifierSet(self.context.requires_python)
        for minor in _MINORS:
            if allowed.contains(f"3.{minor}.99") or allowed.contains(f"3.{minor}"):
                try:
                    SetupContext.of(
                        {**keys, "python": f"3.{minor}"}, self.context.run
                    ).environment()
                except CannotCheck:
                    continue
                return f"3.{minor}"
        return None
