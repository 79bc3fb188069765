"""Which packages of a lock the code imports. Nothing is installed to find that out."""

from collections.abc import Callable, Collection, Iterable, Mapping

from msgspec import Struct
from packaging.utils import canonicalize_name

from ledger.engine.check_many import MOST_JOBS
from ledger.model.errors import CannotCheck
from ledger.model.outcome import Judgement, Outcome
from ledger.model.setup import Setup
from ledger.scanning.code import unexplained_imports
from ledger.scanning.context import ScanContext
from ledger.scanning.project.declared import Lock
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
        results = self.context.for_each(pins, self._shipped, "look-ups", MOST_JOBS)
        for (name, _), shipped in zip(pins, results, strict=True):
            if isinstance(shipped, Judgement):
                self.failures[name] = shipped
                self.add(name, [name.replace("-", "_")])
            else:
                self.failures.pop(name, None)
                self.add(name, shipped)

    def explain(
        self, lock: Lock, declared: Collection[str], matters: Callable[[str], object] = bool
    ) -> None:
        """Finds the package behind each import: by its name if that will do, else by its wheel.

        Only the wheels of those that matter are read.
        """
        tops = {use.dotted.partition(".")[0] for use in self.code.uses}
        for top in tops:
            name = canonicalize_name(top)
            if name in lock.packages and name not in self.modules:
                self.add(name, [top])
        for candidates in (declared, lock.packages):
            if self.has_unexplained:
                self.read(lock, [n for n in candidates if matters(n)])

    def package_of(self, module: str, lock: Lock) -> str | None:
        if (name := canonicalize_name(module)) in lock.packages:
            return name
        self.read(lock, lock.packages.keys() - self.modules.keys())
        return next((name for name in lock.packages if module in self.modules[name]), None)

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
        run = self.context.run
        try:
            shipped = shipped_by([run.packages().release(Setup(f"{name}=={version}"))], run)
        except CannotCheck as why:
            return self.context.why_not(why)
        if shipped is None:
            return Judgement(Outcome.INCONCLUSIVE, f"{name} {version} has no wheel to read")
        return shipped
