"""Facts from which the tool tells whether a failure was the machine's."""

from __future__ import annotations

import errno
import os
import traceback
from typing import Any

_LONGEST_TEXT = 4000
_NETWORK_MODULES = {"socket", "ssl", "http.client", "urllib.request"}
_STARTS_A_PROCESS = {"fork", "forkpty", "fork_exec", "_fork_exec", "posix_spawn", "posix_spawnp"}


def facts_of(error: BaseException, message: str) -> dict[str, Any]:
    facts = {
        "code": vars(error).get("sqlite_errorname"),
        # A child's complaint is in a CalledProcessError, but not in its message.
        "text": f"{ends_of(message)}\n{ends_of(str(vars(error).get('stderr') or ''))}",
    }
    if isinstance(error, OSError):
        number = error.errno if isinstance(error.errno, int) else 0
        facts.update(code=errno.errorcode.get(number), during=_during(error))
    return facts


def ends_of(text: str, longest: int = _LONGEST_TEXT) -> str:
    """Errors stand at the start of a long text, or at its end."""
    half = longest // 2
    return text if len(text) <= longest else f"{text[:half]}\n{text[-half:]}"


def _during(error: OSError) -> str | None:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    modules = {str(frame.f_globals.get("__name__")) for frame in frames}
    if "subprocess" in modules:
        return "spawn"
    if frames and _STARTS_A_PROCESS.intersection(frames[-1].f_code.co_names):
        return "spawn"
    return "socket" if modules & _NETWORK_MODULES else None


def shortages_now() -> list[dict[str, Any]]:
    """For errors that hide their cause, as SQLite's "unable to open database file" does."""
    try:
        os.close(os.open(os.devnull, os.O_RDONLY))
        disk = os.statvfs(os.environ.get("TMPDIR", "."))
    except OSError as error:
        return [{"code": errno.errorcode.get(error.errno or 0)}]
    return [{"code": "ENOSPC"}] if disk.f_blocks and not disk.f_bfree else []
