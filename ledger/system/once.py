"""Work that several threads may ask for, and that is done once per run."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from ledger.model.errors import CannotCheck

T = TypeVar("T")


class Once:
    """Remembers failures too, so that a hundred claims do not wait for one dead server each."""

    def __init__(self) -> None:
        self._locks: dict[Hashable, threading.Lock] = {}
        self._answers: dict[Hashable, Any] = {}

    def __call__(self, key: Hashable, work: Callable[[], T]) -> T:
        if key not in self._answers:
            with self._locks.setdefault(key, threading.Lock()):
                if key not in self._answers:
                    try:
                        self._answers[key] = work()
                    except CannotCheck as failure:
                        self._answers[key] = failure
        answer = self._answers[key]
        if isinstance(answer, CannotCheck):
            raise answer.with_traceback(None)
        return cast(T, answer)

    def forget(self, key: Hashable) -> None:
        self._answers.pop(key, None)
