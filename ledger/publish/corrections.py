"""The reports of `retract`, `retire`, `redact`, `replay` and `audit`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from ledger.history.audit import Audit
from ledger.model.entry import Entry
from ledger.model.observation import Result
from ledger.model.values import Record, count
from ledger.publish.terminal import Row, heading, inert, paragraphs, table


@dataclass(frozen=True)
class Correction:
    verb: str
    added: Sequence[Entry]
    affected: Sequence[Entry]
    advice: str = ""

    def to_json(self) -> Record:
        return {
            "entries": [entry.id for entry in self.added],
            "affected": [{"id": entry.id, "claim": entry.get("claim")} for entry in self.affected],
        }

    def to_text(self) -> str:
        rows = [Row(e.verdict or e.kind, e.about or "", e.short_id) for e in self.affected]
        added = ", ".join(entry.short_id for entry in self.added)
        closing = [f"Recorded as {added}." if added else "That was recorded before.", self.advice]
        return paragraphs([[heading(self.verb), *table(rows)], list(filter(None, closing))])


@dataclass(frozen=True)
class Replay:
    entry: Entry
    result: Result

    @property
    def agrees(self) -> bool | None:
        outcome = self.result.outcome
        return outcome is self.entry.verdict if outcome.is_verdict else None


@dataclass(frozen=True)
class Replays:
    replays: Sequence[Replay]
    reviewed: bool

    def exit_status(self) -> int:
        return max({True: 0, False: 1, None: 2}[replay.agrees] for replay in self.replays)

    def to_json(self) -> Record:
        replays = [
            {
                "entry": replay.entry.id,
                "claim": replay.entry.about,
                "verdict": replay.entry.verdict,
                "outcome": replay.result.outcome,
                "reason": replay.result.reason,
                "agrees": replay.agrees,
            }
            for replay in self.replays
        ]
        return {"replays": replays}

    def to_text(self) -> str:
        rows = []
        for replay in self.replays:
            entry, result = replay.entry, replay.result
            word = {True: "confirms", False: "contradicts", None: "says nothing about"}[
                replay.agrees
            ]
            review = (
                "; recorded as your review" if self.reviewed and replay.agrees is not None else ""
            )
            note = f"This {word} {entry.short_id} ({entry.verdict}){review}."
            rows.append(Row(result.outcome, str(entry.about), result.reason, [note]))
        return "\n".join(table(rows))


def audit_json(audit: Audit) -> Record:
    return {"whole": not audit.problems, **asdict(audit)}


def audit_text(audit: Audit) -> str:
    listed = [*audit.gaps, *audit.problems]
    blocks = [[inert(f"{p.path}: {p.damage}"), inert(f"    {p.remedy}")] for p in listed]
    cited = "{file}:{line}: cites {entry:.12} ({claim}), which is {status}"
    blocks.append([inert(cited.format(**citation)) for citation in audit.citations])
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
