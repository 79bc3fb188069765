"""Rows of JSON, JSON Lines or CSV, as a stream. No row is ever dropped in silence."""

import gzip
import io
import json
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from typing import IO, Any

from ledger.model.errors import Broken
from ledger.model.probe_options import RowOptions
from ledger.model.values import Json, brief
from ledger.readers.paths import Missing, pick
from ledger.readers.rows.csv_text import LONGEST_LINE
from ledger.readers.rows.spreadsheets import Cells, PassedOver, csv_rows
from ledger.system.text import NotText

LARGEST_JSON = 64 * 1024 * 1024

# Where a row is, as in "line 12", and the row.
Rows = Iterator[tuple[str, Json]]
# Gives something true for a row that counts. It may raise Missing.
RowFilter = Callable[[Json], Json]


class Unusable(Exception):
    """The rows were read, and no honest figure follows from them."""


def read_rows(
    stream: "io.BufferedReader[Any]",
    name: str,
    options: RowOptions,
    passed_over: PassedOver | None = None,
    *,
    keeps: RowFilter,
) -> Rows:
    """The rows that `keeps` accepts. `passed_over` is filled in as they are read."""
    try:
        for place, row in _all_rows(stream, name.lower(), options, passed_over or PassedOver()):
            if value_at(place, keeps, row):
                if isinstance(row, Cells) and row.objection:
                    raise Broken(row.objection)
                yield place, row
    except (UnicodeError, NotText) as error:
        raise Broken(f"{name} {NotText()}") from error
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise Broken(f"{name} cannot be unpacked: {error}") from error
    except Broken as error:
        raise Broken(f"{name}: {error}") from None


def value_at(place: str, take: Callable[[Json], Json], row: Json) -> Json:
    try:
        return take(row)
    except Missing as missing:
        raise Unusable(f"{place} has {missing}") from None


def _all_rows(
    stream: "io.BufferedReader[Any]", name: str, options: RowOptions, passed_over: PassedOver
) -> Rows:
    source: Any = stream
    if stream.peek(2).startswith(b"\x1f\x8b"):
        source, name = io.BufferedReader(gzip.GzipFile(fileobj=stream)), name.removesuffix(".gz")
    head = source.peek(4096)[:4096]
    encoding = json.detect_encoding(head)
    looks_like_json = head.decode(encoding, "ignore").lstrip().startswith(("{", "["))
    if name.endswith((".csv", ".tsv")) or not (
        looks_like_json or "json" in name.rpartition(".")[2]
    ):
        return csv_rows(source, options, passed_over)
    text = io.TextIOWrapper(source, encoding)
    return _json_lines(text) if name.endswith((".jsonl", ".ndjson")) else _json(text, options)


def _json_lines(text: IO[str]) -> Rows:
    for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE + 1), ""), 1):
        if len(line) > LONGEST_LINE:
            raise Broken(f"line {number} is longer than {LONGEST_LINE >> 20} MB")
        try:
            if not line.isspace():
                yield f"line {number}", _decode(line)
        except (ValueError, RecursionError) as error:
            problem = getattr(error, "msg", error)
            raise Broken(
                f"line {number} is not one JSON value ({problem}); mend or remove it"
            ) from None


def _whole(text: IO[str]) -> str:
    """In pieces, since one large read holds three copies of the text."""
    pieces, size = [], 0
    while piece := text.read(1 << 20):
        pieces.append(piece)
        size += len(piece)
        if size > LARGEST_JSON:
            raise Broken(f"it is over {LARGEST_JSON >> 20} MB; save it as JSON Lines, named .jsonl")
    return "".join(pieces)


def _json(text: IO[str], options: RowOptions) -> Rows:
    content = _whole(text)
    try:
        document = _decode(content) if content.strip() else []
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            return _json_lines(io.StringIO(content))
        raise Broken(f"line {error.lineno} is not JSON ({error.msg}); mend it") from None
    except (ValueError, RecursionError) as error:
        raise Broken(f"it cannot be read as JSON ({error})") from None
    if path := options.rows:
        document = value_at("the file", lambda whole: pick(path, whole), document)
    elif isinstance(document, dict):
        lists = [key for key, value in document.items() if isinstance(value, list)]
        if len(lists) != 1:
            raise Broken(
                f"say with `rows` where its rows are (keys: {', '.join(list(document)[:12])})"
            )
        document = document[lists[0]]
    if not isinstance(document, list):
        raise Broken(f"its rows are not a list, but {brief(document, 60)}")
    return ((f"row {number}", row) for number, row in enumerate(document, 1))


def _without_repeats(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    record = dict(pairs)
    if len(record) < len(pairs):
        [(repeated, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f'it has the key "{repeated}" twice')
    return record


_decode = json.JSONDecoder(object_pairs_hook=_without_repeats).decode
