"""JMESPath, except that a key which is missing is told from one whose value is null."""

from collections.abc import Callable
from functools import cache, partial, reduce
from operator import getitem
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.visitor import TreeInterpreter

from ledger.model.values import Json, brief, is_number


class Missing(Exception):
    """The path leads nowhere in this value."""


class _Watchful(TreeInterpreter):
    def __init__(self) -> None:
        super().__init__()
        self.missing: str | None = None

    def visit_field(self, node: Any, value: Any) -> Any:
        if isinstance(value, dict) and node["value"] in value:
            return value[node["value"]]
        there = (
            f"keys: {', '.join(list(value)[:12])}" if isinstance(value, dict) else brief(value, 60)
        )
        self.missing = self.missing or f'no key "{node["value"]}" ({there})'
        return None

    def visit_comparator(self, node: Any, value: Any) -> Any:
        sides = [self.visit(child, value) for child in node["children"]]
        # In CSV every 2 is a number, so `split != '2'` would hold for all rows.
        if any(map(is_number, sides)) and any(
            isinstance(s, str) and s[:1].isdigit() for s in sides
        ):
            self.missing = (
                f"a number where the path compares text ({brief(sides)}); use `backticks`"
            )
        return super().visit_comparator(node, value)

    def visit_index(self, node: Any, value: Any) -> Any:
        if isinstance(value, list) and -len(value) <= node["value"] < len(value):
            return value[node["value"]]
        self.missing = self.missing or f"no item {node['value']} in {brief(value, 60)}"
        return None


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
    interpreter = _Watchful()
    try:
        picked = interpreter.visit(_compiled(path), value)
    except (JMESPathError, TypeError) as error:
        raise Missing(
            interpreter.missing or f"a value that the path cannot use ({error})"
        ) from error
    # A projection drops what is missing and a comparison reads it as null, both in silence.
    parts = (
        [*picked.values()]
        if isinstance(picked, dict)
        else picked
        if isinstance(picked, list)
        else []
    )
    if interpreter.missing and (not picked or picked is True or None in parts):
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
    nodes = [_compiled(path)] if path else []
    for node in nodes:
        nodes += [child for child in node["children"] if isinstance(child, dict)]
    return {node["value"] for node in nodes if node["type"] == "field"}
