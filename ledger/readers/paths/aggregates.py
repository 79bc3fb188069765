"""JMESPath's min, max, sort, sum and avg, for items whose digits and types its own would lose."""

from collections.abc import Callable
from datetime import datetime
from fractions import Fraction
from typing import Any

from ledger.model.numbers import quantity
from ledger.model.typed import bare, kind_of
from ledger.model.values import is_number
from ledger.model.wire import number

_ORDERING: dict[str, Callable[..., Any]] = {"min": min, "max": max, "sort": sorted}
AGGREGATES = (*_ORDERING, "sum", "avg")


def aggregate(name: str, items: list[Any]) -> Any:
    """None if the function cannot use these items."""
    if any(kind_of(item) == "number" for item in items):
        keys = [quantity(item) for item in items]
    else:
        keys = [_sort_key(item) for item in items]
    if any(key is None or key != key for key in keys):
        return None
    if name in _ORDERING:
        places = _ORDERING[name](range(len(items)), key=keys.__getitem__)
        return [items[place] for place in places] if name == "sort" else items[places]
    if all(map(is_number, keys)):
        return sum(keys) if name == "sum" else sum(keys) / len(keys)
    if any(isinstance(key, str) or not abs(key) < 10**1000 for key in keys):
        return None
    total = sum(map(Fraction, keys)) / Fraction(1 if name == "sum" else len(keys))
    return number(total, str(total))


def _sort_key(item: Any) -> Any:
    """None for what is not ordered as its JSON form is, such as a version."""
    if kind_of(item) == "time" and ":" in bare(item)[:16] and "-" in bare(item)[:5]:
        return datetime.fromisoformat(bare(item))
    is_ordered = isinstance(bare(item), str) or is_number(bare(item))
    return bare(item) if is_ordered and kind_of(item) not in ("object", "opaque") else None
