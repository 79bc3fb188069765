"""The text of `status`."""

from collections import Counter
from collections.abc import Sequence

from ledger.model.standing import Standing
from ledger.model.times import to_minute
from ledger.publish.terminal.layout import Row, conditions_text, paragraphs, table, tally


def status_text(standings: Sequence[Standing]) -> str:
    rows = [_row(standing) for standing in standings]
    live = [standing for standing in standings if standing.is_live]
    counts = Counter(standing.verdict or "without a verdict" for standing in live)
    totals = tally(len(live), "claim", counts.most_common())
    if ended := Counter(standing.life for standing in standings if not standing.is_live):
        totals += f" Not counted: {', '.join(f'{n} {life}' for life, n in ended.items())}."
    return paragraphs([table(rows), [totals]])


def _row(standing: Standing) -> Row:
    claim, entry, latest = standing.claim, standing.entry, standing.latest
    parts, notes = [], []
    if entry and standing.verdict:
        at = f" at {entry.version}" if entry.version else ""
        parts.append(f"{entry.basis}{at}, {to_minute(str(latest.observed_at))}")
        if not claim.expects(standing.verdict):
            parts.append(f"expected {claim.expect}")
        if claim.conditions:
            notes.append(f"conditions: {conditions_text(claim.conditions)}")
    elif "gap" in standing.flags:
        parts.append("unknown until it runs again")
    elif not entry and not latest.outcome and claim.probes:
        parts.append("never run")
    if not claim.probes:
        parts.append(claim.unchecked or "")
    if standing.flags:
        parts.append(f"[{', '.join(standing.flags)}]")
    if latest.outcome:
        notes.append(f"last attempt {latest.outcome}: {latest.reason}")
    without_verdict = "-" if claim.probes else "UNCHECKED"
    return Row(standing.verdict or without_verdict, claim.id, "  ".join(parts), notes)
