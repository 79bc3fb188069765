"""`draft` for CI systems."""

from collections.abc import Iterator

from ledger.model.outcome import Outcome
from ledger.model.reports.draft import Draft, StatementKind
from ledger.publish.ci import Case, finding, known_finding
from ledger.publish.terminal.drafts import subject_of


def cases(report: Draft) -> Iterator[Case]:
    """One for each statement and unread module. The worst lead, as GitHub shows only a few."""
    for checked in sorted(report.statements, key=lambda each: each.statement.harm):
        statement, outcome = checked.statement, checked.outcome
        name = f"{statement.kind} {subject_of(statement)}"
        where = statement.origin, name, statement.file or ".", statement.line or 1
        if statement.kind is StatementKind.EXAMPLE and outcome is Outcome.ERROR:
            # It does not fail the run either.
            outcome = Outcome.SKIPPED
        if checked.known:
            yield known_finding(*where, checked.reason)
        else:
            yield finding(*where, outcome, checked.reason)
    for module in report.unchecked_modules:
        yield finding("not read", module.name, ".", 1, Outcome.SKIPPED, module.reason)
    if report.interrupted or report.is_incomplete:
        yield finding("draft", "incomplete", ".", 1, Outcome.ERROR, "not all could be checked")
