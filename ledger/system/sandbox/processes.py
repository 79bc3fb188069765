"""Child processes with limits on time and memory, a cap on output, and no survivors."""

import json
import os
import selectors
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from msgspec import Struct, field

from ledger.model.errors import Broken, Unavailable
from ledger.model.setup import spell_size
from ledger.model.values import Json
from ledger.system.sandbox.families import Family

KEPT_OUTPUT = 16 * 1024
MOST_REPORTED = 64 * 1024 * 1024
_PAUSE = 0.025


class Ending(Struct):
    """How a process ended. `cut_short` is set when we ended it."""

    code: int = 0
    cut_short: str | None = None
    # The key of a claim that raises the limit which it met.
    limit: str | None = None
    messages: list[Json] = field(default_factory=list)
    output: str = ""
    # What the sandbox is known to have refused it, such as "a socket".
    refused: str | None = None


class Processes:
    """Every child of one run, so that an interruption can end them all."""

    def __init__(self) -> None:
        self._live: dict[subprocess.Popen[bytes], Family] = {}
        self._lock = threading.Lock()
        self._stopped = False

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for process, family in self._live.items():
                _kill(process, family)

    def run(
        self,
        argv: Sequence[str],
        *,
        env: Mapping[str, str],
        timeout: float,
        cwd: Path | None = None,
        stdin: str = "",
        reports: bool = False,
        memory: int | None = None,
        mark: str | None = None,
    ) -> Ending:
        """With `reports`, the last argument is a pipe for JSON lines; each restarts the clock.

        `memory` is in bytes, for the process and its children together. Those that detach are
        known by `mark`, a NAME=value in their environment.
        """
        family = Family(mark)
        with ExitStack() as stack:
            report_pipe, report_end = os.pipe()
            stack.callback(os.close, report_pipe)
            stack.callback(os.close, report_end)
            source = stack.enter_context(tempfile.TemporaryFile())
            source.write(stdin.encode())
            source.seek(0)
            process = stack.enter_context(
                self._started(
                    [*argv, str(report_end)] if reports else list(argv),
                    family,
                    stdin=source,
                    env=env,
                    cwd=cwd,
                    pass_fds=[report_end] if reports else [],
                )
            )
            return _follow(process, family, report_pipe, timeout, memory)

    @contextmanager
    def _started(
        self, argv: list[str], family: Family, **options: object
    ) -> Iterator[subprocess.Popen[bytes]]:
        with self._lock:
            if self._stopped:
                raise Unavailable("the run was interrupted")
            try:
                process = subprocess.Popen(  # type: ignore[call-overload]
                    argv,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    start_new_session=True,
                    **options,
                )
            except (OSError, ValueError) as error:
                raise Broken(f"cannot start {Path(argv[0]).name}: {error}") from error
            family.headed_by(process.pid)
            self._live[process] = family
        with process:
            try:
                yield process
            finally:
                _kill(process, family)
                with self._lock:
                    del self._live[process]


def _kill(process: subprocess.Popen[bytes], family: Family) -> None:
    # The head goes last, since it may be all that ties a detached child to the family.
    family.signal(signal.SIGKILL)
    _kill_group(process)
    family.signal(signal.SIGKILL)


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


def _follow(
    process: subprocess.Popen[bytes],
    family: Family,
    report_pipe: int,
    timeout: float,
    memory: int | None,
) -> Ending:
    assert process.stdout
    ending, reported, output = Ending(), bytearray(), b""
    deadline = time.monotonic() + timeout
    with selectors.DefaultSelector() as selector:
        selector.register(report_pipe, selectors.EVENT_READ)
        selector.register(process.stdout, selectors.EVENT_READ)
        # Weighing is costly, and gigabytes take a while to fill: most workers end before then.
        first, every = (0.3, 0.1) if memory and memory >= 2 << 30 else (_PAUSE, _PAUSE)
        pause, weigh_at = _PAUSE, time.monotonic() + first
        while not ending.cut_short:
            # A child may hold the pipes open, so the end of output is not the end to wait for.
            ended = process.poll() is not None
            if ended:
                _kill_group(process)
            ready = [key.fd for key, _ in selector.select(0 if ended else pause)]
            for pipe in ready:
                data = os.read(pipe, 1 << 16)
                if not data:
                    selector.unregister(pipe)
                    pause = 0.002
                elif pipe == report_pipe:
                    reported += data
                    deadline = time.monotonic() + timeout
                    if len(data) < 4096 and not ended:
                        # Waking for every line of a busy worker costs more than the lines do.
                        time.sleep(0.002)
                else:
                    output = (output + data)[-KEPT_OUTPUT:]
            if ended and report_pipe not in ready:
                break
            if len(reported) > MOST_REPORTED:
                ending.cut_short = f"reported more than {MOST_REPORTED >> 20} MB"
            elif time.monotonic() > deadline:
                ending.cut_short = f"did not finish within {timeout:g} s"
                ending.limit = "timeout"
            elif memory and time.monotonic() >= weigh_at:
                if family.holds_more_than(memory):
                    ending.cut_short = f"used more than {spell_size(memory)} of memory"
                    ending.limit = "memory"
                weigh_at = time.monotonic() + every
    ending.code = process.returncode or 0
    ending.output = output.decode(errors="replace")
    for line in reported.split(b"\n")[:-1]:
        with suppress(ValueError, RecursionError):
            # Vendor code can write on the pipe too. A line with no "status" is not a worker's.
            if isinstance(message := json.loads(line.decode()), dict) and "status" in message:
                ending.messages.append(message)
    return ending
