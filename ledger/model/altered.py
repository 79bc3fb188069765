"""A recorded claim that is not quite the one that ran."""

from dataclasses import dataclass

from ledger.model.claim import Claim


@dataclass(frozen=True)
class AlteredClaim(Claim):
    """It may be shown, but never run: it could give another verdict than the recorded one."""

    why: str = ""
