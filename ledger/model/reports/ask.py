"""What `ask` was asked, and what it found."""

from msgspec import Struct

from ledger.model.outcome import Outcome
from ledger.model.reports import COULD_NOT_CHECK, FINDING
from ledger.model.reports.draft import Written


class Range(Struct, frozen=True):
    """Releases in a row with one outcome."""

    first: str
    last: str
    outcome: Outcome
    releases: int
    # How many of them were assumed, and not run.
    untried: int
    # Why there is no verdict, if there is none.
    reason: str | None = None


class Answer(Struct, frozen=True):
    # The use, as it was typed.
    name: str
    outcome: Outcome
    reason: str
    # Both are None for a use that is not the package's.
    package: str | None = None
    version: str | None = None
    signature: str | None = None
    summary: str | None = None
    similar: tuple[str, ...] = ()
    deprecated: str | None = None
    ranges: tuple[Range, ...] = ()

    @property
    def is_decided(self) -> bool:
        return self.outcome in (Outcome.PASS, Outcome.FAIL)


class Answers(Struct, frozen=True):
    answers: list[Answer]
    written: Written | None = None

    @property
    def exit_status(self) -> int:
        outcomes = {answer.outcome for answer in self.answers}
        if Outcome.FAIL in outcomes:
            return FINDING
        return 0 if outcomes == {Outcome.PASS} else COULD_NOT_CHECK
