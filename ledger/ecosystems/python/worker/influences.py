"""Notices when running code consults the clock, chance, the network or this machine."""

from __future__ import annotations

import builtins
import itertools
import sys
import threading
from contextlib import contextmanager
from typing import Any, Iterator

# Built-in functions cannot all be replaced, but a profiler is told of each call to one.
_BUILT_INS = {
    "clock": "time time_ns monotonic monotonic_ns perf_counter perf_counter_ns process_time "
    "localtime gmtime ctime mktime datetime.now datetime.utcnow datetime.today date.today "
    "datetime.fromtimestamp date.fromtimestamp",
    "chance": "urandom getrandom Random.random Random.getrandbits set.pop",
    "network": "getaddrinfo gethostbyname socket.connect socket.connect_ex socket.sendto",
    "machine": "getcwd getpid getuid uname gethostname cpu_count listdir scandir statvfs "
    "setlocale localeconv get_terminal_size fork_exec system posix_spawn input getsizeof",
}
_INFLUENCE_OF = {name: what for what, names in _BUILT_INS.items() for name in names.split()}
_FILE_LOOKUPS = ("open", "stat", "lstat")
# Watching makes code several times slower, so a long computation is let go.
_MOST_EVENTS = 1_000_000


@contextmanager
def watching(noticed: set[str]) -> Iterator[None]:
    events = itertools.count()

    def notice(frame: Any, event: str, function: Any) -> None:
        if next(events) > _MOST_EVENTS:
            noticed.add("unknown")
            sys.setprofile(None)
        if event == "c_call":
            influence = _INFLUENCE_OF.get(function.__qualname__)
        elif event == "c_exception" and function.__qualname__ in _FILE_LOOKUPS:
            influence = "machine"
        else:
            return
        if influence and not frame.f_code.co_filename.startswith("<frozen importlib"):
            noticed.add(influence)

    # Loading a module consults everything, and would be slow under a profiler.
    def import_unwatched(*args: Any, **kwargs: Any) -> Any:
        profiler = sys.getprofile()
        sys.setprofile(None)
        try:
            return plain_import(*args, **kwargs)
        finally:
            sys.setprofile(profiler)

    plain_import, builtins.__import__ = builtins.__import__, import_unwatched
    threading.setprofile(notice)
    sys.setprofile(notice)
    try:
        yield
    finally:
        sys.setprofile(None)
        builtins.__import__ = plain_import
