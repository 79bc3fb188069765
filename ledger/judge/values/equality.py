"""Whether an observed value is what a claim's literal means."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, time
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Any

from ledger.judge.values.answers import Answer, Doubt, all_of, any_of, paired
from ledger.model.numbers import exact, is_numeric, is_within, quantity, written
from ledger.model.typed import Typed, bare, items_of, key_text, kind_of, pairs_of
from ledger.model.values import PAIRS, Json, brief, is_number, spelling, typed

_NOT_FINITE = re.compile(r"[-+]?(nan|inf|infinity)", re.IGNORECASE)
_SPACED = re.compile(r"[-+.\de]+( +[-+.\de]+)+")
_SPLIT_TUPLE = re.compile(r"\([^)]*")


def compare(value: Any, literal: Json, within: Json = None) -> Answer:
    # The usual case, which `where` meets once a row.
    if within is None and type(value) is type(literal) and isinstance(value, str | int):
        return bool(value == literal)
    if within is not None and is_numeric(literal):
        return _close(value, literal, within)
    if isinstance(value, Typed):
        if any(compare(form, literal) is True for form in value.also):
            return True
        if value.kind == "plain":
            return compare(value.value, literal, within)
        if value.kind == "unread":
            return Doubt("reading it raised an exception")
    if isinstance(bare(value), list | dict):
        return _same_holder(value, literal, within)
    if within is not None and isinstance(literal, list | dict):
        return Doubt("`within` needs a list or a mapping here")
    if isinstance(value, Typed):
        return _same_typed(value, literal)
    return _same_scalar(value, literal)


def _close(value: Any, literal: Json, within: Json) -> Answer:
    if written(literal).is_nan() and exact(value) is not None:
        return compare(value, literal)
    if (number := quantity(value)) is None:
        return Doubt(f"{brief(value, 60)} is not a number")
    return is_within(number, written(literal), within)


def _same_scalar(value: Json, literal: Json) -> bool:
    if is_numeric(literal):
        if isinstance(value, str):
            return value.strip() == spelling(literal)
        return is_number(value) and _same_number(value, literal)
    if isinstance(literal, str) and not isinstance(value, str):
        # YAML reads Python's own spellings of these as text.
        if isinstance(value, float) and _NOT_FINITE.fullmatch(literal):
            return repr(value) == repr(float(literal))
        return value is None and literal == "None"
    return type(value) is type(literal) and value == literal


def _same_number(value: Any, literal: Json) -> bool:
    number = written(literal)
    if value != value or number.is_nan():
        return value != value and number.is_nan()
    if isinstance(value, float):
        # 1e400 overflows to infinity, and is not that.
        return value == typed(literal) and Decimal(value).is_finite() == number.is_finite()
    return bool(value == number)


def _same_typed(value: Typed, literal: Json) -> Answer:
    match value.kind:
        case "number":
            return _same_exact(value.exact, literal)
        case "complex":
            with suppress(ValueError):
                return bool(value.exact == complex(spelling(literal).replace(" ", "")))
            return False
        case "bytes":
            return _same_bytes(value, literal)
        case "time" if isinstance(literal, str):
            return value.value == literal or _same_time(value.value, literal)
        case "path" if isinstance(literal, str) and literal:
            return PurePosixPath(value.value) == PurePosixPath(literal)
    if _same_scalar(value.value, literal):
        return True
    if value.kind == "opaque" and isinstance(literal, str) and "undefined" not in value.classes:
        return Doubt("it has no printed form to compare; use `type`, or a `script` probe")
    if is_numeric(literal):
        if any("timedelta" in name for name in value.classes):
            return Doubt("a number has no unit; write the duration as it prints")
        return False
    if value.kind == "object" and literal and isinstance(literal, list | dict):
        return Doubt("only its printed form was read; pick an attribute with `path`")
    return False


def _same_exact(number: Any, literal: Json) -> Answer:
    if isinstance(literal, str) and _NOT_FINITE.fullmatch(literal):
        return str(number) == str(Decimal(literal))
    if not is_numeric(literal):
        return False
    if _same_number(number, literal):
        return True
    is_ratio = not isinstance(number, Decimal)
    if is_ratio and abs(number) < 10**308 and float(number) == typed(literal):
        return Doubt("that is its nearest float; write the ratio, or add `within`")
    return False


def encodings(text: str) -> list[bytes]:
    """The bytes that text may stand for: its UTF-8, or one byte for each of "\\xcc\\xc8"."""
    forms = [text.encode("utf-8", "surrogatepass")]
    with suppress(UnicodeEncodeError):
        forms.append(text.encode("latin-1"))
    return forms


def _same_bytes(value: Typed, literal: Json) -> Answer:
    data = value.exact
    if isinstance(literal, list):
        return bool(literal) and compare(list(data), literal)
    if not (isinstance(literal, str) or is_numeric(literal)):
        return False
    text = spelling(literal)
    if (
        data in encodings(text)
        or _same_scalar(value.value, literal)
        or _python_literal(text) == data
    ):
        return True
    if text.lower().replace(" ", "").removeprefix("0x") == data.hex():
        return Doubt("that is its hexadecimal form; write bytes as b'\\xcc'")
    return False


def _python_literal(text: str) -> Any:
    """What Python prints as this text; None if nothing."""
    import ast

    if text == "set()":
        return set()
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return ast.literal_eval(text)
    return None


def _as_literal(value: Any) -> Json:
    if isinstance(value, dict):
        return {PAIRS: [_as_literal(pair) for pair in value.items()]}
    if isinstance(value, list | tuple | set):
        return [_as_literal(item) for item in value]
    return repr(value) if isinstance(value, bytes | complex | type(...)) else value


def _same_holder(value: Any, literal: Json, within: Json) -> Answer:
    if isinstance(literal, str):
        # Text that is JSON is text: a function that should serialise a list may not return it.
        is_printed = isinstance(value, Typed) or "(" in literal or "'" in literal
        if is_printed and isinstance(meant := _python_literal(literal), list | tuple | set | dict):
            return _same_holder(value, _as_literal(meant), within)
        if isinstance(value, Typed) and literal.endswith((")", "]", "}")):
            return Doubt("write its items as a YAML list or mapping")
        return False
    if isinstance(literal, list):
        return _same_items(value, literal, within)
    if not isinstance(literal, dict) or is_numeric(literal):
        return False
    wanted = literal.get(PAIRS, list(literal.items()))
    # YAML reads {1, 2} as a mapping without values.
    if kind_of(value) == "set" and all(item is None for _, item in wanted):
        return _same_items(value, [key for key, _ in wanted], within)
    pairs = pairs_of(value)
    if pairs is None or len(pairs) != len(wanted):
        return False
    return paired([[_same_pair(ours, theirs, within) for theirs in wanted] for ours in pairs])


def _same_pair(ours: Sequence[Any], theirs: Sequence[Json], within: Json) -> Answer:
    same_key = compare(ours[0], theirs[0])
    if same_key is False and key_text(ours[0]) == theirs[0]:
        same_key = Doubt(f"its key {theirs[0]} is not text; write it without quotes")
    if same_key is False:
        return False
    return all_of([same_key, compare(ours[1], theirs[1], within)])


def _same_items(value: Any, literal: list[Json], within: Json) -> Answer:
    if kind_of(value) == "table":
        return any_of(_same_items(rows, literal, within) for rows in _rows(value))
    items = items_of(value)
    if items is None:
        return False
    if len(items) != len(literal):
        if isinstance(value, Typed) and len(literal) == 1 and _SPACED.fullmatch(str(literal[0])):
            return Doubt("YAML reads [1 2] as one text; write commas between the items")
        is_split = any(isinstance(i, str) and _SPLIT_TUPLE.fullmatch(i) for i in literal)
        if is_split and any(items_of(item) for item in items):
            return Doubt("YAML splits (1, 2) at its comma; write [1, 2]")
        return False
    if kind_of(value) == "set":
        return paired([[compare(item, wanted, within) for wanted in literal] for item in items])
    return all_of(compare(*pair, within) for pair in zip(items, literal, strict=True))


def _rows(table: Typed) -> list[list[Any]]:
    """As lists, and as records."""
    cells = [list(row) for row in zip(*(bare(column) for _, column in table.pairs), strict=True)]
    return [cells, [dict(zip(table.value, row, strict=True)) for row in cells]]


def _same_time(observed: str, text: str) -> Answer:
    text = re.sub(r" ?(UTC|GMT)$", "Z", text.strip())
    parse = datetime.fromisoformat if "-" in observed[:5] else time.fromisoformat
    try:
        ours, theirs = parse(observed), parse(text)
    except ValueError:
        if re.search(r"\d", text):
            return Doubt("what the claim gives is no date or time in ISO 8601; write it as one")
        return False
    if ours != theirs or _nanoseconds(observed) != _nanoseconds(text):
        return False
    if ours.utcoffset() != theirs.utcoffset():
        return Doubt("it is the same moment in another time zone")
    if (":" in observed) != (":" in text):
        return Doubt("one is a day, and the other its midnight")
    return True


def _nanoseconds(text: str) -> str:
    """The digits that `datetime` drops."""
    found = re.search(r"\.\d{6}(\d+)", text)
    return found[1].rstrip("0") if found else ""
