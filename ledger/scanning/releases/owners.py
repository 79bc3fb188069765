"""Which packages of a lock the code imports. Nothing is installed to find that out."""

from collections.abc import Collection, Iterable, Mapping

from msgspec import Struct
from packaging.utils import canonicalize_name, canonicalize_version

from ledger.engine.check_many import MOST_JOBS
from ledger.model.errors import CannotCheck
from ledger.model.outcome import Judgement, Outcome
from ledger.scanning.context import ScanContext
from ledger.scanning.project.declared import Lock
from ledger.scanning.releases.undeclared import unexplained_imports
from ledger.scanning.releases.wheels import modules_in_any, shipped_by
from ledger.uses.records import FoundUses


class Owners(Struct):
    """The modules of the packages in a lock, as far as the code's imports make that matter."""

    code: FoundUses
    # The project's own modules, which an import finds first.
    own: Collection[str]
    context: ScanContext
    modules: dict[str, set[str]] = {}
    # Why a package's modules are not known, in the lock that was read last.
    failures: dict[str, Judgement] = {}
    _read: set[tuple[str, str]] = set()

    def read(self, lock: Lock, names: Iterable[str]) -> None:
        """Asks the index what the wheels of these hold."""
        pins = [(name, lock.packages[name].version) for name in names if name in lock.packages]
        pins = [pin for pin in pins if pin not in self._read]
        self._read.update(pins)
        results = self.context.for_each(pins, self._shipped, "look-ups", MOST_JOBS) if pins else []
        for (name, _), shipped in zip(pins, results, strict=True):
            if isinstance(shipped, Judgement):
                self.failures[name] = shipped
                self.add(name, [name.replace("-", "_")])
            else:
                self.failures.pop(name, None)
                self.add(name, shipped)

    def explain(self, lock: Lock, declared: Collection[str]) -> None:
        """Finds the package behind each import: by its name if that will do, else by its wheel."""
        tops = {use.dotted.partition(".")[0] for use in self.code.uses}
        for top in tops:
            name = canonicalize_name(top)
            if name in lock.packages and name not in self.modules:
                self.add(name, [top])
        for candidates in (declared, lock.packages):
            if self.has_unexplained:
                self.read(lock, [name for name in candidates if name not in self.modules])

    def add(self, name: str, modules: Collection[str]) -> None:
        found = modules_in_any([modules, self.modules.get(name, ())])
        self.modules[name] = {each for each in found if each.partition(".")[0] not in self.own}

    @property
    def has_unexplained(self) -> bool:
        known = {*self.own}.union(*self.modules.values())
        return bool(unexplained_imports(self.code, known).uses)

    @property
    def imported(self) -> Mapping[str, set[str]]:
        return {name: each for name, each in self.modules.items() if self.code.of(each).uses}

    def _shipped(self, pin: tuple[str, str]) -> frozenset[str] | Judgement:
        name, version = pin
        run, wanted = self.context.run, canonicalize_version(version)
        try:
            same = [r for r in run.releases(name) if canonicalize_version(r.version) == wanted]
            shipped = shipped_by(same, run)
        except CannotCheck as why:
            return Judgement(why.outcome, self.context.scrub(str(why)))
        if not same:
            return Judgement(Outcome.ERROR, f"the index has no {name} {version}")
        if shipped is None:
            return Judgement(Outcome.INCONCLUSIVE, f"{name} {version} has no wheel to read")
        return shipped
