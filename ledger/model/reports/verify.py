"""What `verify` found."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from ledger.model.outcome import Outcome
from ledger.model.recorded import Recorded

if TYPE_CHECKING:
    from ledger.model.reports.issues import Tracking


class Verification(Struct, frozen=True):
    claims: Sequence[Recorded]
    recorded: bool = True
    interrupted: bool = False
    # Said instead of a report when an empty run is no mistake.
    nothing_to_do: str = ""
    tracking: "Tracking | None" = None

    @property
    def counts(self) -> dict[Outcome, int]:
        """Of every outcome, in their order."""
        counts = Counter(item.result.outcome for item in self.claims)
        return {outcome: counts[outcome] for outcome in Outcome}
