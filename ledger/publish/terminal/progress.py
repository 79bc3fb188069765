"""Progress on stderr: a live bar on a terminal, and otherwise a line now and then."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TextIO

from ledger.publish.terminal.layout import inert

if TYPE_CHECKING:
    from rich.progress import Progress as Bar

_LIVE_EVERY = 0.2
_LOGGED_EVERY = 15
# Work that ends sooner needs no bar, and is spared the import of rich.
_LIVE_AFTER = 1


class StreamProgress:
    """A closed pipe or terminal is no reason to end the run, so failed writes are let go."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._is_live = stream.isatty() and os.environ.get("TERM") not in ("dumb", "unknown")
        self._bar: Bar | None = None
        self._done, self._total, self._noun, self._activity = 0, 0, "", ""
        self._started = time.monotonic()
        self._due = self._started + (_LIVE_AFTER if self._is_live else _LOGGED_EVERY)

    @contextmanager
    def counting(self, total: int, noun: str) -> Iterator[None]:
        self._done, self._total, self._noun = 0, total, noun
        try:
            yield
        finally:
            bar, self._bar = self._bar, None
            if bar:
                with suppress(OSError):
                    bar.stop()

    def announce(self, activity: str) -> None:
        self._activity = inert(activity)

    def warn(self, message: str) -> None:
        with suppress(OSError):
            print(inert(message), file=self._stream, flush=True)

    def advance(self) -> None:
        self._done, self._activity = self._done + 1, ""

    def show(self) -> None:
        now = time.monotonic()
        if now < self._due:
            return
        self._due = now + (_LIVE_EVERY if self._is_live else _LOGGED_EVERY)
        line = f"{self._done}/{self._total} {self._noun}, {now - self._started:.0f} s"
        if self._activity:
            line += f", {self._activity}"
        with suppress(OSError):
            if self._is_live:
                self._draw(line)
            else:
                print(line, file=self._stream, flush=True)

    def _draw(self, line: str) -> None:
        if not self._bar:
            self._bar = _new_bar(self._stream)
            self._bar.add_task(line, total=self._total, completed=self._done)
            self._bar.start()
            # Ctrl-Z or a kill would leave the shell without one.
            self._bar.console.show_cursor()
        self._bar.update(
            self._bar.task_ids[0], description=line, completed=self._done, refresh=True
        )


def _new_bar(stream: TextIO) -> "Bar":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    return Progress(
        BarColumn(bar_width=20),
        # An activity may hold a vendor's text, which must not be read as markup.
        TextColumn("{task.description}", markup=False),
        console=Console(file=stream),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
