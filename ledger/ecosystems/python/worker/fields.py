"""The members that a class declares for its instances."""

from __future__ import annotations

import importlib
import sys
from typing import Any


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
        # Early in pydantic 2, only instances could list the computed ones.
        computed = getattr(cls, "model_computed_fields", None)
        return [*cls.model_fields, *(computed if isinstance(computed, dict) else ())]  # type: ignore[attr-defined]
    if isinstance(getattr(cls, "__fields__", None), dict):
        return list(cls.__fields__)  # type: ignore[attr-defined]
    return None


def is_model_keyword(cls: Any, keyword: str) -> bool:
    """Whether pydantic's own constructor takes it. A model that is built late does not say so."""
    if (
        not issubclass(type(cls), type)
        or getattr(cls.__init__, "__module__", "") != "pydantic.main"
    ):
        return False
    fields = getattr(cls, "model_fields", None)
    if not fields or cls.model_config.get("alias_generator"):
        return False
    return any((field.validation_alias or name) == keyword for name, field in fields.items())


def slots_of(cls: type) -> list[str]:
    names: list[str] = []
    for base in cls.__mro__:
        slots = vars(base).get("__slots__", ())
        names += [slots] if isinstance(slots, str) else slots
    return [name for name in names if name not in ("__dict__", "__weakref__")]


def annotated(cls: type) -> list[str]:
    try:
        return list(getattr(cls, "__annotations__", ()))
    except Exception:
        if sys.version_info < (3, 14):
            raise
        # Python 3.14 evaluates annotations on demand, and they may name what is not imported.
        library = importlib.import_module("annotationlib")
        return list(library.get_annotations(cls, format=library.Format.STRING))
