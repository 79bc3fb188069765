"""Which delimiter a CSV file uses, and which of its first lines is the header."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO

from ledger.model.errors import Broken
from ledger.readers.rows.csv_text import Line, lines_of
from ledger.readers.rows.numerals import is_numeral

_DELIMITERS = ";,\t|"
_HEADER_WITHIN = 30


@dataclass(frozen=True)
class Layout:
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


@dataclass(frozen=True)
class _RowOutline:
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
