"""Timing, and the rows of the report."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

LEDGER = str(Path(sys.executable).with_name("ledger"))
UV = str(Path(sys.executable).with_name("uv"))


@dataclass(frozen=True)
class Figure:
    work: str
    value: float
    limit: float
    detail: str = ""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def run(*argv: object, cwd: Path, env: dict[str, str] | None = None, status: int = 0) -> Cost:
    """Work that fails has not been measured, so that ends the benchmark."""
    log = cwd / "output.log"
    with log.open("wb") as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            [*map(str, argv)], cwd=cwd, env=os.environ | (env or {}), stdout=output, stderr=output
        )
        _, ending, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(ending)
    if process.returncode != status:
        sys.exit(f"{argv} failed:\n{log.read_text()[-3000:]}")
    return Cost(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def medians(works: Sequence[Callable[[], Cost]], rounds: int) -> list[float]:
    """The works take turns, so that a busy moment falls on all of them."""
    for work in works:
        work()
    times = [[work().seconds for work in works] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def ratio(work: str, ours: float, baseline: float, limit: float) -> Figure:
    return Figure(work, ours / baseline, limit, f"{ours:.3f} s against {baseline:.3f} s")
