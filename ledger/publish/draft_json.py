"""What `draft --json` prints."""

from ledger.model.reports.draft import CheckedStatement, Draft
from ledger.model.values import Record


def draft_json(report: Draft) -> Record:
    return {
        "claims": list(map(_claim, report.statements)),
        "summary": report.counts,
        "release": report.release,
        "read": {"modules": report.modules, "names": report.names, "docstrings": report.docstrings},
        "not_checked": [
            {"module": module.name, "reason": module.reason} for module in report.unchecked_modules
        ],
        "not_drafted": dict(report.not_drafted),
        "interrupted": report.interrupted,
    }


def _claim(checked: CheckedStatement) -> Record:
    statement = checked.statement
    return {
        "id": statement.claim.id,
        "kind": statement.kind,
        "target": statement.target,
        "name": statement.name,
        "quote": statement.quote,
        "outcome": checked.outcome,
        "reason": checked.reason,
        "to_review": checked.to_review,
    }
