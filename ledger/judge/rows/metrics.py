"""A figure recomputed from one value per row, in bounded memory."""

import heapq
import json
import math
import re
import tempfile
import unicodedata
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from typing import IO, TypedDict

from msgspec import Struct

from ledger.judge.rows.statistics import wilson_interval
from ledger.judge.values.equality import compare
from ledger.model.errors import Broken
from ledger.model.values import NUMBER, Json, brief, count, is_number, plain_words, spelling
from ledger.readers.paths import Missing, picker
from ledger.readers.rows.csv_text import Ambiguous
from ledger.readers.rows.reading import RowFilter, Unusable
from ledger.readers.rows.spreadsheets import Cells

# Chinese and Japanese have no spaces, so there each character is a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
_MOSTLY = 0.8
METRIC = r"mean|sum|count|median|mrr|p(100|[0-9]{1,2}(\.[0-9]+)?)|recall@[1-9][0-9]{0,8}"
_BATCH = 500_000

Values = Iterable[tuple[str, Json]]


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


def _words(text: str) -> list[str]:
    return _WORD.findall(plain_words(text).casefold())


def repeats(query: str, indexed: str) -> bool:
    """It stands in the text word for word, or is mostly that text, in any order."""
    asked, stored = _words(query), _words(indexed)
    if not asked or not stored:
        return False
    if f" {' '.join(asked)} " in f" {' '.join(stored)} ":
        return True
    return len({*asked} & {*stored}) >= _MOSTLY * len({*asked, *stored})


class Counts(TypedDict, total=False):
    """What stands behind a figure, as the evidence gives it."""

    n: int
    hits: int
    interval: list[float]
    not_retrieved: int
    ranked_too_low: int


class Recomputed(Struct, frozen=True):
    value: float
    # How the figure came about, in words and for the record.
    remark: str
    details: Counts
    # Of ranks: the part of the remark that says how many rows missed, and how.
    misses: str = ""


def check_metric(text: str) -> str:
    if not re.fullmatch(METRIC, text.lower()):
        raise ValueError("write mean, sum, count, median, mrr, or such as p95 or recall@5.")
    return text.lower()


def is_of_ranks(metric: str) -> bool:
    return metric == "mrr" or metric.startswith("recall@")


def recompute(metric: str, values: Values) -> Recomputed:
    """The metric over each row's place and value. Raises Unusable for a value that is unfit."""
    if metric == "count":
        rows = _some(sum(1 for _ in values))
        return Recomputed(rows, count(rows, "row"), {"n": rows})
    if is_of_ranks(metric):
        return of_ranks(metric, Counter(rank(place, value) for place, value in values))
    if metric in ("mean", "sum"):
        return _total(metric, numbers(values))
    return _percentile(50 if metric == "median" else float(metric[1:]), numbers(values))


def numbers(values: Values) -> Iterator[float]:
    """All numbers, or all booleans; anything else stops the count."""
    first: tuple[str, bool] | None = None
    for place, value in values:
        _refuse_ambiguous(place, value)
        if not isinstance(value, int | float) or not -1e300 < value < 1e300:
            raise Unusable(f"{place} has {brief(value, 60)}, which is not a number")
        first = first or (place, isinstance(value, bool))
        if isinstance(value, bool) != first[1]:
            raise Unusable(f"{first[0]} and {place} mix booleans with numbers")
        yield float(value)


def rank(place: str, value: Json) -> int | None:
    """A row's value as a rank from 1, or None for what was not retrieved."""
    _refuse_ambiguous(place, value)
    if value is None:
        return None
    if not is_number(value) or not 1 <= value < math.inf or value != int(value):
        advice = "ranks count from 1, with null for not retrieved"
        raise Unusable(f"{place} has {brief(value, 60)}, which is not a rank: {advice}")
    return int(value)


def score(metric: str, position: int | None) -> float:
    """What one rank adds to recall@K or to MRR."""
    if position is None:
        return 0.0
    return 1 / position if metric == "mrr" else float(position <= int(metric.partition("@")[2]))


def of_ranks(metric: str, ranks: Counter[int | None]) -> Recomputed:
    rows, absent = _some(ranks.total()), ranks[None]
    total = math.fsum(score(metric, position) * times for position, times in ranks.items())
    misses = f"{absent:,} not retrieved"
    if metric == "mrr":
        counts = Counts(n=rows, not_retrieved=absent)
        return Recomputed(_tidy(total / rows), f"{count(rows, 'row')}; {misses}", counts, misses)
    share, too_low = _proportion(int(total), rows), rows - int(total) - absent
    misses += f", {too_low:,} ranked too low"
    counts = share.details | Counts(not_retrieved=absent, ranked_too_low=too_low)
    return Recomputed(share.value, f"{share.remark}; {misses}", counts, misses)


def _proportion(hits: int, rows: int) -> Recomputed:
    low, high = wilson_interval(hits, rows)
    remark = f"{hits:,} of {rows:,}; 95% interval {low:.1%} to {high:.1%}"
    return Recomputed(hits / rows, remark, {"n": rows, "hits": hits, "interval": [low, high]})


def _refuse_ambiguous(place: str, value: Json) -> None:
    if isinstance(value, Ambiguous):
        remedy = "add `decimal: comma` or `decimal: point`"
        raise Broken(
            f'"{value}" on {place} is ambiguous: its sign may mark decimals or thousands; {remedy}'
        )


def _tidy(value: float) -> float:
    """Without binary noise, so that the mean of 1.2 and 1.4 is 1.3."""
    return value if value.is_integer() else float(f"{value:.14g}")


def _some(rows: int) -> int:
    if not rows:
        raise Unusable("there is no row to compute it from")
    return rows


def _batches(values: Iterator[float]) -> Iterator[list[float]]:
    return iter(lambda: list(islice(values, _BATCH)), [])


def _total(metric: str, values: Iterator[float]) -> Recomputed:
    rows, sums, binary = 0, [], True
    for batch in _batches(values):
        rows += len(batch)
        sums.append(math.fsum(batch))
        binary = binary and {0.0, 1.0}.issuperset(batch)
    total = math.fsum(sums)
    if metric == "mean" and binary:
        return _proportion(int(total), _some(rows))
    return Recomputed(
        _tidy(total / rows if metric == "mean" else total), count(_some(rows), "row"), {"n": rows}
    )


def _percentile(percent: float, values: Iterator[float]) -> Recomputed:
    """Interpolated between neighbours, as NumPy does."""
    with sorted_on_disk(_batches(values)) as (rows, ascending):
        below, fraction = divmod((_some(rows) - 1) * percent / 100, 1)
        around = list(islice(ascending, int(below), int(below) + 2))
    value = around[0] + (around[-1] - around[0]) * fraction
    return Recomputed(_tidy(value), count(rows, "row"), {"n": rows})
