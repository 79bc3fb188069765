"""What `sweep` found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ledger.model.sweep import Sweep


@dataclass(frozen=True)
class SweepReport:
    sweeps: Sequence[Sweep]
    # How many checks ran, and how many the history had already.
    ran: int
    known: int
    # By claim id, why it was not swept.
    passed_over: Mapping[str, str]
    interrupted: bool = False
    # Some claim was passed over because it could not be checked.
    incomplete: bool = False
