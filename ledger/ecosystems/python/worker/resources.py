"""Tells when the machine ran out of something, which says nothing about the subject."""

from __future__ import annotations

import errno
import os
import re
import traceback

OUT_OF_MEMORY = "ran out of memory; run it where more is free, and raise `memory` to match"
OUT_OF_DISK = "ran out of disk space; free some, or point TMPDIR at a larger disk"
OUT_OF_ROOM = "ran out of room for one file; raise the limit with `ulimit -f`"
OUT_OF_HANDLES = "ran out of file handles; raise the limit with `ulimit -n`"
OUT_OF_PROCESSES = "ran out of processes or threads; raise the limit with `ulimit -u`"
_BY_NUMBER = {
    errno.ENOMEM: OUT_OF_MEMORY,
    errno.ENOSPC: OUT_OF_DISK,
    errno.EDQUOT: OUT_OF_DISK,
    errno.EFBIG: OUT_OF_ROOM,
    errno.EMFILE: OUT_OF_HANDLES,
    errno.ENFILE: OUT_OF_HANDLES,
}
# Native code, and code that wraps an error, keep the system's words and lose its number.
_BY_WORDS = {
    OUT_OF_DISK: "No space left on device|Dis[kc] quota exceeded|database or disk is full",
    OUT_OF_HANDLES: "Too many open files",
    OUT_OF_PROCESSES: "can't start new thread|[Cc]an(no|')t fork|fork: (retry: )?Resource temp",
    OUT_OF_MEMORY: "Cannot allocate memory|can't allocate memory|std::bad_alloc",
}
_STARTS_A_PROCESS = {"fork", "forkpty", "fork_exec", "_fork_exec", "posix_spawn", "posix_spawnp"}


def shortage_in(text: str) -> str | None:
    """What a message says ran out, with the remedy."""
    return next((what for what, words in _BY_WORDS.items() if re.search(words, text)), None)


def shortage_behind(error: BaseException, message: str) -> str | None:
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    if isinstance(error, OSError) and error.errno in _BY_NUMBER:
        return _BY_NUMBER[error.errno]
    # A socket with nothing to read gives the same number as a refused fork.
    if isinstance(error, BlockingIOError):
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        if frames and _STARTS_A_PROCESS.intersection(frames[-1].f_code.co_names):
            return OUT_OF_PROCESSES
    # A child's complaint is in a CalledProcessError, but not in its message.
    return shortage_in(f"{message} {vars(error).get('stderr')}")


def shortage_now() -> str | None:
    """For errors that hide their cause, as SQLite's "unable to open database file" does."""
    try:
        os.close(os.open(os.devnull, os.O_RDONLY))
        disk = os.statvfs(os.environ.get("TMPDIR", "."))
    except OSError as error:
        return _BY_NUMBER.get(error.errno or 0)
    return OUT_OF_DISK if disk.f_blocks and not disk.f_bfree else None
