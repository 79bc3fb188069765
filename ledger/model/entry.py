"""One line of the history."""

from dataclasses import dataclass
from typing import Any

from ledger.model.outcome import Outcome
from ledger.model.values import Json, Record

SHORT_ID = 12


@dataclass(frozen=True)
class Entry:
    record: Record

    def get(self, key: str, default: Json = None) -> Any:
        return self.record.get(key, default)

    @property
    def id(self) -> str:
        return str(self.record["id"])

    @property
    def short_id(self) -> str:
        return self.id[:SHORT_ID]

    @property
    def kind(self) -> str:
        return str(self.record["kind"])

    @property
    def about(self) -> str | None:
        """The id of a claim, or the reference of a watched issue."""
        return self.record.get("claim") or self.record.get("ref")

    @property
    def recorded_at(self) -> str:
        return str(self.record["recorded_at"])

    @property
    def verdict(self) -> Outcome | None:
        return Outcome(self.record["verdict"]) if "verdict" in self.record else None

    @property
    def blobs(self) -> dict[str, str]:
        return dict(self.record.get("blobs", {}))

    def differs_from(self, digests: dict[str, str]) -> set[str]:
        """The parts of the claim that were edited since."""
        return {part for part, value in digests.items() if self.record["digests"][part] != value}
