"""How long work tells of its progress, without knowing who listens."""

from contextlib import AbstractContextManager, nullcontext
from typing import Protocol


class Progress(Protocol):
    def counting(self, total: int, noun: str) -> AbstractContextManager[None]:
        """A stretch of work with `total` steps, such as 12 "claims"."""

    def announce(self, activity: str) -> None:
        """What the work is waiting for. May be called from any thread."""

    def warn(self, message: str) -> None:
        """What the user must know of the whole run. May be called from any thread."""

    def advance(self) -> None:
        """One step is done."""

    def show(self) -> None:
        """A chance to draw, given many times a second."""


class NoProgress:
    def counting(self, total: int, noun: str) -> AbstractContextManager[None]:
        return nullcontext()

    def announce(self, activity: str) -> None:
        pass

    def warn(self, message: str) -> None:
        pass

    def advance(self) -> None:
        pass

    def show(self) -> None:
        pass
