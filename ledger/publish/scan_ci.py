"""`scan` for CI systems."""

import re
from collections.abc import Iterator

from ledger.model.outcome import Outcome
from ledger.model.reports.scan import Scan
from ledger.publish.ci import Case, finding
from ledger.publish.terminal.scans import reason_at_release, summary


def cases(report: Scan) -> Iterator[Case]:
    """One for each dependency, each use, and each thing that was not read."""
    for each in report.dependencies:
        yield finding("dependencies", each.name, each.file, each.line, each.outcome, summary(each))
    for use in report.uses:
        name = f"{use.name} at {use.at}" if use.at else use.name
        outcome = use.judgement.outcome
        yield finding(use.package, name, use.file, use.line, outcome, reason_at_release(use))
    for message in (*report.problems, *report.unread):
        yield _placed("not read", Outcome.ERROR, str(message))
    for message in report.passed_over:
        yield _placed("passed over", Outcome.SKIPPED, str(message))
    for place in report.unfollowed:
        message = "a vendor's object goes out of sight here"
        yield finding(
            "not followed", "not followed", place.file, place.line, Outcome.UNCHECKED, message
        )


def _placed(group: str, outcome: Outcome, message: str) -> Case:
    """From a message of the form `file:line: text`."""
    if parts := re.fullmatch(r"(.+?):(\d+): (.*)", message, re.DOTALL):
        return finding(group, group, parts[1], int(parts[2]), outcome, parts[3])
    return finding(group, group, ".", 1, outcome, message)
