"""`scan`'s table: a line for each dependency, with what was found at both ends of its range."""

import textwrap
from collections.abc import Sequence

from ledger.model.outcome import Outcome
from ledger.model.reports.scan import Dependency, Tried
from ledger.model.values import clip, count, fold
from ledger.publish.terminal.layout import coloured, inert

_LONGEST_NOTE = 200


def dependency_lines(dependencies: Sequence[Dependency], everything: bool) -> list[str]:
    used = [each for each in dependencies if each.outcome is not Outcome.UNCHECKED]
    rows = [[d.outcome, d.name, d.declared or "any", _at_floor(d), _at_newest(d)] for d in used]
    rows = [[inert(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for dependency, row in zip(used, rows, strict=True):
        cells = [cell.ljust(width) for cell, width in zip(row, widths, strict=True)]
        lines.append("  ".join([coloured(row[0], widths[0]), *cells[1:]]).rstrip())
        for note in _notes(dependency):
            shown = note if everything else clip(note, _LONGEST_NOTE)
            lines.append(" " * (widths[0] + 4) + inert(shown))
    return lines


def unchecked_lines(dependencies: Sequence[Dependency]) -> list[str]:
    names_by_reason: dict[str, list[str]] = {}
    for dependency in dependencies:
        if dependency.outcome is Outcome.UNCHECKED:
            names_by_reason.setdefault(dependency.reason, []).append(dependency.name)
    lines = []
    for reason, names in names_by_reason.items():
        text = inert(f"Not checked ({reason or 'not used'}): {', '.join(names)}")
        lines += textwrap.wrap(text, 100, subsequent_indent="  ", break_on_hyphens=False)
    return lines


def summary(dependency: Dependency) -> str:
    """The table's line and notes, as one text."""
    if dependency.outcome is Outcome.UNCHECKED:
        return dependency.reason
    parts = [_at_floor(dependency), _at_newest(dependency), *_notes(dependency)]
    return "; ".join(filter(None, parts))


def _at_floor(dependency: Dependency) -> str:
    floor, stand_in = dependency.floor, dependency.stand_in
    parts = []
    if not dependency.has_lower_bound:
        parts.append("no lower bound")
    elif floor:
        parts.append(f"floor {_finding(floor)}")
        if stand_in:
            parts.append(_finding(stand_in))
    lacks = any(tried and tried.outcome is Outcome.FAIL for tried in (floor, stand_in))
    if dependency.needs and (lacks or not dependency.has_lower_bound):
        parts.append(f"needs >={dependency.needs}")
    return "; ".join(parts)


def _at_newest(dependency: Dependency) -> str:
    newest = dependency.newest
    if dependency.breaks_in:
        return f"breaks in {dependency.breaks_in}: {_first_of(dependency.broken_names)}"
    return f"newest {_finding(newest)}" if newest else ""


def _finding(tried: Tried) -> str:
    if tried.outcome is Outcome.PASS:
        return f"{tried.version} ok"
    if tried.outcome is Outcome.FAIL:
        return f"{tried.version} lacks {count(len(tried.lacks), 'name')}"
    # The rest of the reason is too long for a column, and stands below it.
    brief = tried.reason.partition(":")[0] if tried.reason.startswith("cannot") else "not checked"
    return f"{tried.version} {brief}"


def _first_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - 1} more" if len(names) > 1 else ""
    return "".join(names[:1]) + more


def _notes(dependency: Dependency) -> list[str]:
    """Each once: the dependency's reason often repeats that of one end."""
    tried = filter(None, (dependency.floor, dependency.stand_in, dependency.newest))
    ends = [f"{each.version} {each.reason}" for each in tried if each.reason]
    notes: list[str] = []
    for note in map(fold, [dependency.reason, *ends, *dependency.notes]):
        if note and not any(note in earlier for earlier in notes):
            notes.append(note)
    return notes
