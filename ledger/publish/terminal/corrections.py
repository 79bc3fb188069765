"""The text of `retract`, `retire`, `redact`, `replay` and `audit`."""

from ledger.model.reports.corrections import Audit, Correction, Replay
from ledger.model.values import count
from ledger.publish.terminal.layout import Row, heading, inert, paragraphs, table

_AGREEMENT = {True: "confirms", False: "contradicts", None: "says nothing about"}


def correction_text(report: Correction) -> str:
    rows = [Row(e.verdict or e.kind, e.about or "", e.short_id) for e in report.affected]
    added = ", ".join(entry.short_id for entry in report.added)
    closing = [f"Recorded as {added}." if added else "That was recorded before."]
    if report.advice:
        closing.append(report.advice)
    return paragraphs([[heading(report.verb), *table(rows)], closing])


def replay_text(report: list[Replay]) -> str:
    rows = []
    for replay in report:
        entry, result = replay.entry, replay.result
        note = f"This {_AGREEMENT[replay.agrees]} {entry.short_id} ({entry.verdict})"
        if replay.reviewed and replay.agrees is not None:
            note += "; recorded as your review"
        rows.append(Row(result.outcome, str(entry.about), result.reason, [f"{note}."]))
    return "\n".join(table(rows))


def audit_text(report: Audit) -> str:
    blocks = [
        [inert(f"{problem.path}: {problem.damage}"), inert(f"    {problem.remedy}")]
        for problem in (*report.gaps, *report.problems)
    ]
    outdated = [
        f"{old.file}:{old.line}: cites {old.entry:.12} ({old.claim}), which is {old.status}"
        for old in report.citations
    ]
    blocks.append([inert(line) for line in outdated])
    size = [
        count(report.runs, "run"),
        count(report.entries, "entry", "entries"),
        count(report.blobs, "blob"),
    ]
    verdict = "The history is whole"
    if report.problems:
        verdict = f"{count(len(report.problems), 'problem')} found"
    elif report.gaps:
        verdict += f", but for {count(len(report.gaps), 'accepted gap')}"
    return paragraphs([*blocks, [f"{verdict}: {', '.join(size)}.", *map(inert, report.notes)]])
