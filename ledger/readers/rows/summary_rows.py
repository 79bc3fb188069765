"""Rows of a spreadsheet that are about its data: totals, statistics, units and notes.

None is ever dropped, since "Total" may be somebody's name. It is named, and a person decides.
"""

import re
from collections import deque
from collections.abc import Collection

from msgspec import Struct

from ledger.readers.rows.csv_text import is_numeral, rough_value

_TOTAL = r"(grand |sub-?)?totals?|totale|totaal|gesamt(summe|ergebnis)?|summe|合计|总计|合計|итого"
_STATISTIC = (
    r"sum|somme|suma|overall|mean|geomean|average|avg|median|mittelwert|durchschnitt|moyenne"
    r"|promedio|平均值?|std|st(d[ .]*|\.? ?)dev|sd|sem|stderr|standard (deviation|error)|variance"
)
# These are as often a setting or a group, so one alone is not enough.
_WEAK = r"min(imum)?|max(imum)?|count|all|n|p\d\d"
# As in "Total:", "Total (n=2)", "Mean ± SD" and "Average of runs", but not a whole sentence.
_LABEL = re.compile(
    rf"[*_#\s]*((macro|micro|weighted)[ -])?((?P<total>{_TOTAL})|{_STATISTIC}|(?P<weak>{_WEAK}))"
    r"(?P<more>([ :/]+[^\s(]{1,20}){0,3}?)\s*([(\[].*[)\]])?[*_:.\s]*",
    re.I,
)
_NO_VALUE = {"", "-", "n/a", "na", "nan", "null", "none", "true", "false"}
_LONGEST_LABEL = 60
_LONGEST_FOOTER = 8


class _Column(Struct):
    filled: int = 0
    figures: int = 0
    words: int = 0
    total: float = 0.0


class _Row(Struct, frozen=True):
    line: int
    after_gap: bool
    label: re.Match[str] | None


class Survey:
    """Sees every row once through `add`, and then once through `doubt`."""

    def __init__(self, width: int, values: Collection[int], where: str) -> None:
        """`values` are the columns that the claim reads, and `where` is its filter as text."""
        self._values, self._where = values, where
        self._whole = [_Column() for _ in range(width)]
        self._rows = self._gaps = self._first_line = 0
        self._footer: deque[_Row] = deque(maxlen=_LONGEST_FOOTER)
        self._above = [_Column() for _ in range(width)]
        self._rows_above = 0

    def add(self, line: int, cells: list[str], after_gap: bool) -> None:
        self._first_line = self._first_line or line
        after_gap = after_gap and self._rows > 0
        self._gaps += after_gap
        self._rows += 1
        self._footer.append(_Row(line, after_gap, self._label(cells)))
        _tally(self._whole, cells)

    def doubt(self, line: int, cells: list[str]) -> str | None:
        """What the row may be, other than data."""
        found = None
        if line == self._first_line and self._is_units(cells):
            found = "a row of units, as it has a word where the others have figures"
        elif self._is_labelled(line, cells) or self._is_footer(line, cells):
            found = "a total or a note"
        _tally(self._above, cells)
        self._rows_above += 1
        return found

    def _label(self, cells: list[str]) -> re.Match[str] | None:
        if len(self._whole) > 1:
            for cell in filter(None, cells):
                found = len(cell) <= _LONGEST_LABEL and _LABEL.fullmatch(cell)
                # A claim that asks for the rows of "mean" knows what they are.
                if found and not re.search(rf"['\"]{re.escape(cell)}['\"]", self._where):
                    return found
                # A label stands left of its figures, and of any other text.
                if cell.lower() not in _NO_VALUE:
                    break
        return None

    def _is_units(self, cells: list[str]) -> bool:
        """No figure in the row, and the only word in a column of figures."""
        return not any(map(is_numeral, cells)) and any(
            cell.lower() not in _NO_VALUE and column.words == 1 and column.filled > 1
            for cell, column in zip(cells, self._whole, strict=False)
        )

    def _is_labelled(self, line: int, cells: list[str]) -> bool:
        if not (label := self._label(cells)):
            return False
        if label["total"] and not label["more"]:
            return True
        ending = [row.label for row in self._footer if row.line >= line]
        if line >= self._footer[0].line and all(ending) and self._rows_above:
            return not label["weak"] or len(ending) > 1 or self._adds_up(cells, means=True)
        # Elsewhere "mean" may be a method that was tried, so its figure must bear it out.
        return self._adds_up(cells, means=True)

    def _is_footer(self, line: int, cells: list[str]) -> bool:
        """Among the last rows, and unlike those above."""
        if line < self._footer[0].line or not self._rows_above:
            return False
        is_last = line == self._footer[-1].line
        double_spaced = self._gaps == self._rows - 1 > 1
        set_apart = not double_spaced and any(r.after_gap for r in self._footer if r.line <= line)
        if len(self._whole) == 1:
            alone = is_last and self._footer[-1].after_gap and self._gaps == 1
            return self._rows_above > 1 and (
                alone or (set_apart and self._adds_up(cells, means=True))
            )
        holes = [
            column
            for column, above in enumerate(self._above)
            if above.filled == self._rows_above and not any(cells[column : column + 1])
        ]
        unlabelled = 0 in holes and 0 not in self._values
        if set_apart and (unlabelled or (holes and sum(map(bool, cells)) == 1)):
            return True
        if is_last and (unlabelled or (holes and len(cells) == 1)):
            return True
        # A total in any language. Small whole numbers add up by chance.
        is_rare = any(
            value and not (value.is_integer() and value < 50) for value in map(rough_value, cells)
        )
        enough = self._rows_above > (1 if set_apart else 3)
        return is_last and enough and is_rare and self._adds_up(cells, means=False)

    def _adds_up(self, cells: list[str], means: bool) -> bool:
        """Whether each figure is the sum or the mean of those above it, or of all the others."""
        agreements = []
        for cell, above, whole in zip(cells, self._above, self._whole, strict=False):
            if (value := rough_value(cell)) is None:
                continue
            decimals = re.search(r"[.,](\d+)", cell)
            rounding = 0.51 * 10 ** -len(decimals[1]) if decimals else 1e-9
            groups = (above.total, above.figures), (whole.total - value, whole.figures - 1)
            expected = [
                total / divisor
                for total, figures in groups
                if figures > 1
                for divisor in ((1, figures) if means else (1,))
            ]
            agreements.append(any(abs(value - figure) <= rounding for figure in expected))
        return bool(agreements) and all(agreements)


def _tally(columns: list[_Column], cells: list[str]) -> None:
    for column, cell in zip(columns, cells, strict=False):
        if not cell:
            continue
        column.filled += 1
        if (value := rough_value(cell)) is not None:
            column.figures += 1
            column.total += value
        elif cell.lower() not in _NO_VALUE:
            column.words += 1
