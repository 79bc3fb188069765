"""Evidence that is ready to paste into a vendor's issue, and what `cite` did with it."""

from dataclasses import dataclass

from ledger.model.claim import Claim
from ledger.model.entry import JudgedEntry
from ledger.model.refs import IssueRef


@dataclass(frozen=True)
class Citation:
    entry: JudgedEntry
    claim: Claim
    # The exact release or commit, in words.
    subject: str
    reason: str
    observed: str
    # Label and text of each further fact.
    facts: dict[str, str]
    warnings: list[str]
    permalink: str | None
    reproduction: str


@dataclass(frozen=True)
class CiteReport:
    citation: Citation
    # The issue that it is meant for.
    target: IssueRef | None = None
    # posted, edited or unchanged; None if nothing was sent.
    posted: str | None = None
    comment_address: str | None = None
