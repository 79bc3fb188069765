"""The text of `scan`: the dependencies, the findings, and what was not examined."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence

from ledger.model.outcome import Outcome
from ledger.model.reports.scan import Checked, Dependency, Floor, Link, Scan, Tried, Workaround
from ledger.model.values import clip, count, fold
from ledger.publish.issues import problem_of, progress_text
from ledger.publish.terminal.layout import Row, coloured, heading, inert, paragraphs, table, tally

_LONGEST_NOTE = 200
_REMOVABLE, _NEEDED, _UNKNOWN, _NOT_READ = _LABELS = ("removable", "needed", "unknown", "not read")
_MOST_PLACES = 5
_MOST_REASONS = 5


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
    return f"{tried.version} {tried.problem or 'not checked'}"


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


def links_lines(links: Sequence[Link]) -> list[str]:
    """Each issue once, with its places. Those whose workaround can go come first."""
    if not links:
        return []
    workarounds = {link.mention.ref.key: link.workaround for link in links}
    places: dict[str, list[str]] = {key: [] for key in workarounds}
    for link in links:
        places[link.mention.ref.key].append(f"{link.mention.file}:{link.mention.line}")
    rows = [_row(workaround, places[key]) for key, workaround in workarounds.items()]
    rows.sort(key=lambda row: _LABELS.index(row.outcome))
    items = (workaround.tracked.item for workaround in workarounds.values())
    reasons = Counter(item.problem for item in items if not item.facts)
    return [
        heading("Workarounds"),
        *table(rows),
        *(
            inert(f"{count(times, 'issue')} not read: {reason}")
            for reason, times in reasons.most_common(_MOST_REASONS)
        ),
        tally(len(rows), "linked issue", Counter(row.outcome for row in rows).items()),
    ]


def _row(workaround: Workaround, places: Sequence[str]) -> Row:
    tracked = workaround.tracked
    where = ", ".join(places[:_MOST_PLACES])
    if len(places) > _MOST_PLACES:
        where += f" and {len(places) - _MOST_PLACES} more"
    if not tracked.item.facts:
        return Row(_NOT_READ, tracked.watch.ref, where)
    parts = [progress_text(tracked)]
    if tracked.fix.is_merged:
        parts += [_floor_text(floor) for floor in workaround.floors]
    elif tracked.item.state == "closed" and not tracked.fix.pull_requests:
        needs_token = getattr(tracked.item.facts, "closers", None) is None
        parts.append("GITHUB_TOKEN is needed to find its fix" if needs_token else "no fix is known")
    notes = [tracked.item.facts.title, where, problem_of(tracked) or ""]
    return Row(_label(workaround.removable), tracked.watch.ref, "; ".join(parts), notes)


def _label(removable: bool | None) -> str:
    if removable is None:
        return _UNKNOWN
    return _REMOVABLE if removable else _NEEDED


def _floor_text(floor: Floor) -> str:
    if not floor.version:
        return f"{floor.package} has no floor"
    if floor.has_fix is None:
        return f"the tags do not tell whether {floor.package} {floor.version} has it"
    return f"the floor, {floor.package} {floor.version}, {'has' if floor.has_fix else 'lacks'} it"


_WORST_FIRST = (Outcome.FAIL, Outcome.ERROR, Outcome.SKIPPED, Outcome.INCONCLUSIVE, Outcome.PASS)
_MOST_LINES = 10


def scan_text(report: Scan, *, everything: bool = False) -> str:
    doubtful = [use for use in report.uses if use.judgement.outcome is not Outcome.PASS]
    undecided = [use for use in doubtful if use.judgement.outcome is Outcome.INCONCLUSIVE]
    troubled = [use for use in doubtful if use.judgement.outcome is not Outcome.INCONCLUSIVE]
    undecided_rows = _rows(undecided, everything)
    # In a whole project they would push the table off the screen.
    shown = len(undecided_rows) if everything or report.release else _MOST_LINES
    return paragraphs(
        [
            dependency_lines(report.dependencies, everything),
            unchecked_lines(report.dependencies),
            table(_rows(troubled, everything)),
            table(undecided_rows[:shown]) + _more(len(undecided_rows) - shown, "undecided name"),
            _unfollowed_lines(report, everything),
            links_lines(report.links),
            [inert(f"Not read: {what}") for what in (*report.problems, *report.unread)],
            [inert(f"Passed over: {what}") for what in report.passed_over],
            _closing_lines(report),
        ]
    )


def _rows(uses: Sequence[Checked], everything: bool) -> list[Row]:
    """Each name once, with its reasons and its places."""
    groups: dict[tuple[Outcome, str], list[Checked]] = {}
    for use in sorted(uses, key=lambda use: _WORST_FIRST.index(use.judgement.outcome)):
        groups.setdefault((use.judgement.outcome, use.name), []).append(use)
    rows = []
    for (outcome, name), group in groups.items():
        first, *reasons = dict.fromkeys(map(reason_at_release, group))
        if outcome is Outcome.INCONCLUSIVE and not everything:
            reasons = []
        places = _listed((f"{use.file}:{use.line}" for use in group), everything)
        rows.append(Row(outcome, name, first, [*reasons, places]))
    return rows


def reason_at_release(use: Checked) -> str:
    reason = use.judgement.reason
    if use.version in reason:
        return reason
    return f"{use.package} {use.version}: {reason}"


def _unfollowed_lines(report: Scan, everything: bool) -> list[str]:
    if not report.unfollowed:
        return []
    lines_of: dict[str, list[str]] = {}
    for place in sorted(report.unfollowed):
        lines_of.setdefault(place.file, []).append(str(place.line))
    lines = [
        inert(f"  {file}:{_listed(numbers, everything, most=20)}")
        for file, numbers in lines_of.items()
    ]
    shown = len(lines) if everything else _MOST_LINES
    title = heading("Not followed: a vendor's object goes out of sight, so its uses are unchecked")
    return [title, *lines[:shown], *_more(len(lines) - shown, "file")]


def _listed(items: Iterable[str], everything: bool, most: int = _MOST_PLACES) -> str:
    unique = list(dict.fromkeys(items))
    if everything or len(unique) <= most:
        return ", ".join(unique)
    return f"{', '.join(unique[:most])} and {len(unique) - most} more"


def _more(number: int, noun: str) -> list[str]:
    return [f"  … and {count(number, f'more {noun}')}; --all lists them"] if number > 0 else []


def _closing_lines(report: Scan) -> list[str]:
    """A use that was checked at two releases counts once, by its worse outcome."""
    worst: dict[tuple[str, int, str], Outcome] = {}
    for use in sorted(report.uses, key=lambda use: _WORST_FIRST.index(use.judgement.outcome)):
        worst.setdefault((use.file, use.line, use.name), use.judgement.outcome)
    totals = ", ".join(f"{n} {outcome}" for outcome, n in Counter(worst.values()).most_common())
    used = len({use.package for use in report.uses})
    subject = report.release or count(used, "dependency", "dependencies")
    sentences = [f"{count(len(worst), 'use')} of {subject}: {totals or 'nothing was checked'}."]
    accepted = {(use.file, use.line, use.name) for use in report.uses if use.accepted is not None}
    if accepted:
        sentences.append(f"{len(accepted)} accepted by a comment.")
    if report.unfollowed:
        sentences.append(f"{count(len(report.unfollowed), 'place')} not followed.")
    if report.unread:
        sentences.append(f"{count(len(report.unread), 'file')} not read.")
    if report.problems:
        sentences.append("Some dependencies may be missing from this report.")
    return [inert(" ".join(sentences))]
