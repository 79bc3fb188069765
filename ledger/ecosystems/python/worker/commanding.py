"""Runs one program. Only its direct parent can tell an exit code from death by a signal."""

from __future__ import annotations

import os
import subprocess
import tempfile
from typing import IO, Any

from .channel import Send
from .resources import shortages_now

MOST_BYTES = 4 * 1024 * 1024


def serve(request: dict[str, Any], send: Send) -> None:
    send(_run(request["argv"]))


def _run(argv: list[str]) -> dict[str, Any]:
    # Files, not pipes: a child left in the background would hold a pipe open.
    with output_file() as stdout, output_file() as stderr:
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
        return {
            "status": "exited",
            "exit_code": code,
            "stdout": text_of(stdout),
            "stderr": text_of(stderr),
            "failures": shortages_now(),
        }


def output_file() -> IO[bytes]:
    """In memory where that can be, so that a program can still say that the disk is full."""
    if hasattr(os, "memfd_create"):
        return open(os.memfd_create("output"), "w+b")
    return tempfile.TemporaryFile()


def text_of(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(MOST_BYTES).decode("utf-8", "replace")
