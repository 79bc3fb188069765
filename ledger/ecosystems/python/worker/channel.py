"""The pipe on which a worker answers. Only the worker and its own forks may write to it."""

from __future__ import annotations

import json
import os
from typing import Any, Callable, Dict

Send = Callable[[Dict[str, Any]], None]

_own_process = os.getpid()


def sender(descriptor: int) -> Send:
    """Some packages redirect file descriptor 1 on import, so results travel on their own pipe."""

    def send(message: dict[str, Any]) -> None:
        # A child that the vendor forked may return into our code too.
        if os.getpid() != _own_process:
            os._exit(0)
        data = memoryview((json.dumps(message) + "\n").encode())
        while data:
            data = data[os.write(descriptor, data) :]

    return send


def in_a_fork(work: Callable[[], None], send: Send) -> None:
    """Waits for the fork, and dies as it did if it did not end well."""
    global _own_process
    child = os.fork()
    if child == 0:
        _own_process = os.getpid()
        work()
        send({"status": "busy", "numbers": []})
        os._exit(0)
    _, status = os.waitpid(child, 0)
    if status:
        os._exit(128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status))
