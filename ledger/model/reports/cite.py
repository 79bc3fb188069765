"""Evidence that is ready to paste into a vendor's issue, and what `cite` did with it."""

from msgspec import Struct

from ledger.model.claim import Claim
from ledger.model.entry import JudgedEntry
from ledger.model.issues import IssueRef


class ShortForm(Struct, frozen=True):
    """What a maintainer would type to see the same."""

    # Empty if the standard library is enough.
    install: str
    language: str
    # One for each probe, as an exception ends a program.
    programs: tuple[str, ...]
    advice: str


class Citation(Struct, frozen=True):
    entry: JudgedEntry
    claim: Claim
    # What was found, and in which releases. Code in the title stands between backticks.
    title: str
    range: str
    # The exact release or commit, in words.
    subject: str
    reason: str
    observed: str
    # Label and text of each further fact.
    facts: dict[str, str]
    warnings: list[str]
    permalink: str | None
    reproduction: str
    short_form: ShortForm | None = None
    # The error that the short form ended in, if it was run.
    error: str | None = None


class CiteReport(Struct, frozen=True):
    citations: list[Citation]
    # The issue that it is meant for.
    target: IssueRef | None = None
    # posted, edited or unchanged; None if nothing was sent.
    posted: str | None = None
    comment_address: str | None = None
