"""CSV as spreadsheets save it: any usual delimiter, decimal commas, a title above the header."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import islice
from typing import IO

from ledger.judge.csv_text import Line, lines_of, rereadable
from ledger.judge.matchers import Options
from ledger.model.errors import Broken
from ledger.model.values import Json

_DELIMITERS = ";,\t|"
_HEADER_WITHIN = 30
_WORDS = {"": None, "null": None, "none": None, "true": True, "false": False, "nan": float("nan")}
_TOTALS = re.compile(
    r"(grand |sub)?totals?|sum(me)?|mean|average|avg|median|overall|gesamt|合计", re.I
)
# The delimiter, and the header's line and names.
_Layout = tuple[str, int, list[str]]


def _numeral(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{group} '\xa0\u202f]\d{{3}})+|\d+"
    return re.compile(
        rf"[-+−]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?\s?%?"
    )


_NUMERALS = {"point": _numeral(".", ","), "comma": _numeral(",", ".")}


class Ambiguous(str):
    """A cell such as 1,234 in a file that never shows which sign is its decimal one."""


class Cells(dict[str, Json]):
    """A row's typed values, with the text that they were read from."""

    written: dict[str, str]


def csv_rows(
    stream: IO[bytes], wanted: Collection[str], options: Options
) -> Iterator[tuple[str, Json]]:
    """`wanted` are column names, by which the header is told from a title."""
    # Two passes, since a late cell can settle what an early one meant.
    with rereadable(stream) as text:
        if not (layout := _layout(text, wanted)):
            return
        delimiter, header_line, header = layout
        marks = _decimal_marks(_body(text, delimiter, header_line, header), delimiter)
        for line, cells in _body(text, delimiter, header_line, header):
            row = Cells(
                (name, _typed(cell, options.get("decimal") or marks[column]))
                for column, (name, cell) in enumerate(zip(header, cells, strict=False))
            )
            row.written = dict(zip(header, cells, strict=False))
            yield f"line {line}", row


def _top(text: IO[str], delimiter: str) -> Iterator[Line]:
    """The rows that may be the header."""
    for line, cells in islice(lines_of(text, delimiter, strict=False), _HEADER_WITHIN):
        if any(cells):
            yield line, cells


def _layout(text: IO[str], wanted: Collection[str]) -> _Layout | None:
    # The best is the only one kept, as each may be megabytes long.
    best = max(_headers(text, wanted), key=lambda candidate: candidate[0], default=None)
    if not best:
        # Either there are no rows, or the first cannot be read, which this reports.
        for _ in lines_of(text, ","):
            pass
        return None
    _, layout = best
    if repeated := [name for name, times in Counter(layout[2]).items() if name and times > 1]:
        raise Broken(f'line {layout[1]} names the column "{repeated[0]}" twice; rename one')
    return layout


def _headers(text: IO[str], wanted: Collection[str]) -> Iterator[tuple[tuple[int, ...], _Layout]]:
    """Each row that may be the header, after how likely that is."""
    spellings = {name.casefold(): name for name in wanted}
    for delimiter in _DELIMITERS:
        widest = max((sum(map(bool, cells)) for _, cells in _top(text, delimiter)), default=0)
        for line, typed in _top(text, delimiter):
            cells = [
                cell if cell in wanted else spellings.get(cell.casefold(), cell) for cell in typed
            ]
            filled, named = sum(map(bool, cells)), bool(set(cells) & set(wanted))
            if named or filled > widest / 2:
                yield (named, filled > 1, -line, filled), (delimiter, line, cells)


def _body(text: IO[str], delimiter: str, after: int, header: list[str]) -> Iterator[Line]:
    last: tuple[int, list[str], bool] | None = None
    gap = False
    for line, cells in lines_of(text, delimiter):
        if line <= after or not any(cells):
            gap = line > after
            continue
        if any(cells[len(header) :]):
            problem = f"line {line} has {len(cells)} cells, and the header {len(header)}"
            raise Broken(f"{problem}; put quotes around cells that hold a {delimiter!r}")
        if cells == header:
            raise Broken(f"line {line} repeats the header; remove it")
        last, gap = (line, cells, gap), False
        yield line, cells
    if last and len(header) > 1:
        line, cells, set_apart = last
        if _TOTALS.fullmatch(cells[0].rstrip(":")) or (set_apart and not any(cells[1:])):
            raise Broken(
                f'line {line} ("{cells[0]}") may be a total or a note; remove or rename it'
            )


def _decimal_marks(rows: Iterator[Line], delimiter: str) -> dict[int, str | None]:
    """For each column, the mark that its own cells prove, else the one that the file's do."""
    proven: dict[int, set[str]] = defaultdict(set)
    for _, cells in rows:
        for column, cell in enumerate(cells):
            if len(fits := _fitting_marks(cell)) == 1:
                proven[column].update(fits)
    overall = set().union(*proven.values())
    usual = "default" if delimiter != ";" and not overall else None
    marks: dict[int, str | None] = defaultdict(lambda: min(overall) if len(overall) == 1 else usual)
    return marks | {
        column: min(found) if len(found) == 1 else None for column, found in proven.items()
    }


def _fitting_marks(cell: str) -> list[str]:
    return [mark for mark, numeral in _NUMERALS.items() if numeral.fullmatch(cell)]


def _typed(cell: str, mark: str | None) -> Json:
    if not (fits := _fitting_marks(cell)):
        return _WORDS.get(cell.lower(), cell)
    if mark in _NUMERALS and mark not in fits:
        return cell
    if len(fits) > 1 and mark not in _NUMERALS and ("," in cell or ("." in cell and not mark)):
        return Ambiguous(cell)
    if (mark if mark in fits else fits[0]) == "comma":
        cell = cell.replace(".", "").replace(",", ".")
    digits = re.sub(r"[^\d.eE+-]", "", cell.replace("−", "-"))
    if cell.endswith("%"):
        return float(digits) / 100
    return int(digits) if digits.lstrip("+-").isdigit() and len(digits) < 100 else float(digits)
