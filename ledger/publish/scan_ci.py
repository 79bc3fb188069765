"""`scan` for CI systems."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from ledger.model.outcome import Outcome
from ledger.model.reports.scan import Notice, Remark, Scan
from ledger.publish.ci import Case, finding
from ledger.publish.terminal.layout import inert
from ledger.publish.terminal.scans import explanation, notice_reason, summary


def cases(report: Scan) -> Iterator[Case]:
    """One for each dependency, use and notice, and each thing that was not read."""
    # A file's name need not be UTF-8.
    return (replace(case, file=inert(case.file)) for case in _cases(report))


def _cases(report: Scan) -> Iterator[Case]:
    for each in report.dependencies:
        reason = summary(each, report.uses)
        yield finding("dependencies", each.name, each.file, each.line, each.outcome, reason)
    for use in report.uses:
        name = f"{use.name} at {use.at}" if use.at else use.name
        yield finding(
            use.package, name, use.file, use.line, use.judgement.outcome, explanation(use)
        )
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


def _notice_case(notice: Notice, strict: bool) -> Case:
    name, reason = f"{notice.name} ({notice.kind})", notice_reason(notice)
    case = finding("notices", name, notice.file, notice.line, Outcome.FAIL, reason)
    return replace(case, level="warning", trouble="failure" if strict else None, message=reason)


def _remark_case(group: str, outcome: Outcome, remark: Remark | str) -> Case:
    if isinstance(remark, str):
        # Until every reader gives a Remark.
        parts = re.fullmatch(r"(.+?):(\d+): (.*)", remark, re.DOTALL)
        remark = Remark(parts[1], int(parts[2]), parts[3]) if parts else Remark("", 1, remark)
    return finding(group, group, remark.file or ".", remark.line, outcome, remark.message)
