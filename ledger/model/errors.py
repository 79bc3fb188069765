"""Every error that a user may meet. Each message says what is wrong and what to do."""

from collections.abc import Iterable
from typing import ClassVar

from msgspec import Struct

from ledger.model.causes import Obstruction
from ledger.model.outcome import Outcome


class LedgerError(Exception):
    """The base of all errors that the tool raises on purpose."""


class Mistake(Struct, frozen=True, order=True):
    file: str
    line: int
    column: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: {self.message}"


class InvalidFiles(LedgerError):
    def __init__(self, mistakes: Iterable[Mistake]) -> None:
        self.mistakes = sorted(set(mistakes))
        super().__init__("\n".join(map(str, self.mistakes)))


class DamagedHistory(LedgerError):
    def __init__(self, damage: str) -> None:
        super().__init__(
            f"the history is damaged: {damage}\nRun `ledger audit` to see how to restore it."
        )


class CannotCheck(LedgerError):
    """Nothing was observed, so there is no verdict."""

    outcome: ClassVar[Outcome]


class Unavailable(CannotCheck):
    """Something that the check needs is not here: a credential, the network, a Python."""

    outcome = Outcome.SKIPPED


class Broken(CannotCheck):
    """Something broke: an install, an import, a script, a reply."""

    outcome = Outcome.ERROR


class NoWheel(Broken):
    """The release would have to be built from source, which the claim does not allow."""


class NoSdist(Broken):
    """The release has only wheels."""


class Obstructed(Broken):
    """An ERROR whose cause is known."""

    def __init__(self, reason: str, cause: Obstruction) -> None:
        super().__init__(reason)
        self.cause = cause
