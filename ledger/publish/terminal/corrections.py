"""The reports of `retract`, `retire`, `redact`, `replay` and `audit`."""

from dataclasses import asdict

from ledger.history.store.audit import Audit
from ledger.model.reports.corrections import Correction as Correction
from ledger.model.reports.corrections import Replay as Replay
from ledger.model.reports.corrections import Replays as Replays
from ledger.model.values import Record, count
from ledger.publish.terminal.layout import Row, heading, inert, paragraphs, table

_AGREEMENT = {True: "confirms", False: "contradicts", None: "says nothing about"}


def correction_json(report: Correction) -> Record:
    return {
        "entries": [entry.id for entry in report.added],
        "affected": [{"id": entry.id, "claim": entry.claim} for entry in report.affected],
    }


def correction_text(report: Correction) -> str:
    rows = [Row(e.verdict or e.kind, e.about or "", e.short_id) for e in report.affected]
    added = ", ".join(entry.short_id for entry in report.added)
    closing = [f"Recorded as {added}." if added else "That was recorded before."]
    if report.advice:
        closing.append(report.advice)
    return paragraphs([[heading(report.verb), *table(rows)], closing])


def replay_json(report: Replays) -> Record:
    replays = [
        {
            "entry": replay.entry.id,
            "claim": replay.entry.about,
            "verdict": replay.entry.verdict,
            "outcome": replay.result.outcome,
            "reason": replay.result.reason,
            "agrees": replay.agrees,
        }
        for replay in report.replays
    ]
    return {"replays": replays}


def replay_text(report: Replays) -> str:
    rows = []
    for replay in report.replays:
        entry, result = replay.entry, replay.result
        note = f"This {_AGREEMENT[replay.agrees]} {entry.short_id} ({entry.verdict})"
        if report.reviewed and replay.agrees is not None:
            note += "; recorded as your review"
        rows.append(Row(result.outcome, str(entry.about), result.reason, [f"{note}."]))
    return "\n".join(table(rows))


def audit_json(audit: Audit) -> Record:
    return {"whole": not audit.problems, **asdict(audit)}


def audit_text(audit: Audit) -> str:
    listed = [*audit.gaps, *audit.problems]
    blocks = [[inert(f"{p.path}: {p.damage}"), inert(f"    {p.remedy}")] for p in listed]
    cited = "{file}:{line}: cites {entry:.12} ({claim}), which is {status}"
    blocks.append([inert(cited.format(**citation)) for citation in asdict(audit)["citations"]])
    size = [
        count(audit.runs, "run"),
        count(audit.entries, "entry", "entries"),
        count(audit.blobs, "blob"),
    ]
    verdict = "The history is whole"
    if audit.problems:
        verdict = f"{count(len(audit.problems), 'problem')} found"
    elif audit.gaps:
        verdict += f", but for {count(len(audit.gaps), 'accepted gap')}"
    return paragraphs([*blocks, [f"{verdict}: {', '.join(size)}.", *map(inert, audit.notes)]])
