"""Lets a task that times something have the machine to itself."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Quiet:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._working = 0
        # Those that wait for quiet, or have it. No task starts while there are any.
        self._asking = 0

    @contextmanager
    def working(self) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: not self._asking)
            self._working += 1
        try:
            yield
        finally:
            with self._changed:
                self._working -= 1
                self._changed.notify_all()

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Within `working`: waits until every other task has ended, or is waiting here too."""
        with self._changed:
            self._asking += 1
            self._working -= 1
            self._changed.wait_for(lambda: not self._working)
            self._working += 1
        try:
            yield
        finally:
            with self._changed:
                self._asking -= 1
                self._changed.notify_all()
