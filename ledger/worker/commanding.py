"""Runs one program. Only its direct parent can tell an exit code from death by a signal."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from typing import IO, Any, Callable

from .blame import OUT_OF_MEMORY

MOST_BYTES = 4 * 1024 * 1024
# What Python, the JVM, C, C++, Node and Rust say when they are refused memory.
_REFUSED_MEMORY = re.compile(
    r"^[\w.]*MemoryError\b|java\.lang\.OutOfMemoryError|Cannot allocate memory|std::bad_alloc"
    r"|heap out of memory|memory allocation of \d+ bytes failed",
    re.MULTILINE,
)


def serve(request: dict[str, Any], send: Callable[[dict[str, Any]], None]) -> None:
    send(_run(request["argv"]))


def _run(argv: list[str]) -> dict[str, Any]:
    # Files, not pipes: a child left in the background would hold a pipe open.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        try:
            process = subprocess.Popen(argv, stdout=stdout, stderr=stderr)
        except OSError as error:
            return {"status": "broken", "reason": f"cannot run {argv[0]}: {error.strerror}"}
        while True:
            try:
                code = process.wait(0.02)
            except subprocess.TimeoutExpired:
                code = None
            if max(os.fstat(file.fileno()).st_size for file in (stdout, stderr)) > MOST_BYTES:
                process.kill()
                return {"status": "broken", "reason": f"{argv[0]} wrote more than 4 MB of output"}
            if code is not None:
                break
        if code < 0:
            return {"status": "broken", "reason": f"{argv[0]} was killed by signal {-code}"}
        complaints = _text(stderr)
        if code and _REFUSED_MEMORY.search(complaints):
            return {"status": "broken", "reason": f"{argv[0]} {OUT_OF_MEMORY}"}
        value = {"exit_code": code, "stdout": _text(stdout), "stderr": complaints}
        return {"status": "returned", "value": value}


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(MOST_BYTES).decode("utf-8", "replace")
