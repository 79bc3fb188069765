"""`where`: which rows count."""

import json
import unicodedata
from collections.abc import Callable, Mapping
from functools import partial

from ledger.judge.values.equality import compare
from ledger.model.values import NUMBER, Json, brief, spelling
from ledger.readers.paths import Missing, picker
from ledger.readers.rows.reading import RowFilter
from ledger.readers.rows.spreadsheets import Cells


def row_filter(where: str | Mapping[str, Json] | None) -> RowFilter:
    if where is None:
        return lambda row: True
    if isinstance(where, str):
        return picker(where)
    conditions = [(picker(json.dumps(key)), wanted) for key, wanted in where.items()]
    return partial(_meets_all, conditions)


def _meets_all(conditions: list[tuple[Callable[[Json], Json], Json]], row: Json) -> bool:
    near_miss = None
    for take, wanted in conditions:
        # In CSV, 3.10 and 007 are picked by how they are written.
        if isinstance(row, Cells) and (isinstance(wanted, str) or NUMBER in str(wanted)):
            if take(row.written) == spelling(wanted):
                continue
        elif compare(take(row), wanted) is True:
            continue
        found = take(row)
        if not _is_respelled(found, wanted):
            return False
        near_miss = f"{brief(found, 60)}, and `where` asks for {brief(wanted, 60)}"
    if near_miss:
        raise Missing(f"{near_miss}; spell them alike, or write `where` as JMESPath")
    return True


def _is_respelled(found: Json, wanted: Json) -> bool:
    """Whether a text such as "Test " may be a slip for "test"."""
    if not isinstance(found, str) or not isinstance(wanted, str):
        return False
    ours, theirs = (
        unicodedata.normalize("NFKC", t).casefold().strip(" .") for t in (found, wanted)
    )
    return ours == theirs
