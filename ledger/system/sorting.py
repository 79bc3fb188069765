"""Sorting more numbers than memory should hold."""

import heapq
import tempfile
from array import array
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO


@contextmanager
def sorted_on_disk(batches: Iterable[list[float]]) -> Iterator[tuple[int, Iterable[float]]]:
    """How many numbers there are, and all of them in ascending order."""
    with ExitStack() as stack:
        total, runs = 0, []
        for batch in batches:
            total += len(batch)
            file = stack.enter_context(tempfile.TemporaryFile())
            file.write(array("d", sorted(batch)))
            runs.append(_read_back(file))
        yield total, heapq.merge(*runs)


def _read_back(file: IO[bytes]) -> Iterator[float]:
    file.seek(0)
    while chunk := file.read(1 << 16):
        yield from array("d", chunk)
