"""Progress on stderr: one live line on a terminal, and otherwise a line now and then."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from ledger.publish.terminal import inert

_LIVE_EVERY = 0.2
_LOGGED_EVERY = 15


class Progress:
    def __init__(self, stream: TextIO | None = None) -> None:
        """Without a stream it shows nothing."""
        self._stream = stream
        self._live = bool(stream and stream.isatty())
        self._done, self._total, self._noun, self._activity = 0, 0, "", ""
        self._started = self._shown = time.monotonic()

    @contextmanager
    def counting(self, total: int, noun: str) -> Iterator[None]:
        self._done, self._total, self._noun = 0, total, noun
        try:
            yield
        finally:
            if self._live:
                self._write("\r\x1b[K")

    def announce(self, activity: str) -> None:
        """May be called from any thread."""
        self._activity = inert(activity)

    def advance(self) -> None:
        self._done, self._activity = self._done + 1, ""

    def show(self) -> None:
        now = time.monotonic()
        if now - self._shown < (_LIVE_EVERY if self._live else _LOGGED_EVERY):
            return
        self._shown = now
        parts = [f"{self._done}/{self._total} {self._noun}", f"{now - self._started:.0f} s"]
        line = ", ".join(filter(None, [*parts, self._activity]))
        width = shutil.get_terminal_size().columns - 1
        self._write(f"\r\x1b[K{line[:width]}" if self._live else f"{line}\n")

    def _write(self, text: str) -> None:
        if self._stream:
            # A closed pipe or terminal is no reason to end the run.
            with suppress(OSError):
                self._stream.write(text)
                self._stream.flush()
