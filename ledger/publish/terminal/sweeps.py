"""The text of `sweep`."""

from itertools import groupby

from ledger.model.reports.checks import SweepReport
from ledger.model.sweep import Range, Sweep
from ledger.model.values import clip, count
from ledger.publish.terminal.layout import conditions_text, facts, heading, inert, paragraphs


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
