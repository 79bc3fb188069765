"""How a command ends: in good order on any signal, and with its own exit code if nobody listens."""

import atexit
import errno
import os
import signal
import sys
import time
from contextlib import suppress
from typing import Any

import click

from ledger.system.concurrency import STOP_SIGNALS

# A closing terminal, `timeout` and CI runners all send one request to stop as several signals.
_SAME_REQUEST_SECONDS = 2


def prepare() -> None:
    """A cancelled job or a closed terminal keeps its finished work, as Ctrl-C does."""
    last = float("-inf")

    def interrupt(number: int, frame: object) -> None:
        nonlocal last
        if time.monotonic() - last > _SAME_REQUEST_SECONDS:
            last = time.monotonic()
            raise KeyboardInterrupt

    for number in STOP_SIGNALS:
        # `nohup` asks for a signal to be ignored.
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, interrupt)
    atexit.register(_drop_unread_output)


def leave_no_children() -> None:
    """A run that is cut short abandons its threads, and they may be waiting for git."""
    from ledger.system.sandbox.families import Family

    family = Family()
    family.headed_by(os.getpid())
    # Not SIGKILL, so that git removes its locks.
    atexit.register(family.signal, signal.SIGTERM)


def echo(text: str, **options: Any) -> None:
    """A reader that has left, as `head` does, is no failure of the command."""
    try:
        click.echo(text, **options)
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EIO):
            raise


def _drop_unread_output() -> None:
    """Python would complain of it, and exit with 120."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(ValueError):
            try:
                stream.flush()
            except OSError:
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
