"""Whether a value is an instance of a class that a claim names."""

import builtins
import collections.abc
import numbers
from collections.abc import Sequence
from typing import Any

from ledger.judge.values.answers import Answer, Doubt
from ledger.model.typed import Typed

# Words for a type that are not the name of its class.
_LOOSE_NAMES = {"string": "str", "text": "str", "integer": "int", "boolean": "bool"}
_LOOSE_NAMES |= {"array": "ndarray", "null": "nonetype"}


def classes_of(value: Any) -> Sequence[str]:
    """Its own class first."""
    if isinstance(value, Typed):
        return value.classes
    abstract = [getattr(collections.abc, n) for n in collections.abc.__all__ if n != "ByteString"]
    abstract += [getattr(numbers, name) for name in numbers.__all__]
    bases = [*type(value).__mro__, *(base for base in abstract if isinstance(value, base))]
    return [f"{base.__module__}.{base.__name__}" for base in bases]


def is_instance(value: Any, name: str) -> Answer:
    package, _, short = name.rpartition(".")
    package = package.split(".")[0]
    if short == "None":
        short = "NoneType"
    if not package and isinstance(getattr(builtins, short, None), type):
        package = "builtins"
    classes = classes_of(value)
    if not classes:
        return Doubt("its class is not known")
    answer: Answer = False
    for cls in classes:
        owner, own_name = cls.split(".")[0].lstrip("_"), cls.rpartition(".")[2]
        # Classes are often defined in one module and known by the name of another.
        if own_name == short and package in ("", owner, "types", "typing"):
            return True
        if own_name.lower() != _LOOSE_NAMES.get(short.lower(), short.lower()):
            continue
        if own_name != short or "builtins" not in (package, owner):
            answer = Doubt(f"{name} may be another name for {cls.removeprefix('builtins.')}")
    return answer
