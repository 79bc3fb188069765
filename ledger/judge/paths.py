"""JMESPath, except that a key which is missing is told from one whose value is null."""

from functools import cache
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.visitor import TreeInterpreter

from ledger.model.values import Json, brief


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
        raise Missing(interpreter.missing or str(error)) from error
    # A projection drops what is missing and a comparison reads it as null, both in silence.
    if interpreter.missing and (picked is None or picked == [] or isinstance(picked, bool)):
        raise Missing(interpreter.missing)
    return picked
