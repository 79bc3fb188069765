"""The releases that a project allows of one dependency, from all the lines that name it."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace
from packaging.markers import Marker
from packaging.specifiers import Specifier, SpecifierSet

from ledger.ecosystems.releases import Release
from ledger.model.outcome import Outcome
from ledger.model.reports.scan import Dependency
from ledger.scanning.project.declared import Declared, Project

_BOUNDS_BELOW = (">=", ">", "==", "===", "~=")


class Range(Struct, frozen=True):
    name: str
    # One for each marker. A release is allowed if all the lines of one case allow it.
    cases: Sequence[Sequence[Declared]]

    @property
    def lines(self) -> list[Declared]:
        return [line for case in self.cases for line in case]

    @property
    def written(self) -> str:
        cases = (_joined(",", (x.written or x.specifier for x in case)) for case in self.cases)
        return _joined(" or ", cases)

    @property
    def with_extras(self) -> str:
        extras = _joined(",", sorted(extra for line in self.lines for extra in line.extras))
        return f"{self.name}[{extras}]" if extras else self.name

    @property
    def has_lower_bound(self) -> bool:
        return all(
            any(clause.operator in _BOUNDS_BELOW for clause in _clauses(case))
            for case in self.cases
        )

    @property
    def applies_here(self) -> bool:
        return any(not line.marker or Marker(line.marker).evaluate() for line in self.lines)

    def unchecked(self, reason: str = "") -> Dependency:
        """Its row in a report, before anything is tried."""
        first = self.lines[0]
        row = Dependency(self.name, self.written, first.file, first.line, Outcome.UNCHECKED, reason)
        return replace(row, has_lower_bound=self.has_lower_bound)

    def requirement_for(self, version: str) -> str:
        """The range that has this release, as a claim's `package`."""
        case = next(case for case in self.cases if all(line.allows(version) for line in case))
        return self.with_extras + _joined(",", (line.specifier for line in case))

    def allowed(self, releases: Sequence[Release]) -> list[Release]:
        """Neither end is yanked or a pre-release, unless that is asked for.

        A yanked release between them stays, as it may be the one that brought a name.
        """
        inside = [release for release in releases if self._allows(release.version)]
        named = {clause.version for clause in _clauses(self.lines)}
        wanted = [r for r in inside if not r.prerelease or r.version in named] or inside
        ends = [place for place, release in enumerate(wanted) if not release.yanked]
        return wanted[ends[0] : ends[-1] + 1] if ends else wanted

    def _allows(self, version: str) -> bool:
        return any(all(line.allows(version) for line in case) for case in self.cases)


def ranges_of(project: Project) -> list[Range]:
    """One for each dependency, in the order of the project's files."""
    by_name: dict[str, list[Declared]] = {}
    for line in project.dependencies:
        by_name.setdefault(line.name, []).append(line)
    return [Range(name, _cases(lines)) for name, lines in by_name.items()]


def _cases(lines: Sequence[Declared]) -> list[list[Declared]]:
    """An extra may narrow a range, but the code must also work without the extra."""
    by_marker: dict[str, list[Declared]] = {}
    for line in [line for line in lines if not line.extra] or lines:
        by_marker.setdefault(line.marker, []).append(line)
    everywhere = by_marker.pop("", [])
    if everywhere:
        return [everywhere]
    return list(by_marker.values())


def _clauses(lines: Iterable[Declared]) -> list[Specifier]:
    return [clause for line in lines for clause in SpecifierSet(line.specifier)]


def _joined(separator: str, parts: Iterable[str]) -> str:
    return separator.join(dict.fromkeys(filter(None, parts)))
