"""`verify` for CI systems: its cases, and GitHub Actions' job summary."""

from ledger.model.observation import Result
from ledger.model.outcome import Outcome
from ledger.model.reports.checks import Recorded, Verification
from ledger.model.values import clip
from ledger.publish.ci import Case, Level, Trouble
from ledger.publish.markdown import prose
from ledger.publish.terminal.layout import conditions_text, inert
from ledger.publish.terminal.verification import closing_lines

_MOST_SUMMARISED = 200


def cases(report: Verification) -> list[Case]:
    """One for each claim. It fails if its verdict is not the expected one."""
    return [_case(item) for item in report.claims]


def job_summary(report: Verification) -> str:
    """Markdown: the totals, and a table of the claims that changed or did not pass."""
    noted = [case for case in cases(report) if case.trouble or case.level]
    noted.sort(key=lambda case: case.trouble == "skipped")
    lines = ["### Vendor ledger", "", " ".join(closing_lines(report))]
    if noted:
        lines += ["", "| Claim | Outcome |", "|---|---|"]
    for case in noted[:_MOST_SUMMARISED]:
        lines.append(f"| `{case.name}` | {prose(clip(case.message, 500))} |")
    return "\n".join(lines) + "\n"


def _case(item: Recorded) -> Case:
    claim, trouble, message = item.result.claim, _trouble(item.result), _message(item)
    level: Level | None = None
    if trouble in ("error", "failure"):
        level = "error"
    elif item.flipped:
        level = "notice"
    return Case(
        group=claim.vendor,
        name=claim.id,
        file=claim.file,
        line=claim.line,
        trouble=trouble,
        message=message,
        level=level,
        title=claim.id,
        text=message,
        seconds=item.result.seconds,
    )


def _trouble(result: Result) -> Trouble | None:
    if result.outcome is Outcome.ERROR:
        return "error"
    if result.unexpected:
        return "failure"
    if not result.outcome.is_verdict:
        return "skipped"
    return None


def _message(item: Recorded) -> str:
    result, claim = item.result, item.result.claim
    label = f"{result.outcome} ({result.basis})" if result.outcome.is_verdict else result.outcome
    parts = [f"{label}: {result.reason}"]
    if result.unexpected:
        parts.append(f"expected {claim.expect}")
    if claim.conditions:
        parts.append(conditions_text(claim.conditions))
    if item.entry and item.entry.rule_edited:
        parts.append("its rule was edited")
    return inert("; ".join(parts))
