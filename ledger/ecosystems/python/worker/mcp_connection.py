"""JSON-RPC with a server, one message to a line, within a time and a size."""

from __future__ import annotations

import json
import os
import select
import subprocess
import time
from collections import deque
from typing import IO, Any

MOST_BYTES = 16 * 1024 * 1024
METHOD_NOT_FOUND = -32601
_PAUSE = 0.05


class Fault(Exception):
    """Reads on from "the server". `sent` is whole, since only the tool knows where to cut it."""

    def __init__(self, what: str, sent: str = "") -> None:
        super().__init__(what)
        self.sent = sent


class Connection:
    def __init__(self, argv: list[str], stderr: IO[bytes], seconds: float) -> None:
        self._deadline = time.monotonic() + seconds
        self._stderr = stderr
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=stderr)
        assert self.process.stdin and self.process.stdout
        self._input, self._output = self.process.stdin.fileno(), self.process.stdout.fileno()
        # A server that reads nothing must not hold up the writer.
        os.set_blocking(self._input, False)
        self._unsent, self._unread = bytearray(), bytearray()
        self._messages: deque[dict[str, Any]] = deque()
        self._bytes_read = self._last_id = 0
        # What it asked of us during the last request, other than pings.
        self.refused: list[str] = []

    def send(self, **message: Any) -> None:
        self._unsent += json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"

    def request(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        """The response, in which either "result" or "error" is a mapping."""
        self._last_id += 1
        self.refused = []
        self.send(id=self._last_id, method=method, params=params)
        awaited = f"`{params.get('name', method)}`"
        while True:
            while not self._messages:
                self._exchange(awaited)
            message = self._messages.popleft()
            if "method" in message:
                self._answer(message)
                continue
            parts = [key for key in ("result", "error") if message.get(key) is not None]
            is_whole = len(parts) == 1 and isinstance(message[parts[0]], dict)
            if not is_whole or message.get("id") != self._last_id:
                raise Fault(f"sent what is no answer to {awaited}", json.dumps(message))
            return {parts[0]: message[parts[0]]}

    def _answer(self, message: dict[str, Any]) -> None:
        if message.get("id") is None:
            return
        if message["method"] == "ping":
            self.send(id=message["id"], result={})
        else:
            self.refused.append(str(message["method"]))
            error = {"code": METHOD_NOT_FOUND, "message": "Method not found"}
            self.send(id=message["id"], error=error)

    def _exchange(self, awaited: str) -> None:
        if time.monotonic() > self._deadline:
            late = f"did not answer {awaited} in time; raise `timeout` if it needs longer"
            raise Fault(late, self._unread.decode("utf-8", "replace"))
        if self._bytes_read + os.fstat(self._stderr.fileno()).st_size > MOST_BYTES:
            raise Fault(f"wrote more than {MOST_BYTES >> 20} MB of output")
        # A child that it left behind may keep the pipe open.
        has_ended = self.process.poll() is not None
        waiting = [self._input] if self._unsent else []
        readable, writable, _ = select.select([self._output], waiting, [], _PAUSE)
        if writable:
            self._write()
        data = os.read(self._output, 1 << 16) if readable else b""
        if data:
            self._take(data)
        elif readable or has_ended:
            ending = f"{self._ending()} before it answered {awaited}"
            raise Fault(ending, self._unread.decode("utf-8", "replace"))

    def _write(self) -> None:
        try:
            del self._unsent[: os.write(self._input, self._unsent)]
        except BrokenPipeError:
            # Reading will show how it ended.
            self._unsent.clear()

    def _take(self, data: bytes) -> None:
        self._bytes_read += len(data)
        self._unread += data
        if b"\n" in data:
            *lines, self._unread = self._unread.split(b"\n")
            for line in filter(bytearray.strip, lines):
                self._messages += _messages_in(line)

    def _ending(self) -> str:
        try:
            code = self.process.wait(min(2, self._deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            return "closed its output"
        return f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"


def _messages_in(line: bytearray) -> list[dict[str, Any]]:
    try:
        parsed = json.loads(line)
    except (ValueError, RecursionError):
        parsed = None
    # Revision 2025-03-26 has batches.
    messages: list[Any] = parsed if isinstance(parsed, list) and parsed else [parsed]
    if not all(isinstance(each, dict) and each.get("jsonrpc") == "2.0" for each in messages):
        raise Fault("printed what is not JSON-RPC", line.decode("utf-8", "replace"))
    return messages
