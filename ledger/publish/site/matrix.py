"""Claims by releases. Neighbouring releases in which nothing differs share a column."""

from collections.abc import Mapping, Sequence
from itertools import chain, groupby

from msgspec import Struct

from ledger.ecosystems import ecosystem_of
from ledger.model.entry import JudgedEntry
from ledger.model.standing import Standing, State
from ledger.model.sweep import Range


class Cell(Struct, frozen=True):
    # A verdict, SKIPPED or ERROR; empty where the release was not tried.
    outcome: str
    releases: str
    columns: int
    entry: JudgedEntry | None
    # Why there is no verdict: each reason, with the releases that it holds for.
    reasons: Mapping[str, list[str]]


class Matrix(Struct, frozen=True):
    package: str
    columns: list[tuple[str, str]]
    rows: list[tuple[Standing, list[Cell]]]


class Result(Struct, frozen=True):
    outcome: str
    entry: JudgedEntry | None
    reason: str | None = None
    is_listed: bool = False


# By version.
Results = dict[str, Result]
_UNTRIED = Result("", None)


def results_of(state: State) -> Results:
    """The outcome at each release that is known to exist, with its entry."""
    sweep = state.sweep
    if sweep and sweep.axis != "release":
        return {}
    return {
        point.version: Result(
            point.outcome or "", point.entry, point.reason or point.left_out, point.is_listed
        )
        for point in (sweep.line if sweep else state.points)
    }


def matrices(standings: Sequence[Standing], results: Mapping[str, Results]) -> list[Matrix]:
    packages: dict[str, list[Standing]] = {}
    # Swept claims tell more, so they come first.
    for standing in sorted(standings, key=lambda s: len(results[s.claim.id]) < 2):
        if results.get(standing.claim.id):
            packages.setdefault(str(standing.claim.package_name), []).append(standing)
    return [
        _matrix(name, its, [results[s.claim.id] for s in its]) for name, its in packages.items()
    ]


def _matrix(package: str, standings: Sequence[Standing], results: Sequence[Results]) -> Matrix:
    listed = {version for found in results for version in found if found[version].is_listed}

    def kinds(version: str) -> list[tuple[str, str | None]]:
        return [_kind(version, found, listed) for found in results]

    versions = _in_order(package, results)
    groups = [list(group) for _, group in groupby(versions, kinds)]
    rows = [
        (standing, _cells(groups, found, listed))
        for standing, found in zip(standings, results, strict=True)
    ]
    return Matrix(package, [(group[0], group[-1]) for group in groups], rows)


def _in_order(package: str | None, results: Sequence[Results]) -> list[str]:
    """As the longest sweep lists them, since a package may have lowered its numbers."""
    sort = ecosystem_of(package).sort_versions
    longest = max(results, key=len)
    ordered = list(longest)
    by_number = sort({version for found in results for version in found})
    for lower, version in zip([None, *by_number], by_number, strict=False):
        if version not in ordered:
            ordered.insert(ordered.index(lower) + 1 if lower else 0, version)
    return ordered


def _kind(version: str, results: Results, listed: set[str]) -> tuple[str, str | None]:
    """Equal for neighbours that share a cell. Untried releases may lie beside an unlisted one."""
    outcome = results.get(version, _UNTRIED).outcome
    return outcome, version if outcome and version not in listed else None


def _cells(groups: Sequence[list[str]], results: Results, listed: set[str]) -> list[Cell]:
    cells = []
    for (outcome, _), run in groupby(groups, lambda group: _kind(group[0], results, listed)):
        columns = list(run)
        first, last = columns[0][0], columns[-1][-1]
        releases = Range(first, last).ends
        entry = results.get(first, _UNTRIED).entry
        reasons: dict[str, list[str]] = {}
        if outcome and not entry:
            for version in chain.from_iterable(columns):
                reason = results[version].reason or "No reason was recorded."
                reasons.setdefault(reason, []).append(version)
        cells.append(Cell(outcome, releases, len(columns), entry, reasons))
    return cells
