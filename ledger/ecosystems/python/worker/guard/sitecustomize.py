"""The fallback sandbox: every Python that a probe starts loads this through PYTHONPATH.

It stops accidents, not attacks. Native code and other programs pass it by.
"""

from __future__ import annotations

import contextlib
import errno
import os
import sys
import weakref
from typing import Any

_OFFLINE = not os.environ.get("LEDGER_NETWORK")
_LOCAL_HOSTS = (None, "", "localhost", "127.0.0.1", "::1", "0.0.0.0", "::")
_LOOKUPS = ("socket.getaddrinfo", "socket.gethostbyname")
_WRITING = os.O_WRONLY | os.O_RDWR
_ENVIRONMENT = os.path.join(sys.prefix, "")
_bound: weakref.WeakSet[Any] = weakref.WeakSet()


def _is_own_server(address: Any) -> bool:
    """A probe may talk to a server that it started itself, as it can under bubblewrap."""
    if _is_multiprocessing(address):
        return True
    for server in _bound:
        with contextlib.suppress(OSError):
            name = server.getsockname()
            if isinstance(address, tuple) and isinstance(name, tuple):
                if address[0] in _LOCAL_HOSTS and address[1] == name[1]:
                    return True
            elif address == name:
                return True
    return False


def _is_multiprocessing(address: Any) -> bool:
    """A fork server or a manager listens in another of the probe's processes."""
    if not isinstance(address, (str, bytes)):
        return False
    path = os.fsdecode(address)
    return "/pymp-" in path or path.startswith("\0listener-")


def _refuse_network() -> None:
    raise OSError(errno.ENETUNREACH, "Network is unreachable")


def _protect(path: Any) -> None:
    # Installed files are hard links into a cache that other environments share.
    if not isinstance(path, int) and os.fsdecode(path).startswith(_ENVIRONMENT):
        raise OSError(errno.EROFS, "Read-only file system", path)


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if event == "open":
        if args[2] & _WRITING:
            _protect(args[0])
    elif event in ("os.remove", "os.mkdir", "os.rmdir", "os.truncate"):
        _protect(args[0])
    elif event == "os.rename":
        _protect(args[0])
        _protect(args[1])
    elif event == "socket.bind":
        with contextlib.suppress(TypeError):
            _bound.add(args[0])
    elif _OFFLINE and event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
        if args[1] is not None and not _is_own_server(args[1]):
            _refuse_network()
    elif _OFFLINE and event in _LOOKUPS and args[0] not in _LOCAL_HOSTS:
        _refuse_network()


def _die_with_parent() -> None:
    import ctypes

    set_parent_death_signal, kill = 1, 9
    ctypes.CDLL(None).prctl(set_parent_death_signal, kill)


if sys.platform == "linux" and os.environ.pop("LEDGER_WORKER", ""):
    with contextlib.suppress(ImportError, OSError):
        _die_with_parent()
sys.addaudithook(_audit)
