"""Runs a claim's regular expression in a process of its own, under a time limit.

A pattern that backtracks holds the interpreter's lock for as long as it runs: in this process,
no other claim could go on and Ctrl-C would not be heard.
"""

import atexit
import marshal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

import msgspec

from ledger.model.errors import Broken

# For a claim that sets no `timeout`.
USUAL_SECONDS = 10.0

# The alarm is left to the kernel, which ends the process even if the tool is gone by then.
_SEARCHER = """
import itertools, marshal, re, signal, sys
signal.signal(signal.SIGALRM, signal.SIG_DFL)
while True:
    pattern, text, most, seconds = marshal.load(sys.stdin.buffer)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    spans = [found.span() for found in itertools.islice(re.finditer(pattern, text), most)]
    signal.setitimer(signal.ITIMER_REAL, 0)
    sys.stdout.buffer.write(marshal.dumps(spans))
    sys.stdout.buffer.flush()
"""


class _Budget(msgspec.Struct):
    seconds: float
    spent: float = 0.0


_budget: ContextVar[_Budget | None] = ContextVar("budget", default=None)
# Starting a searcher costs as much as hundreds of searches, so they are kept.
_idle: list[subprocess.Popen[bytes]] = []
_started: set[subprocess.Popen[bytes]] = set()


@contextmanager
def time_for_patterns(seconds: float) -> Iterator[None]:
    """All of this thread's searches share that time."""
    token = _budget.set(_Budget(seconds))
    try:
        yield
    finally:
        _budget.reset(token)


def spans_of(pattern: str, text: str, most: int) -> list[tuple[int, int]]:
    """Where the first matches are, exactly as `re.finditer` gives them."""
    budget = _budget.get() or _Budget(USUAL_SECONDS)
    searcher = _take_searcher()
    assert searcher.stdin and searcher.stdout
    # An alarm of zero would be none at all, and one too far off is refused.
    seconds = min(max(budget.seconds - budget.spent, 0.001), 1e6)
    started = time.monotonic()
    try:
        searcher.stdin.write(marshal.dumps((pattern, text, most, seconds)))
        searcher.stdin.flush()
        spans: list[tuple[int, int]] = marshal.load(searcher.stdout)
    except (EOFError, OSError):
        _end(searcher)
        if time.monotonic() - started < seconds:
            raise Broken(f"the search for /{pattern}/ died before it gave an answer") from None
        raise Broken(
            f"the search for /{pattern}/ did not finish within {budget.seconds:g} s; simplify "
            "the pattern (a repeat inside a repeat can take for ever), or raise `timeout`"
        ) from None
    finally:
        budget.spent += time.monotonic() - started
    _idle.append(searcher)
    return spans


def _take_searcher() -> subprocess.Popen[bytes]:
    with suppress(IndexError):
        return _idle.pop()
    # In a session of its own, so that Ctrl-C is the tool's to handle and not a claim's ERROR.
    searcher = subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _SEARCHER],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    _started.add(searcher)
    return searcher


def _end(searcher: subprocess.Popen[bytes]) -> None:
    _started.discard(searcher)
    with suppress(OSError), searcher:
        searcher.kill()


@atexit.register
def _end_all() -> None:
    while _idle:
        _end(_idle.pop())
    # The pipes of a busy one belong to the thread that waits on them.
    for searcher in list(_started):
        searcher.kill()
