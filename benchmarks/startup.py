"""`--help`, and `status` on the shipped catalogue, against importing click."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import LEDGER, Figure, medians, ratio, run

PROJECT = Path(__file__).parent.parent


def measure(folder: Path) -> Iterator[Figure]:
    works = [
        (LEDGER, "--help"),
        (LEDGER, "-C", PROJECT, "status"),
        (sys.executable, "-c", "import click"),
    ]
    helping, status, click = medians(
        [lambda argv=argv: run(*argv, cwd=folder) for argv in works], 31
    )
    yield ratio("--help, against importing click", helping, click, 2)
    yield ratio("status on the catalogue, against importing click", status, click, 4)
