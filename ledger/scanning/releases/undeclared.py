"""Packages that the code imports, and that come only with a dependency that it declares."""

from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import replace
from packaging.version import Version

from ledger.ecosystems.module_names import module_names
from ledger.ecosystems.python.requirements import canonical_name, name_in
from ledger.model.claim import Claim
from ledger.model.outcome import Outcome
from ledger.model.reports.scan import At, Checked, Dependency, Notice
from ledger.model.values import Record
from ledger.scanning.context import ScanContext
from ledger.scanning.project.declared import Declared
from ledger.scanning.project.ranges import Range
from ledger.scanning.releases.dependency import Listed, look_up
from ledger.scanning.releases.trials import Installed
from ledger.uses.cache import cached
from ledger.uses.records import FoundUses, Use


class Undeclared(Struct, frozen=True):
    """A package, as one dependency brings it."""

    name: str
    modules: set[str]
    first_import: Use
    through: Listed
    # Its version at each end of that dependency's range that has it.
    versions: dict[At, str]

    @property
    def always_comes(self) -> bool:
        return self.versions.keys() == self.through.installed.keys()

    @property
    def latest(self) -> str:
        return max(self.versions.values(), key=Version)

    @property
    def notice(self) -> Notice:
        use = self.first_import
        module = min(self.modules, key=lambda module: not use.dotted.startswith(module))
        return comes_only_with(self.through.range.name, self.name, self.latest, module, use)


def comes_only_with(through: str, name: str, version: str, module: str, use: Use) -> Notice:
    reason = f"{name} is not declared, and comes only with {through}. Declare it."
    return Notice("undeclared", module, use.file, use.line, name, version, reason)


def find_undeclared(
    imports: FoundUses, dependencies: Sequence[Listed], declared: Collection[str]
) -> list[Undeclared]:
    """Each package once, through the dependency that is surest to bring it."""
    offers: dict[str, list[Undeclared]] = {}
    for dependency in dependencies if imports.uses else ():
        for offer in _brought_by(dependency, imports, declared):
            offers.setdefault(offer.name, []).append(offer)
    return [min(each, key=_rank) for each in offers.values()]


def _rank(offer: Undeclared) -> tuple[bool, bool, bool, Version]:
    """Among equals, the one that holds it back most decides which release an install gets."""
    is_optional = all(line.extra for line in offer.through.range.lines)
    is_dropped = "newest" not in offer.versions
    return not offer.always_comes, is_dropped, is_optional, Version(offer.latest)


def _brought_by(
    dependency: Listed, imports: FoundUses, declared: Collection[str]
) -> list[Undeclared]:
    found: dict[str, Undeclared] = {}
    for at, installed in dependency.installed.items():
        for pin in installed.environment.pins:
            name, version = canonical_name(name_in(pin)), pin.partition("==")[2]
            if name in declared or not version:
                continue
            modules = _modules_of(name, installed)
            if uses := imports.of(modules).uses:
                offer = found.setdefault(name, Undeclared(name, set(), uses[0], dependency, {}))
                offer.modules.update(modules)
                offer.versions[at] = version
    return list(found.values())


def _modules_of(name: str, installed: Installed) -> list[str]:
    environment = installed.environment

    def read() -> list[str]:
        return list(module_names(environment.modules_of(name), environment.search_path))

    return cached(("installed modules", environment.search_path, name), list[str], read)


def as_dependency(package: Undeclared, context: ScanContext) -> Listed:
    """Its range is what the dependency brings. Each end is tried in that one's environment."""
    use, ends = package.first_import, package.through.installed
    specifier = f">={min(package.versions.values(), key=Version)},<={package.latest}"
    line = Declared(package.name, specifier, use.file, use.line)
    listed = look_up(Range(package.name, [[line]]), context)
    options = {version: _beside(ends[at]) for at, version in package.versions.items()}
    return replace(
        listed,
        later=(),
        modules=package.modules,
        through=package.through.range.name,
        options=options,
    )


def _beside(installed: Installed) -> Record:
    """The keys that give the same environment to a claim about another package in it."""
    keys = dict(installed.keys)
    keys["with"] = [*keys.get("with", ()), keys.pop("package")]
    if last_day := Claim(installed.keys).setup.last_day(installed.release.published):
        keys["dependencies_as_of"] = last_day
    return keys


def not_always_there(package: Undeclared, rows: Sequence[Checked]) -> Dependency:
    """Its uses are tried with the dependency's own, as what turns is that one's releases."""
    through, use = package.through.range.name, package.first_import
    prefixes = tuple(f"{module}." for module in package.modules)
    outcomes = {row.judgement.outcome for row in rows if f"{row.name}.".startswith(prefixes)}
    outcome = Outcome.FAIL if Outcome.FAIL in outcomes else Outcome.INCONCLUSIVE
    reason = f"not every allowed release of {through} brings it"
    return Dependency(package.name, "", use.file, use.line, outcome, reason, through=through)
