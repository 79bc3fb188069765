"""The text of `scan`: the dependencies, the findings, and what was not examined."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ledger.model.outcome import Outcome
from ledger.model.reports.scan import Checked, Scan
from ledger.model.values import count
from ledger.publish.terminal.dependencies import dependency_lines, unchecked_lines
from ledger.publish.terminal.layout import Row, heading, inert, paragraphs, table
from ledger.publish.terminal.links import links_lines

_WORST_FIRST = (Outcome.FAIL, Outcome.ERROR, Outcome.SKIPPED, Outcome.INCONCLUSIVE, Outcome.PASS)
_MOST_PLACES = 5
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
