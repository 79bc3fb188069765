"""A CSV file's lines as cells, which can be read many times and never sit in memory whole."""

import csv
import io
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from ledger.model.errors import Broken
from ledger.system.text import encoding_of

LONGEST_LINE = 8 * 1024 * 1024
MOST_COLUMNS = 100_000
_TOO_LONG = f"is longer than {LONGEST_LINE >> 20} MB"
_BLOCK = 1 << 18

# The line that a row starts on, and its cells.
Line = tuple[int, list[str]]


@contextmanager
def rereadable(stream: IO[bytes]) -> Iterator[IO[str]]:
    """Gives up early on a line that is too long in any encoding."""
    csv.field_size_limit(LONGEST_LINE)
    with tempfile.TemporaryFile() as copy:
        line, unbroken, sample = 1, 0, b""
        for block in _blocks(stream):
            breaks = block.count(b"\n") or block.count(b"\r")
            line, unbroken = line + breaks, 0 if breaks else unbroken + len(block)
            if unbroken > 4 * LONGEST_LINE:
                raise Broken(f"line {line} {_TOO_LONG}; shorten or remove it")
            # A file's first accent may come after a million plain rows.
            if not sample or (sample.isascii() and not block.isascii()):
                sample = block
            copy.write(block)
        yield io.TextIOWrapper(copy, encoding_of(sample, prose=False), newline="")


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    """Each runs on to plain ASCII, so that it does not end inside a character."""
    while block := bytearray(stream.read(_BLOCK)):
        while not block[-2:].isascii() and len(block) < LONGEST_LINE and (more := stream.read(4)):
            block += more
        yield bytes(block)


def lines_of(text: IO[str], delimiter: str, strict: bool = True) -> Iterator[Line]:
    text.seek(0)
    start, room = 1, LONGEST_LINE

    def within_room() -> Iterator[str]:
        """Quotes let one row run over many lines, so the limit is on their sum."""
        nonlocal room
        while line := text.readline(room + 1):
            room -= len(line)
            if room < 0:
                raise csv.Error(f"its row {_TOO_LONG}")
            yield line.removeprefix("\ufeff")

    reader = csv.reader(within_room(), delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        for cells in reader:
            if strict and len(cells) > MOST_COLUMNS:
                raise Broken(f"line {start} has over {MOST_COLUMNS:,} cells; remove some columns")
            del cells[MOST_COLUMNS:]
            yield start, [cell.strip().strip("\u200b\ufeff\x1a") for cell in cells]
            start, room = reader.line_num + 1, LONGEST_LINE
    except csv.Error as error:
        if strict:
            raise Broken(f"line {start} is not CSV ({error}); check its quotes") from None
