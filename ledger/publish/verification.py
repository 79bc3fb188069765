"""The report of one `verify`: as text, as JSON and as an exit status."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ledger.history.recording import Recorded
from ledger.model.outcome import Basis, Outcome
from ledger.model.values import Record, count
from ledger.publish.terminal import Row, conditions_text, heading, paragraphs, table

if TYPE_CHECKING:
    from ledger.publish.issues import Tracking

INTERRUPTED = 130
# Past this many, rows that are as expected are only counted.
MOST_LISTED = 60


@dataclass(frozen=True)
class Verification:
    claims: Sequence[Recorded]
    recorded: bool = True
    interrupted: bool = False
    # Said instead of a report when an empty run is no mistake.
    nothing_to_do: str = ""
    tracking: "Tracking | None" = None

    @property
    def summary(self) -> dict[str, int]:
        counts = Counter(item.result.outcome for item in self.claims)
        return {str(outcome): counts[outcome] for outcome in Outcome}

    def exit_status(self, *, strict: bool = False) -> int:
        summary = self.summary
        if self.interrupted:
            return INTERRUPTED
        skipped = summary[Outcome.SKIPPED] or (self.tracking and self.tracking.problems)
        if summary[Outcome.ERROR] or (strict and skipped):
            return 2
        return 1 if any(item.result.unexpected for item in self.claims) else 0

    def to_json(self) -> Record:
        claims = [self._claim_json(item) for item in self.claims]
        return {
            "claims": claims,
            "summary": self.summary,
            "issues": self.tracking and self.tracking.to_json(),
            "interrupted": self.interrupted,
        }

    def _claim_json(self, item: Recorded) -> Record:
        result, claim = item.result, item.result.claim
        exists = item.entry and (self.recorded or not item.changed)
        return {
            "id": claim.id,
            "outcome": result.outcome,
            "expect": claim.expect,
            "basis": result.basis,
            "reason": result.reason,
            "version": result.version,
            "quoted": result.quoted,
            "stage": result.stage,
            "changed": item.changed,
            "entry": item.entry.id if item.entry and exists else None,
            "previous": item.previous,
            "causes": item.causes,
            "rule_edited": bool(item.entry and item.entry.get("rule_edited")),
            "conditions": claim.conditions,
        }

    def to_text(self, *, everything: bool = False) -> str:
        if self.nothing_to_do:
            return self.nothing_to_do
        sections: dict[str, list[Row]] = {title: [] for title in _SECTIONS}
        for item in self.claims:
            sections[_section(item)].append(_row(item))
        if not everything and len(sections["As expected"]) > MOST_LISTED:
            sections["As expected"] = []
        blocks = [[heading(title), *table(rows)] for title, rows in sections.items() if rows]
        return paragraphs([*blocks, self.tracking.lines() if self.tracking else [], self.closing()])

    def closing(self) -> list[str]:
        counts = ", ".join(
            f"{number} {outcome}" for outcome, number in self.summary.items() if number
        )
        lines = [f"{count(len(self.claims), 'claim')}{': ' if counts else ''}{counts}."]
        verdicts = [item for item in self.claims if item.result.outcome.is_verdict]
        if self.interrupted:
            lines.append("Interrupted; the rest were not checked.")
        if not verdicts:
            return [*lines, "Nothing was verified."]
        unexpected = sum(item.result.unexpected for item in verdicts)
        new = count(sum(item.changed for item in verdicts), "new entry", "new entries")
        troubles = [f"{unexpected} unexpected"] if unexpected else []
        if errors := self.summary[Outcome.ERROR]:
            troubles.append(f"{errors} could not be checked")
        expectation = "; ".join(troubles) or "Every verdict is as expected"
        return [*lines, f"{expectation}; {new if self.recorded else 'nothing recorded'}."]


_SECTIONS = (
    "Changed",
    "Corrected",
    "Unexpected",
    "Could not be checked",
    "As expected",
    "Skipped",
    "Unchecked",
)


def _section(item: Recorded) -> str:
    if item.flipped:
        return "Corrected" if item.corrects else "Changed"
    if item.result.unexpected:
        return "Unexpected"
    by_outcome = {
        Outcome.ERROR: "Could not be checked",
        Outcome.SKIPPED: "Skipped",
        Outcome.UNCHECKED: "Unchecked",
    }
    return by_outcome.get(item.result.outcome, "As expected")


def _row(item: Recorded) -> Row:
    result, claim = item.result, item.result.claim
    remarks = []
    if item.flipped:
        at = f" at {result.version}" if result.version else ""
        was = f"{item.previous} (retracted)" if item.corrects else item.previous
        remarks.append(f"was {was}, now {result.outcome}{at}; cause: {', '.join(item.causes)}")
    if result.unexpected:
        remarks.append(f"expected {claim.expect} ({claim.file}:{claim.line})")
    if item.entry and item.entry.get("rule_edited"):
        remarks.append("its rule was edited after its first verdict")
    if result.quoted is False:
        remarks.append("the quoted words are not in their source")
    if claim.conditions:
        remarks.append(f"conditions: {conditions_text(claim.conditions)}")
    labelled = result.outcome.is_verdict and (
        result.basis is not Basis.MEASURED or claim.conditions
    )
    return Row(
        result.outcome,
        claim.id,
        f"[{result.basis}] {result.reason}" if labelled else result.reason,
        remarks,
    )
