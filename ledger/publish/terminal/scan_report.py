"""The whole report of `scan`, in sections that the terminal and Markdown both show."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ledger.model.outcome import Outcome
from ledger.model.reports.scan import Checked, Scan
from ledger.model.values import count
from ledger.publish.terminal import bumps, scans
from ledger.publish.terminal.layout import (
    Block,
    Section,
    aligned,
    baseline_totals,
    fixed_section,
    paragraphs,
    section_lines,
)
from ledger.publish.terminal.workarounds import links_lines


def scan_text(report: Scan, *, everything: bool = False) -> str:
    """`everything` adds what is known, undecided or not followed, and shortens no list."""
    closing = [Block("", line) for line in closing_lines(report, everything)]
    return paragraphs(map(section_lines, [*sections(report, everything), closing]))


def sections(report: Scan, everything: bool) -> list[Section]:
    """Moved packages, breaks, notices, the dependencies, and what was not examined."""
    rest = bumps.apart_from_moves(report)
    return [
        bumps.change_blocks(report, everything),
        *([block] for block in scans.finding_blocks(rest, everything)),
        aligned(scans.dependency_lines(rest.dependencies, report.uses, everything)),
        scans.unchecked_blocks(rest.dependencies),
        aligned(links_lines(report.links)),
        *([block] for block in (scans.undecided_blocks(rest) if everything else [])),
        [Block("", f"Not read: {what}") for what in (*report.problems, *report.unread)],
        [Block("", f"Passed over: {what}") for what in report.passed_over],
        fixed_section(report.baseline),
    ]


def closing_lines(report: Scan, everything: bool) -> list[str]:
    uses = [use for use in report.uses if use.at != "from"]
    outcomes = scans.outcomes(uses)
    sentences = [bumps.totals(report)] if report.comparison else []
    if uses or not report.comparison:
        sentences.append(_totals(report.release, uses, outcomes))
    if notices := {(each.kind, each.name) for each in report.notices}:
        sentences.append(f"{count(len(notices), 'notice')}.")
    if accepted := _distinct(use for use in uses if use.accepted is not None):
        sentences.append(f"{len(accepted)} accepted by a comment.")
    if report.unread:
        sentences.append(f"{count(len(report.unread), 'file')} not read.")
    if report.problems:
        sentences.append("Some dependencies may be missing from this report.")
    lines = [" ".join(sentences)]
    if report.baseline:
        broken = [use for use in uses if use.judgement.outcome is Outcome.FAIL]
        new = _distinct(use for use in broken if not use.known)
        known = _distinct(broken) - new
        lines.append(baseline_totals(report.baseline, len(new), len(known)))

    left = []
    undecided = scans.outcomes(use for use in uses if not use.guarded)[Outcome.INCONCLUSIVE]
    if guarded := outcomes[Outcome.INCONCLUSIVE] - undecided:
        left.append(f"{count(guarded, 'use')} guarded")
    if undecided:
        left.append(f"{count(undecided, 'use')} undecided")
    if report.unfollowed:
        left.append(f"{count(len(report.unfollowed), 'place')} not followed")
    if left:
        lines.append(", ".join(left) + ("." if everything else "; --all lists them."))
    if report.interrupted:
        lines.append("Interrupted: this is only what was known by then.")
    return lines


def _totals(release: str, uses: Sequence[Checked], outcomes: Counter[Outcome]) -> str:
    totals = ", ".join(f"{number:,} {outcome}" for outcome, number in outcomes.items())
    subject = release or count(len({use.package for use in uses}), "dependency", "dependencies")
    return f"{count(outcomes.total(), 'use')} of {subject}: {totals or 'nothing was checked'}."


def _distinct(uses: Iterable[Checked]) -> set[tuple[str, int, str]]:
    return {(use.file, use.line, use.name) for use in uses}
