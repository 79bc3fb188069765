"""`scan` for CI systems."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from ledger.model.outcome import Outcome
from ledger.model.reports.scan import Change, Checked, Notice, Remark, Scan
from ledger.publish.ci import Case, finding, known_finding
from ledger.publish.terminal import bumps, scans
from ledger.publish.terminal.layout import inert


def cases(report: Scan) -> Iterator[Case]:
    """One for each move, dependency, use and notice, and each thing that was not read."""
    # A file's name need not be UTF-8.
    return (replace(case, file=inert(case.file)) for case in _cases(report))


def _cases(report: Scan) -> Iterator[Case]:
    for change in report.comparison.changes if report.comparison else ():
        yield from _change_cases(change, bumps.label_of(change, report))
    for each in bumps.apart_from_moves(report).dependencies:
        label, reason = scans.label_of(each, report.uses), scans.summary(each, report.uses)
        yield _case("dependencies", each.name, each.file, each.line, label, reason)
    yield from (_use_case(use) for use in report.uses if use.at != "from")
    for notice in report.notices:
        yield _notice_case(notice, report.strict)
    for remark in (*report.problems, *report.unread):
        yield _remark_case("not read", Outcome.ERROR, remark)
    for remark in report.passed_over:
        yield _remark_case("passed over", Outcome.SKIPPED, remark)
    for place in report.unfollowed:
        name, message = place.name or "not followed", "a vendor's object goes out of sight here"
        yield finding("not followed", name, place.file, place.line, Outcome.UNCHECKED, message)
    if report.interrupted:
        yield finding("scan", "interrupted", ".", 1, Outcome.ERROR, "the scan did not finish")


def _change_cases(change: Change, label: str) -> Iterator[Case]:
    """All are on the lock's line."""

    def case(group: str, name: str, label: str, reason: str) -> Case:
        return _case(group, name, change.file or ".", change.line or 1, label, reason)

    move = bumps.move_text(change)
    yield case("changes", move, label, change.reason or f"{move}: {label}")
    if change.conflicts:
        yield case("conflicts", f"{move} conflicts", Outcome.FAIL, "; ".join(change.conflicts))
    for flip in change.flips:
        otherwise = Outcome.ERROR if flip.is_unchecked else Outcome.UNCHECKED
        outcome = Outcome.FAIL if flip.fails else otherwise
        flipped = case("flips", flip.claim, outcome, bumps.flip_text(flip))
        yield replace(flipped, level=flipped.level or "notice")
    for fix in change.fixes:
        yield replace(case("fixes", fix.ref, Outcome.PASS, bumps.fix_text(fix)), level="notice")


def _use_case(use: Checked) -> Case:
    at = use.version if use.at == "to" else use.at
    name = f"{use.name} at {at}" if at else use.name
    label = "known" if use.known else use.judgement.outcome
    return _case(use.package, name, use.file, use.line, label, scans.explanation(use))


def _case(group: str, name: str, file: str, line: int, label: str, reason: str) -> Case:
    """`label` is an outcome, or "known"."""
    if label == "known":
        return known_finding(group, name, file, line, reason)
    return finding(group, name, file, line, Outcome(label), reason)


def _notice_case(notice: Notice, strict: bool) -> Case:
    name, reason = f"{notice.name} ({notice.kind})", scans.notice_reason(notice)
    case = finding("notices", name, notice.file, notice.line, Outcome.FAIL, reason)
    return replace(case, level="warning", trouble="failure" if strict else None, message=reason)


def _remark_case(group: str, outcome: Outcome, remark: Remark | str) -> Case:
    if isinstance(remark, str):
        # Until every reader gives a Remark.
        parts = re.fullmatch(r"(.+?):(\d+): (.*)", remark, re.DOTALL)
        remark = Remark(parts[1], int(parts[2]), parts[3]) if parts else Remark("", 1, remark)
    return finding(group, group, remark.file or ".", remark.line, outcome, remark.message)
