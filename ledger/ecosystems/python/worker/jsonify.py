"""Turns a value into plain JSON, where only its text matters. `encoding` keeps its types."""

from __future__ import annotations

import enum
import itertools
import numbers
import os
import re
import types
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any

from .lazy import read

MOST_ITEMS = 1_000_000
DEEPEST = 100


class TooLarge(Exception):
    """Judging a part of a value could give a wrong verdict, so none of it is judged."""


def jsonify(value: Any) -> Any:
    return _convert(value, (), itertools.count())


def _convert(value: Any, parents: tuple[int, ...], counter: Iterator[int]) -> Any:
    if next(counter) > MOST_ITEMS or len(parents) > DEEPEST:
        raise TooLarge(f"the value has more than {MOST_ITEMS:,} items or {DEEPEST} levels")
    if id(value) in parents:
        return "<circular reference>"
    parents = (*parents, id(value))
    value = _unwrap(value)
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, Mapping):
        pairs = [(_key(key), _convert(item, parents, counter)) for key, item in value.items()]
        if len(dict(pairs)) < len(pairs):
            raise ValueError("two keys of a mapping are the same as text")
        return dict(pairs)
    items = [_convert(item, parents, counter) for item in read(value)]
    return sorted(items, key=repr) if isinstance(value, Set) else items


def _key(key: Any) -> str:
    key = _unwrap(key)
    if key is None or isinstance(key, bool):
        return {None: "null", True: "true", False: "false"}[key]
    return str(key)


def _unwrap(value: Any) -> Any:
    """A scalar, a mapping or an iterable that stands for the value."""
    kind: Any = type(value)
    if value is None or kind in (bool, int, float, str, list, dict):
        return value
    if isinstance(value, enum.Enum):
        return _unwrap(value.value)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, (bytes, bytearray)):
        return value.decode("utf-8", "replace")
    if isinstance(value, (type, types.ModuleType, types.FunctionType, types.BuiltinFunctionType)):
        return value.__name__
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real) or kind.__name__ == "Decimal":
        return float(value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    fields = _field_names(value)
    if fields is not None:
        return {name: getattr(value, name) for name in fields if hasattr(value, name)}
    for method in ("isoformat", "tolist"):
        if callable(getattr(kind, method, None)):
            return getattr(value, method)()
    if callable(getattr(kind, "keys", None)) and hasattr(kind, "__getitem__"):
        return dict(value)
    if isinstance(value, (list, tuple, Set, Iterator)):
        return value
    if kind.__str__ is not object.__str__:
        return str(value)
    if isinstance(value, Iterable):
        return value
    names = [*getattr(value, "__dict__", ()), *slots_of(kind)]
    public = {n: getattr(value, n) for n in names if not n.startswith("_") and hasattr(value, n)}
    return public or re.sub(r" at 0x[0-9a-f]+", "", repr(value))


def _field_names(value: Any) -> list[str] | None:
    declared = declared_fields(type(value))
    if declared is None:
        return None
    return [*declared, *(getattr(value, "__pydantic_extra__", None) or ())]


def declared_fields(cls: type) -> list[str] | None:
    """The fields of a dataclass, a named tuple or a model; None for any other class."""
    if hasattr(cls, "__dataclass_fields__"):
        import dataclasses

        return [field.name for field in dataclasses.fields(cls)]
    if hasattr(cls, "__attrs_attrs__"):
        return [attribute.name for attribute in cls.__attrs_attrs__]
    if issubclass(cls, tuple) and hasattr(cls, "_fields"):
        return list(cls._fields)
    if hasattr(cls, "__struct_fields__"):
        return list(cls.__struct_fields__)
    if isinstance(getattr(cls, "model_fields", None), dict):
        return [*cls.model_fields, *getattr(cls, "model_computed_fields", ())]  # type: ignore[attr-defined]
    if isinstance(getattr(cls, "__fields__", None), dict):
        return list(cls.__fields__)  # type: ignore[attr-defined]
    return None


def slots_of(cls: type) -> list[str]:
    names: list[str] = []
    for base in cls.__mro__:
        slots = vars(base).get("__slots__", ())
        names += [slots] if isinstance(slots, str) else slots
    return [name for name in names if name not in ("__dict__", "__weakref__")]
