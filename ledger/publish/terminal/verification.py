"""The text of `verify` and `sweep`."""

from itertools import groupby

from ledger.model.outcome import Basis, Outcome
from ledger.model.reports.checks import Recorded, SweepReport, Verification
from ledger.model.sweep import Range, Sweep
from ledger.model.values import clip, count
from ledger.publish.terminal.layout import (
    Row,
    conditions_text,
    facts,
    heading,
    inert,
    paragraphs,
    table,
    tally,
)

# Past this many, rows that are as expected are only counted.
MOST_LISTED = 60


def verify_text(report: Verification, *, everything: bool = False) -> str:
    if report.nothing_to_do:
        return report.nothing_to_do
    sections: dict[str, list[Recorded]] = {title: [] for title in _SECTIONS}
    for item in report.claims:
        sections[_section(item)].append(item)
    if not everything and len(sections["As expected"]) > MOST_LISTED:
        sections["As expected"] = []
    blocks = [
        [heading(title), *table(list(map(_row, items)))]
        for title, items in sections.items()
        if items
    ]
    if report.tracking:
        from ledger.publish.terminal.issues import tracking_lines

        blocks.append(tracking_lines(report.tracking))
    return paragraphs([*blocks, closing_lines(report)])


def closing_lines(report: Verification) -> list[str]:
    lines = [tally(len(report.claims), "claim", report.counts.items())]
    verdicts = [item for item in report.claims if item.result.outcome.is_verdict]
    if report.interrupted:
        lines.append("Interrupted; the rest were not checked.")
    if not verdicts:
        return [*lines, "Nothing was verified."]
    troubles = []
    if unexpected := sum(item.result.unexpected for item in verdicts):
        troubles.append(f"{unexpected} unexpected")
    if errors := report.counts[Outcome.ERROR]:
        troubles.append(f"{errors} could not be checked")
    expectation = "; ".join(troubles) or "Every verdict is as expected"
    new = count(sum(item.changed for item in verdicts), "new entry", "new entries")
    return [*lines, f"{expectation}; {new if report.recorded else 'nothing recorded'}."]


_SECTIONS = (
    "Changed",
    "Corrected",
    "Revised",
    "Unexpected",
    "Could not be checked",
    "As expected",
    "Skipped",
    "Unchecked",
)


def _section(item: Recorded) -> str:
    if item.flipped and item.corrects:
        return "Corrected"
    if item.flipped:
        return "Revised" if item.entry and item.entry.revised else "Changed"
    if item.result.unexpected:
        return "Unexpected"
    if item.result.outcome is Outcome.ERROR:
        return "Could not be checked"
    return "As expected" if item.result.outcome.is_verdict else item.result.outcome.capitalize()


def _row(item: Recorded) -> Row:
    result, claim = item.result, item.result.claim
    remarks = []
    if item.flipped:
        at = f" at {result.version}" if result.version else ""
        was = f"{item.previous} (retracted)" if item.corrects else item.previous
        remarks.append(f"was {was}, now {result.outcome}{at}; cause: {', '.join(item.causes)}")
    if result.unexpected:
        remarks.append(f"expected {claim.expect} ({claim.file}:{claim.line})")
    if item.entry and item.entry.rule_edited:
        remarks.append("its rule was edited after its first verdict")
    if result.quoted is False:
        remarks.append("the quoted words are not in their source")
    if claim.conditions:
        remarks.append(f"conditions: {conditions_text(claim.conditions)}")
    reason = result.reason
    if result.outcome.is_verdict and (result.basis is not Basis.MEASURED or claim.conditions):
        reason = f"[{result.basis}] {reason}"
    return Row(result.outcome, claim.id, reason, remarks)


def sweeps_text(report: SweepReport) -> str:
    closing = [inert(f"{name} was not swept: {why}.") for name, why in report.passed_over.items()]
    ran = f"Ran {count(report.ran, 'check')}"
    if report.known:
        ran += f"; {report.known} were in the history already (--refresh runs them again)"
    closing.append(f"{ran}.")
    if report.interrupted:
        closing.append("Interrupted; run it again for the rest.")
    blocks = [[heading(sweep.claim.id), *sweep_lines(sweep)] for sweep in report.sweeps]
    return paragraphs([*blocks, closing])


def sweep_lines(sweep: Sweep) -> list[str]:
    asked = [point for point in sweep.points if point.asked]
    gaps = []
    tried = [point for point in asked if point.outcome and not point.left_out]
    for (outcome, _), group in groupby(tried, lambda point: (point.outcome, point.reason)):
        first, *rest = group
        if not first.verdict:
            span = Range(first.version, (rest or [first])[-1].version)
            gaps.append(f"{outcome} {span}: {clip(str(first.reason), 240)}")
    left_out = {
        reason: ", ".join(point.version for point in asked if point.left_out == reason)
        for reason in dict.fromkeys(point.left_out for point in asked if point.left_out)
    }
    turns = [f"{turn} at {point.version} ({point.day})" for turn, point in sweep.turns]
    entries = [point.entry for point in asked if point.entry]
    return facts(
        {
            "verdict": sweep.summary or f"no {sweep.axis} could be judged",
            "words": "\n".join(turns if sweep.axis == "commit" else ()),
            "basis": entries[-1].basis if entries else None,
            "conditions": conditions_text(sweep.claim.conditions),
            "quote stood": ", ".join(map(str, sweep.quoted_ranges)),
            "stale words": ", ".join(map(str, sweep.stale_ranges)),
            "not checked": "\n".join(gaps),
            "left out": "\n".join(f"{reason}: {versions}" for reason, versions in left_out.items()),
        }
    )
