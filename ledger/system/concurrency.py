"""Work that is done once, and work that no signal may interrupt."""

import signal
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from ledger.model.errors import CannotCheck

T = TypeVar("T")
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)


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


@contextmanager
def signals_held() -> Iterator[Callable[[], None]]:
    """Their handlers run at the end of the block, or when it calls the function that it gets."""
    # Handlers run in the main thread, so no other can be interrupted.
    numbers = STOP_SIGNALS if threading.current_thread() is threading.main_thread() else ()
    handlers = {n: handler for n in numbers if callable(handler := signal.getsignal(n))}
    held: list[signal.Signals] = []

    def deliver() -> None:
        while held:
            number = held.pop(0)
            handlers[number](number, None)

    try:
        for number in handlers:
            signal.signal(number, lambda arrived, _: held.append(signal.Signals(arrived)))
        yield deliver
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        deliver()
