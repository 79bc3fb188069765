"""Keeps a signal from landing in the middle of work that must not be left half done."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)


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
