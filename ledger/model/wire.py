"""The format in which a worker, in any language, sends a value.

    {"value": [1, {"$": "number", "value": "1.10", "class": 0}],
     "classes": [["decimal.Decimal", "builtins.object"]]}

Null, booleans, text, finite numbers, lists, and mappings whose keys are text other than "$" stand
for themselves. Anything else is a mapping in which "$" names its kind:

    "$"      "value"
    plain    any value, for which this one stands: an enum member, a subclass of text
    float    "nan", "inf" or "-inf"
    number   an exact number as text: "1.10", "1/3", an integer of any length
    complex  text, as in "(1+2j)"
    bytes    hexadecimal text
    time     a date, a time or both, in ISO 8601
    path     text
    object   the text that it prints as
    opaque   a description of what has nothing to show, such as a sentinel
    unread   a description of why an attribute could not be read
    list     a list of values
    set      a list of values, in any order
    series   a list of values, with as many in "labels"
    mapping  a list of [key, value]
    record   a list of [name, value]: an object's fields
    table    a list of [column, series]

Each may also have:

    "class"       a place in "classes", where a class is its name and then those of its bases
    "item_class"  the same for every item of a list or a series, so that each need not say it
    "also"        other values that it equals, such as its printed forms. They are never shown
    "attributes"  values by name: those of the attributes asked for that it has
"""

import math
from collections.abc import Sequence
from typing import Any, TypedDict

from ledger.model.typed import Typed, bare, by_key, plain
from ledger.model.values import Json, compact, is_number


class Message(TypedDict):
    value: Json
    classes: Sequence[Sequence[str]]


def decode(message: Message) -> Any:
    """JSON, with a `Typed` wherever JSON would lose something."""
    return _decode(message["value"], message["classes"])


def _decode(sent: Json, classes: Sequence[Sequence[str]]) -> Any:
    if isinstance(sent, list):
        return [_decode(item, classes) for item in sent]
    if not isinstance(sent, dict):
        return sent
    if "$" not in sent:
        return {key: _decode(item, classes) for key, item in sent.items()}
    kind, value = sent["$"], _decode(sent["value"], classes)
    exact: Any = None
    pairs, also = [], _decode(sent.get("also", []), classes)
    if "item_class" in sent:
        value = [Typed("plain", item, classes[sent["item_class"]]) for item in value]
    match kind:
        case "float" if "class" not in sent:
            return float(value)
        case "float":
            kind, value = "plain", float(value)
        case "number":
            exact = _exact_number(value)
            value, also = number(exact, value).value, [value, *also]
        case "complex":
            exact = complex(value)
        case "bytes":
            exact = bytes.fromhex(value)
            value = exact.decode("utf-8", "backslashreplace")
        case "set":
            value.sort(key=_natural_order)
        case "series":
            pairs = list(zip(_decode(sent["labels"], classes), value, strict=True))
        case "mapping" | "record" | "table":
            pairs = [(key, item) for key, item in value]
            value = by_key(pairs)
    own_classes = classes[sent["class"]] if "class" in sent else ()
    attributes = {k: _decode(item, classes) for k, item in sent.get("attributes", {}).items()}
    return Typed(kind, value, own_classes, exact, pairs, also, attributes)


def _exact_number(text: str) -> Any:
    from decimal import Decimal
    from fractions import Fraction

    if "/" in text:
        return Fraction(text)
    # A signalling NaN raises when it is compared.
    return Decimal("NaN" if "nan" in text.lower() else text)


def number(exact: Any, text: str) -> Typed:
    """It shows as a JSON number if one says the same, and else as its text."""
    shown: Json = text
    if len(text) < 300:
        near = float(exact)
        if math.isfinite(near) and _exact_number(repr(near)) == exact:
            shown = near
    return Typed("number", shown, exact=exact, also=[text])


def _natural_order(item: Any) -> tuple[int, Any]:
    value = bare(item)
    if is_number(value) and value == value:
        return 0, value
    return 1, value if isinstance(value, str) else compact(plain(item))
