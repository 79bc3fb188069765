"""CSV as spreadsheets save it: any usual delimiter, decimal commas, a title above the header."""

from collections import defaultdict
from collections.abc import Iterator
from typing import IO

from msgspec import Struct

from ledger.model.errors import Broken
from ledger.model.probe_options import RowOptions
from ledger.model.values import Json, clip
from ledger.readers.paths import fields_in
from ledger.readers.rows.csv_text import (
    Layout,
    find_layout,
    fitting_marks,
    lines_of,
    rereadable,
    typed,
)
from ledger.readers.rows.summary_rows import Survey

_MOST_LISTED = 100


class Cells(dict[str, Json]):
    """A row's typed values, with the text that they were read from."""

    written: dict[str, str]
    # Why the row must not be counted, should `where` keep it.
    objection: str | None = None


class PassedOver(Struct):
    """The lines of a file that are neither its header nor a row."""

    titles: list[int] = []
    empty: list[int] = []

    @property
    def details(self) -> dict[str, list[int]]:
        lines = sorted(self.titles + self.empty)
        return {"passed_over": lines} if lines else {}

    @property
    def remark(self) -> str:
        if not self.titles:
            return ""
        lines = "lines" if len(self.titles) > 1 else "line"
        return f"passed over {lines} {', '.join(map(str, self.titles))}, above the header"


def csv_rows(
    stream: IO[bytes], options: RowOptions, passed_over: PassedOver
) -> Iterator[tuple[str, Json]]:
    values = {name for path in options.value_paths for name in fields_in(path)}
    where, decimal = options.where, options.decimal
    wanted = values.union(fields_in(where) if isinstance(where, str) else where or ())
    # Two passes, since a late cell can settle what an early one meant.
    with rereadable(stream) as text:
        if not (layout := find_layout(text, wanted)):
            return
        passed_over.titles += layout.titles
        columns = layout.columns(wanted)
        read = {columns[name] for name in values if name in columns}
        survey = Survey(len(layout.header), read, str(where))
        marks = _decimal_marks(_surveyed(text, layout, survey, passed_over), layout.delimiter)
        for line, cells, _ in _body(text, layout):
            present = [(name, column) for name, column in columns.items() if column < len(cells)]
            row = Cells((name, typed(cells[n], decimal or marks[n])) for name, n in present)
            row.written = {name: cells[column] for name, column in present}
            if doubt := survey.doubt(line, cells):
                shown = clip(layout.delimiter.join(cells), 60)
                remedy = "remove or rename it, or leave it out with `where`"
                row.objection = f'line {line} ("{shown}") may be {doubt}; {remedy}'
            yield f"line {line}", row


def _body(text: IO[str], layout: Layout) -> Iterator[tuple[int, list[str], list[int]]]:
    """Each row's line and cells, and the empty lines just above it."""
    header = layout.header
    gap: list[int] = []
    for line, cells in lines_of(text, layout.delimiter):
        if not any(cells):
            if len(gap) < _MOST_LISTED:
                gap.append(line)
            continue
        if line <= layout.line:
            continue
        if any(cells[len(header) :]):
            problem = f"line {line} has {len(cells)} cells, and the header {len(header)}"
            raise Broken(f"{problem}; put quotes around cells that hold a {layout.delimiter!r}")
        if cells == header:
            raise Broken(f"line {line} repeats the header; remove it")
        yield line, cells, gap
        gap = []


def _surveyed(
    text: IO[str], layout: Layout, survey: Survey, passed_over: PassedOver
) -> Iterator[list[str]]:
    for line, cells, gap in _body(text, layout):
        survey.add(line, cells, bool(gap))
        passed_over.empty += gap[: _MOST_LISTED - len(passed_over.empty)]
        yield cells


def _decimal_marks(rows: Iterator[list[str]], delimiter: str) -> dict[int, str | None]:
    """For each column, the mark that its own cells prove, else the one that the file's do."""
    proven: dict[int, set[str]] = defaultdict(set)
    for cells in rows:
        for column, cell in enumerate(cells):
            if len(fits := fitting_marks(cell)) == 1:
                proven[column].update(fits)
    overall = set().union(*proven.values())
    usual = _only(overall)
    if not overall and delimiter != ";":
        usual = "default"
    marks: dict[int, str | None] = defaultdict(lambda: usual)
    return marks | {column: _only(found) for column, found in proven.items()}


def _only(marks: set[str]) -> str | None:
    return min(marks) if len(marks) == 1 else None
