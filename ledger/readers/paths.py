"""JMESPath, except that a key which is missing is told from one whose value is null."""

from collections.abc import Callable
from datetime import datetime
from fractions import Fraction
from functools import cache, partial, reduce
from operator import getitem
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.visitor import TreeInterpreter

from ledger.model.numbers import quantity
from ledger.model.typed import Typed, bare, by_key, core, items_of, kind_of
from ledger.model.values import Json, brief, is_number
from ledger.model.wire import number

_ORDERING: dict[str, Callable[..., Any]] = {"min": min, "max": max, "sort": sorted}
AGGREGATES = (*_ORDERING, "sum", "avg")
# These hand on items without looking into them, so the items keep their types.
_REARRANGING = ("length", "keys", "values", "reverse", "to_array", "not_null", "merge", "map")
_REARRANGING_BY = ("min_by", "max_by", "sort_by")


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


class Missing(Exception):
    """The path leads nowhere in this value."""


def _with(node: Any, *values: Any) -> Any:
    """The node, with its first children already worked out."""
    known = [{"type": "literal", "value": value, "children": []} for value in values]
    return {**node, "children": [*known, *node["children"][len(values) :]]}


def _fields(value: Any) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if kind_of(value) == "series":
        fields = by_key(core(value).pairs)
    elif isinstance(bare(value), dict):
        fields = bare(value)
    if isinstance(value, Typed) and value.attributes:
        return {**value.attributes, **fields}
    return fields


def _operand(value: Any) -> Json:
    """As JMESPath's own functions and comparisons take it."""
    if kind_of(value) == "number" and isinstance(bare(value), str):
        raise Missing(f"{brief(value, 60)}, which is too exact for the path to work with")
    value = bare(value)
    if isinstance(value, dict):
        return {key: _operand(item) for key, item in value.items()}
    return [_operand(item) for item in value] if isinstance(value, list) else value


class _StrictInterpreter(TreeInterpreter):
    def __init__(self) -> None:
        super().__init__()
        self.missing: str | None = None
        # Why a list that the path made is short of a record.
        self._left_out: str | None = None
        self._left_out_null = False
        self._misses = 0
        self._last_miss = ""

    def _miss(self, what: str) -> None:
        self.missing = self.missing or what
        self._misses += 1
        self._last_miss = what

    def visit_field(self, node: Any, value: Any) -> Any:
        fields = _fields(value)
        if node["value"] in fields:
            return fields[node["value"]]
        is_mapping = isinstance(bare(value), dict)
        there = f"keys: {', '.join(list(fields)[:12])}" if is_mapping else brief(value, 60)
        self._miss(f'no key "{node["value"]}" ({there})')
        return None

    def visit_comparator(self, node: Any, value: Any) -> Any:
        misses = self._misses
        sides = [_operand(self.visit(child, value)) for child in node["children"]]
        if self._misses > misses and node["value"] not in ("eq", "ne"):
            self._left_out = self._last_miss
        # In CSV every 2 is a number, so `split != '2'` would hold for all rows.
        if any(map(is_number, sides)) and any(
            isinstance(s, str) and s[:1].isdigit() for s in sides
        ):
            self.missing = (
                f"a number where the path compares text ({brief(sides)}); use `backticks`"
            )
        return super().visit_comparator(_with(node, *sides), value)

    def visit_index(self, node: Any, value: Any) -> Any:
        items = self._in_order(value)
        if items is not None and -len(items) <= node["value"] < len(items):
            return items[node["value"]]
        self._miss(f"no item {node['value']} in {brief(value, 60)}")
        return None

    def visit_slice(self, node: Any, value: Any) -> Any:
        return super().visit_slice(node, self._in_order(value))

    def _in_order(self, value: Any) -> list[Any] | None:
        if kind_of(value) == "set" and len(bare(value)) > 1:
            raise Missing("a set, which has no order; use sort(@) first")
        return items_of(value)

    def _items(self, node: Any, value: Any) -> list[Any] | None:
        base = self.visit(node["children"][0], value)
        if isinstance(base, Typed) and items_of(base) is None:
            self._miss(f"no list, but {brief(base, 60)}")
        return items_of(base)

    def _project(self, node: Any, items: list[Any] | None) -> list[Any] | None:
        if items is None:
            return None
        kept = []
        for item in items:
            misses = self._misses
            if (found := self.visit(node, item)) is not None:
                kept.append(found)
            elif self._misses > misses:
                self._left_out = self._last_miss
            else:
                self._left_out_null = True
        return kept

    def visit_projection(self, node: Any, value: Any) -> Any:
        return self._project(node["children"][1], self._items(node, value))

    def visit_filter_projection(self, node: Any, value: Any) -> Any:
        _, taken, test = node["children"]
        if (items := self._items(node, value)) is None:
            return None
        return self._project(taken, [i for i in items if not self._is_false(self.visit(test, i))])

    def visit_value_projection(self, node: Any, value: Any) -> Any:
        base = self.visit(node["children"][0], value)
        if kind_of(base) == "series":
            return self._project(node["children"][1], bare(base))
        if isinstance(bare(base), dict):
            return self._project(node["children"][1], list(bare(base).values()))
        return None

    def visit_flatten(self, node: Any, value: Any) -> Any:
        if (items := self._items(node, value)) is None:
            return None
        lists = [bare(item) if isinstance(bare(item), list) else item for item in items]
        return super().visit_flatten(_with(node, lists), value)

    def visit_not_expression(self, node: Any, value: Any) -> Any:
        operand = bare(self.visit(node["children"][0], value))
        return super().visit_not_expression(_with(node, operand), value)

    def _is_false(self, value: Any) -> bool:
        value = bare(value)
        return value is None or value is False or value in ("", [], {})

    def visit_operand(self, node: Any, value: Any) -> Any:
        return _operand(self.visit(node["children"][0], value))

    def visit_function_expression(self, node: Any, value: Any) -> Any:
        name, children = node["value"], node["children"]
        if name in _REARRANGING_BY and len(children) == 2 and children[1]["type"] == "expref":
            key = {"type": "operand", "children": children[1]["children"]}
            children = [children[0], {**children[1], "children": [key]}]
        arguments = [self.visit(child, value) for child in children]
        if self._left_out and name not in ("contains", "not_null"):
            raise Missing(f"a record with {self._left_out}, which {name}() would pass over")
        if self._left_out_null and name in ("min", "max", "sum", "avg"):
            raise Missing(f"a record with null, which {name}() would pass over")
        if name in ("keys", "values") and arguments and kind_of(arguments[0]) == "series":
            arguments[0] = by_key(core(arguments[0]).pairs)
        items = items_of(arguments[0]) if len(arguments) == 1 else None
        is_typed = items and any(isinstance(item, Typed) for item in items)
        if items and is_typed and name in AGGREGATES:
            if (result := aggregate(name, items)) is None:
                raise Missing(f"{brief(items, 60)}, which {name}() cannot use")
            return result
        convert = bare if name in (*_REARRANGING, *_REARRANGING_BY) else _operand
        return super().visit_function_expression(_with(node, *map(convert, arguments)), value)


@cache
def _compiled(path: str) -> Any:
    return jmespath.compile(path).parsed


def check_path(path: str) -> str:
    try:
        _compiled(path)
    except (JMESPathError, RecursionError):
        remedy = 'write JMESPath, with double quotes around odd keys, as in scores."recall@5".'
        raise ValueError(remedy) from None
    return path


def pick(path: str, value: Json) -> Json:
    interpreter = _StrictInterpreter()
    try:
        picked = interpreter.visit(_compiled(path), value)
    except (JMESPathError, TypeError) as error:
        raise Missing(
            interpreter.missing or f"a value that the path cannot use ({error})"
        ) from error
    # A projection drops what is missing and a comparison reads it as null, both in silence.
    parts = list(picked.values()) if isinstance(picked, dict) else picked
    holds_null = isinstance(parts, list) and None in parts
    if interpreter.missing and (not bare(picked) or picked is True or holds_null):
        raise Missing(interpreter.missing)
    return picked


def picker(path: str) -> Callable[[Json], Json]:
    """`pick` for many rows. A plain chain of keys, the usual case, skips the interpreter."""
    tree = _compiled(path)
    steps = tree["children"] if tree["type"] == "subexpression" else [tree]
    if any(step["type"] != "field" for step in steps):
        return partial(pick, path)
    keys = [step["value"] for step in steps]

    def take(value: Json) -> Json:
        try:
            return reduce(getitem, keys, value)
        except (KeyError, TypeError):
            return pick(path, value)

    return take


def fields_in(path: str | None) -> set[str]:
    """Every key that the path mentions."""
    return set(field_mentions(path)) if path else set()


def field_mentions(path: str) -> list[str]:
    nodes = [_compiled(path)]
    for node in nodes:
        nodes += [child for child in node["children"] if isinstance(child, dict)]
    return [node["value"] for node in nodes if node["type"] == "field"]
