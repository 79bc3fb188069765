"""The outcome of each move, from what was found of the packages that it touches."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from ledger.model.errors import CannotCheck
from ledger.model.outcome import Judgement, Outcome
from ledger.model.reports.scan import WORST_FIRST, Change, Checked, Dependency, Subject
from ledger.scanning.at_lock import LockScan
from ledger.scanning.code import unexplained_imports
from ledger.scanning.locks.needs import conflicts
from ledger.scanning.project.declared import Lock, Locked
from ledger.scanning.releases.pinned import Found
from ledger.uses.conditions import ALWAYS

NOT_IMPORTED = "this code does not import it"


class Moves(Struct, frozen=True):
    scan: LockScan
    old: Lock
    new: Lock
    # The packages that were examined, each with the outcome that the change is to blame for.
    examined: Mapping[str, Dependency]

    def change(
        self, name: str, users: Sequence[str], imports: Sequence[Checked], bound: Change | None
    ) -> Change:
        """`users` are the imported packages that need it, and `imports` its `broken_imports`."""
        verdicts = [*self._own(name), *(row.judgement for row in imports)]
        for user in users:
            if not self._fails_by_its_own_move(user):
                verdicts.append(self._through(user))
            elif name not in self.examined:
                verdicts.append(Judgement(Outcome.INCONCLUSIVE, f"through {user}, which fails"))
        verdicts.append(Judgement(Outcome.UNCHECKED, NOT_IMPORTED))
        clashes = []
        try:
            if clashes := self._new_conflicts(name):
                verdicts.append(Judgement(Outcome.FAIL, ""))
        except CannotCheck as why:
            verdicts.append(self.scan.context.why_not(why))
        worst = min(verdicts, key=lambda each: WORST_FIRST.index(each.outcome))
        place = self.new.packages.get(name) or bound or Locked("", self.new.file, 1)
        versions = version_in(self.old, name), version_in(self.new, name)
        change = Change(name, *versions, place.file, place.line, worst.outcome, worst.reason)
        return replace(change, conflicts=clashes, through=users)

    def broken_imports(self, name: str) -> list[Checked]:
        """Those of a package that is no longer installed, and that no other one answers."""
        owners, project = self.scan.owners, self.scan.project
        if name in self.new.packages or name in self.examined or name not in owners.imported:
            return []
        owners.read(self.new, self.new.packages)
        others = chain(*(owners.modules[other] for other in self.new.packages))
        verdict = Judgement(Outcome.FAIL, f"{name} is no longer installed with the project")
        if name in project.left_out:
            verdict = Judgement(Outcome.SKIPPED, f"{name} now comes from git, a URL or a path")
        doubt = Judgement(Outcome.INCONCLUSIVE, f"{verdict.reason}; but this may not be run")
        rows = []
        for use in unexplained_imports(owners.code.of(owners.modules[name]), [*others]).uses:
            judgement = verdict if use.condition == ALWAYS and use.accepted is None else doubt
            rows.append(Checked(Subject(use.dotted), use.file, use.line, judgement, name, "", "to"))
        return rows

    def _own(self, name: str) -> Iterator[Judgement]:
        owners = self.scan.owners
        if examined := self.examined.get(name):
            yield Judgement(examined.outcome, examined.reason)
        elif failure := owners.failures.get(name):
            if not failure.outcome.is_verdict and name in self.new.packages:
                yield failure
            elif owners.has_unexplained:
                # Its modules are not known, and it may be what that import needs.
                yield replace(failure, outcome=Outcome.SKIPPED)

    def _fails_by_its_own_move(self, name: str) -> bool:
        """It then answers for that itself, and not all that moved with it."""
        has_moved = version_in(self.old, name) != version_in(self.new, name)
        return has_moved and self.examined[name].outcome is Outcome.FAIL

    def _through(self, name: str) -> Judgement:
        user = self.examined[name]
        return Judgement(user.outcome, ": ".join(filter(None, (f"through {name}", user.reason))))

    def _new_conflicts(self, name: str) -> list[str]:
        if not self.scan.project.lock:
            return []
        now, then = conflicts(name, self.new, self.scan.context), []
        with suppress(CannotCheck):
            then = conflicts(name, self.old, self.scan.context) if now else []
        return [each for each in now if each not in then]


def moved_elsewhere(old: Lock, new: Lock) -> Iterator[Change]:
    """Packages from git or a URL. There is no release to try, so their moves are never ok."""
    for name in (old.located.keys() | new.located.keys()) - new.packages.keys():
        then, now = old.located.get(name) or old.packages.get(name), new.located.get(name)
        before, after = (each.version if each else None for each in (then, now))
        if before != after:
            place, why = (
                now or Locked("", new.file, 1),
                "it comes from git or a URL, and is not tried",
            )
            yield Change(name, before, after, place.file, place.line, Outcome.SKIPPED, why)


def verdict_on_release(rows: Sequence[Checked], after: Found, before: Found | None) -> Judgement:
    """Of a package at its new release. `rows` are without what was broken already."""
    tried = after.tried
    if after.crashes and before and not before.tried.problem:
        return Judgement(Outcome.FAIL, f"it no longer imports: {tried.detail}")
    if broken(rows):
        return Judgement(Outcome.FAIL, "")
    if tried.problem:
        outcome = Outcome.ERROR if tried.outcome.is_verdict else tried.outcome
        return Judgement(outcome, f"{tried.version} {tried.reason}")
    if before and before.tried.problem and after.has_doubts:
        why = f"{before.tried.version} {before.tried.reason}"
        return Judgement(Outcome.SKIPPED, f"some uses can only be compared, and {why}")
    return Judgement(Outcome.PASS, "")


def as_new(now: Dependency, then: Dependency | None, rows: Sequence[Checked]) -> Dependency:
    """With the outcome that the change is to blame for. `then` excuses the same trouble."""
    if any(row.package == now.name for row in broken(rows)):
        return now
    is_as_before = then and (then.outcome, then.reason) == (now.outcome, now.reason)
    if now.outcome is Outcome.FAIL:
        # An old break must not hide that something else could not be checked.
        found = [row.judgement for row in rows if row.package == now.name]
        found += [Judgement(now.newest.outcome, now.newest.reason)] if now.newest else []
        if trouble := next((each for each in found if not each.outcome.is_verdict), None):
            return replace(now, outcome=trouble.outcome, reason=trouble.reason)
    if now.outcome is Outcome.FAIL or is_as_before:
        return replace(now, outcome=Outcome.PASS, reason="")
    return now


def broken(rows: Sequence[Checked]) -> list[Checked]:
    return [row for row in rows if row.judgement.outcome is Outcome.FAIL]


def version_in(lock: Lock, name: str) -> str | None:
    return lock.packages[name].version if name in lock.packages else None
