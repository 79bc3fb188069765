"""A CSV file's delimiter, header and lines, which can be reread and never sit in memory whole."""

import csv
import io
import re
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO

from msgspec import Struct

from ledger.model.errors import Broken
from ledger.model.values import Json
from ledger.system.text import encoding_of

_WORDS = {"": None, "null": None, "none": None, "true": True, "false": False, "nan": float("nan")}
LONGEST_LINE = 8 * 1024 * 1024
MOST_COLUMNS = 100_000
_TOO_LONG = f"is longer than {LONGEST_LINE >> 20} MB"
_BLOCK = 1 << 18
_DELIMITERS = ";,\t|"
_HEADER_WITHIN = 30

# The line that a row starts on, and its cells.
Line = tuple[int, list[str]]


def _numeral(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{group} '\xa0\u202f]\d{{3}})+|\d+"
    return re.compile(
        rf"[-+−]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?\s?%?"
    )


_NUMERALS = {"point": _numeral(".", ","), "comma": _numeral(",", ".")}


class Ambiguous(str):
    """A cell such as 1,234 in a file that never shows which sign is its decimal one."""


def is_numeral(cell: str) -> bool:
    return bool(fitting_marks(cell))


def rough_value(cell: str) -> float | None:
    """Good enough to spot a total by: an ambiguous 1,234 is taken for thousands."""
    if cell.replace(".", "", 1).isdecimal():
        return float(cell)
    if not (fits := fitting_marks(cell)):
        return None
    return float(_digits(cell, fits[0]))


def fitting_marks(cell: str) -> list[str]:
    if cell[:1].isalpha():
        return []
    return [mark for mark, numeral in _NUMERALS.items() if numeral.fullmatch(cell)]


def typed(cell: str, mark: str | None) -> Json:
    if not (fits := fitting_marks(cell)):
        return _WORDS.get(cell.lower(), cell)
    if mark in _NUMERALS and mark not in fits:
        return cell
    if len(fits) > 1 and mark not in _NUMERALS and ("," in cell or ("." in cell and not mark)):
        return Ambiguous(cell)
    digits = _digits(cell, mark if mark in fits else fits[0])
    if cell.endswith("%"):
        return float(digits) / 100
    return int(digits) if digits.lstrip("+-").isdigit() and len(digits) < 100 else float(digits)


def _digits(cell: str, mark: str) -> str:
    if mark == "comma":
        cell = cell.replace(".", "").replace(",", ".")
    return re.sub(r"[^\d.eE+-]", "", cell.replace("−", "-"))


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


class Layout(Struct, frozen=True):
    delimiter: str
    line: int
    header: list[str]
    # The lines above the header that have text.
    titles: list[int]

    def columns(self, wanted: Collection[str]) -> dict[str, int]:
        """Each column by its own name, and by the claim's in whatever letter case."""
        columns = {name: column for column, name in enumerate(self.header)}
        for name in set(wanted) - set(columns):
            alike = [n for n, own in enumerate(self.header) if own.casefold() == name.casefold()]
            if len(alike) > 1:
                raise self.named_twice(name)
            if alike:
                columns[name] = alike[0]
        return columns

    def named_twice(self, name: str) -> Broken:
        return Broken(f'line {self.line} names the column "{name}" twice; rename one')


class _RowOutline(Struct, frozen=True):
    """What is kept of a row while the header is sought, as a row may be megabytes long."""

    line: int
    width: int
    filled: int
    numerals: int
    named: int


def find_layout(text: IO[str], wanted: Collection[str]) -> Layout | None:
    """`wanted` are the columns that the claim names. None if there are no rows."""
    folded = {name.casefold() for name in wanted}
    tops = {d: [_outline(row, folded) for row in _top(text, d)] for d in _DELIMITERS}
    candidates = [(odds, d, at) for d, top in tops.items() for odds, at in _headers(top)]
    if not candidates:
        # Either there are no rows, or the first cannot be read, which this reports.
        for _ in lines_of(text, ","):
            pass
        return None
    _, delimiter, at = max(candidates, key=lambda candidate: candidate[0])
    top = tops[delimiter]
    line, header = next(islice(_top(text, delimiter), at, None))
    if _may_be_data(top, at):
        raise Broken(
            f"line {line} may be the header, or a row below the one on line {top[0].line}; "
            "name a column with `path`"
        )
    layout = Layout(delimiter, line, header, [row.line for row in top[:at]])
    if repeated := [name for name, times in Counter(header).items() if name and times > 1]:
        raise layout.named_twice(repeated[0])
    return layout


def _top(text: IO[str], delimiter: str) -> Iterator[Line]:
    rows = islice(lines_of(text, delimiter, strict=False), _HEADER_WITHIN)
    return ((line, cells) for line, cells in rows if any(cells))


def _outline(row: Line, wanted: set[str]) -> _RowOutline:
    line, cells = row
    named = wanted.intersection(map(str.casefold, cells))
    return _RowOutline(
        line, len(cells), sum(map(bool, cells)), sum(map(is_numeral, cells)), len(named)
    )


def _headers(top: list[_RowOutline]) -> Iterator[tuple[tuple[int, ...], int]]:
    """How likely each row is to be the header, and its place."""
    widest = max((row.filled for row in top), default=0)
    for at, row in enumerate(top):
        if not row.named and row.filled <= widest / 2:
            continue
        below = top[at + 1 :]
        # One cell with a semicolon in it makes no table: the rows below must be split too.
        borne_out = 2 * sum(other.width > 1 for other in below) >= max(len(below), 1)
        heads_table = borne_out and row.filled > 1 and row.numerals < row.filled
        holds_all = all(other.width <= row.width for other in below)
        yield (row.named, heads_table, -row.line, row.filled, holds_all), at


def _may_be_data(top: list[_RowOutline], at: int) -> bool:
    """Whether the supposed title and table could as well be one column of text."""
    runs_on = at >= 2 and top[at - 2].line == top[at].line - 2
    narrow = all(row.width == 1 for row in top[:at])
    has_figures = any(row.numerals for row in top[at + 1 :])
    return runs_on and narrow and not top[at].named and not has_figures
