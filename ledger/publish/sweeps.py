"""The report of `sweep`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from ledger.history.sweeps import Range, Sweep
from ledger.model.values import Record, clip, count
from ledger.publish.terminal import conditions_text, facts, heading, inert, paragraphs
from ledger.publish.verification import INTERRUPTED


@dataclass(frozen=True)
class SweepReport:
    sweeps: Sequence[Sweep]
    ran: int
    known: int
    passed_over: Mapping[str, str]
    interrupted: bool = False
    # Some claim was passed over because it could not be checked.
    incomplete: bool = False

    def exit_status(self) -> int:
        if self.interrupted:
            return INTERRUPTED
        return 0 if not self.incomplete and any(s.verdict_ranges for s in self.sweeps) else 2

    def to_json(self) -> Record:
        claims = list(map(sweep_json, self.sweeps))
        return {
            "claims": claims,
            "ran": self.ran,
            "known": self.known,
            "not_swept": self.passed_over,
        }

    def to_text(self) -> str:
        closing = [inert(f"{name} was not swept: {why}.") for name, why in self.passed_over.items()]
        known = f"; {self.known} were in the history already (--refresh runs them again)"
        closing.append(f"Ran {count(self.ran, 'check')}{known if self.known else ''}.")
        closing += ["Interrupted; run it again for the rest."] if self.interrupted else []
        return paragraphs([*([heading(s.claim.id), *sweep_lines(s)] for s in self.sweeps), closing])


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
            "basis": entries[-1].get("basis") if entries else None,
            "conditions": conditions_text(sweep.claim.conditions),
            "quote stood": ", ".join(map(str, sweep.quoted_ranges)),
            "stale words": ", ".join(map(str, sweep.stale_ranges)),
            "not checked": "\n".join(gaps),
            "left out": "\n".join(f"{reason}: {versions}" for reason, versions in left_out.items()),
        }
    )
