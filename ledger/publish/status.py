"""The report of `status`."""

from collections import Counter
from collections.abc import Sequence

from ledger.history.standing import Standing
from ledger.model.times import to_minute
from ledger.model.values import Record, count
from ledger.publish.terminal import Row, conditions_text, paragraphs, table


def standing_json(standing: Standing) -> Record:
    entry = standing.entry if standing.verdict else None
    return {
        "id": standing.claim.id,
        "verdict": standing.verdict,
        "entry": entry.id if entry else None,
        "verified_at": standing.latest.observed_at if entry else None,
        "last_outcome": standing.last_outcome,
        "flags": list(standing.flags),
        "last_reason": standing.latest.reason,
        "expect": standing.claim.expect,
        "basis": entry.get("basis") if entry else None,
        "version": entry.get("version") if entry else None,
        "quoted": entry.get("quoted") if entry else None,
        "conditions": standing.claim.conditions,
    }


def status_json(standings: Sequence[Standing]) -> Record:
    return {"claims": [standing_json(standing) for standing in standings]}


def status_text(standings: Sequence[Standing]) -> str:
    rows = [_row(standing) for standing in standings]
    counts = Counter(standing.verdict or "without a verdict" for standing in standings)
    totals = ", ".join(f"{number} {verdict}" for verdict, number in counts.most_common())
    return paragraphs(
        [table(rows), [f"{count(len(rows), 'claim')}{': ' if rows else ''}{totals}."]]
    )


def _row(standing: Standing) -> Row:
    claim, entry, latest = standing.claim, standing.entry, standing.latest
    parts, notes = [], []
    if entry and standing.verdict:
        at = f" at {entry.get('version')}" if entry.get("version") else ""
        parts.append(f"{entry.get('basis')}{at}, {to_minute(str(latest.observed_at))}")
        if not claim.expects(standing.verdict):
            parts.append(f"expected {claim.expect}")
        if claim.conditions:
            notes.append(f"conditions: {conditions_text(claim.conditions)}")
    elif "gap" in standing.flags:
        parts.append("unknown until it runs again")
    elif not entry and not latest.outcome and claim.probes:
        parts.append("never run")
    if not claim.probes:
        parts.append(claim.get("unchecked", ""))
    if standing.flags:
        parts.append(f"[{', '.join(standing.flags)}]")
    if latest.outcome:
        notes.append(f"last attempt {latest.outcome}: {latest.reason}")
    return Row(
        standing.verdict or ("-" if claim.probes else "UNCHECKED"),
        claim.id,
        "  ".join(parts),
        notes,
    )
