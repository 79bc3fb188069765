"""The report of `sweep`."""

from itertools import groupby

from ledger.model.reports.sweep import SweepReport
from ledger.model.sweep import Range, Sweep
from ledger.model.values import Record, clip, count
from ledger.publish.terminal.layout import conditions_text, facts, heading, inert, paragraphs


def sweeps_json(report: SweepReport) -> Record:
    return {
        "claims": [sweep_json(sweep) for sweep in report.sweeps],
        "ran": report.ran,
        "known": report.known,
        "not_swept": report.passed_over,
    }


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


def sweep_json(sweep: Sweep) -> Record:
    def ends(span: Range) -> Record:
        return {"first": span.first, "last": span.last}

    asked = [point for point in sweep.points if point.asked]
    return {
        "id": sweep.claim.id,
        "axis": sweep.axis,
        "releases": [
            {
                "version": point.version,
                "outcome": point.outcome,
                "quoted": point.quoted,
                "yanked": point.yanked,
                "day": point.day,
                "reason": point.reason,
                "entry": point.entry.id if point.entry else None,
            }
            for point in asked
            if point.outcome
        ],
        "ranges": [ends(span) | {"outcome": verdict} for verdict, span in sweep.verdict_ranges],
        "quoted": list(map(ends, sweep.quoted_ranges)),
        "stale": list(map(ends, sweep.stale_ranges)),
        "turns": [{"version": point.version, "turn": turn} for turn, point in sweep.turns],
        "conditions": sweep.claim.conditions,
        "left_out": [{"version": p.version, "reason": p.left_out} for p in asked if p.left_out],
    }


def sweep_lines(sweep: Sweep) -> list[str]:
    asked = [point for point in sweep.points if point.asked]
    gaps = []
    tried = [point for point in asked if point.outcome and not point.left_out]
    for (outcome, _), group in groupby(tried, lambda point: (point.outcome, point.reason)):
        first, *rest = group
        if not first.verdict:
            span = Range(first.version, (rest or [first])[-1].version, ongoing=False)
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
