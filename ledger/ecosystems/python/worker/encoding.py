"""Writes whatever a vendor returned in the format that `ledger.model.wire` describes and reads."""

from __future__ import annotations

import collections.abc as abc
import enum
import io
import math
import numbers
import os
import re
import types
from collections.abc import Iterable, Iterator
from typing import Any, Callable, Sequence

from .fields import declared_fields, slots_of

MOST_ITEMS = 1_000_000
DEEPEST = 100
# Python refuses to write or read much longer integers as text.
_LARGEST_PLAIN_INTEGER = 10**1000
# What holds others is printed only near the top, or each level would print all below it again.
_DEEPEST_PRINTED = 3
_ABSTRACT: list[Any] = [getattr(abc, name) for name in abc.__all__ if name != "ByteString"]
_ABSTRACT += [os.PathLike, *(getattr(numbers, name) for name in numbers.__all__)]
_NAMED = (type, types.ModuleType, types.FunctionType, types.BuiltinFunctionType)


class ReadingRaised(BaseException):
    """An iterator does its work as it is read, so what it raises then is raised by the call.

    No Exception, so that it is never taken for a value that could not be converted.
    """

    def __init__(self, error: BaseException) -> None:
        self.error = error


class TooLarge(Exception):
    """Judging a part of a value could give a wrong verdict, so none of it is judged."""


def encode(value: Any, attributes: Sequence[str] = ()) -> dict[str, Any]:
    """A property may do anything, so only those in `attributes` are read.

    Iterators are read to their end, and what they raise is passed on.
    """
    encoder = _Encoder()
    encoded = encoder.encode(value, tuple(attributes))
    return {"value": encoded, "classes": [_ancestry(cls) for cls in encoder.classes]}


def _ancestry(cls: type) -> list[str]:
    bases = [*cls.__mro__, *(base for base in _ABSTRACT if _is_registered(cls, base))]
    return list(dict.fromkeys(f"{base.__module__}.{base.__name__}" for base in bases))


def _is_registered(cls: type, base: type) -> bool:
    try:
        return issubclass(cls, base)
    except TypeError:  # Its metaclass makes it unhashable.
        return False


def _printed(value: Any, *printers: Callable[[Any], str]) -> list[str]:
    forms = []
    for printer in printers:
        try:
            forms.append(re.sub(r" at 0x[0-9a-f]+", "", printer(value)))
        except Exception:
            continue
    return list(dict.fromkeys(forms))


def _is_a(value: Any, package: str, *names: str) -> bool:
    """By name, since importing the class could fail, or change what is being observed."""
    return any(
        base.__name__ in names and str(base.__module__).split(".")[0].lstrip("_") == package
        for base in type(value).__mro__
    )


def _scalar(value: Any) -> dict[str, Any] | None:
    if isinstance(value, str):
        return {"$": "plain", "value": str.__str__(value)}
    if isinstance(value, (bytes, bytearray, memoryview)):
        return {"$": "bytes", "value": bytes(value).hex()}
    if isinstance(value, _NAMED):
        qualified = _printed(value, lambda named: f"{named.__module__}.{named.__qualname__}", repr)
        return {"$": "plain", "value": value.__name__, "also": qualified}
    if isinstance(value, os.PathLike):
        return {"$": "path", "value": os.fsdecode(value), "also": _printed(value, repr)}
    if _is_a(value, "pandas", "NAType", "NaTType"):
        return {"$": "object", "value": str(value), "also": [None]}
    if _is_a(value, "numpy", "datetime64"):
        return {"$": "time", "value": str(value), "also": _printed(value, repr)}
    if _is_a(value, "numpy", "timedelta64"):
        return {"$": "object", "value": str(value), "also": _printed(value, repr)}
    if _is_a(value, "numpy", "bool", "bool_"):
        return {"$": "plain", "value": bool(value)}
    if callable(getattr(type(value), "isoformat", None)):
        return {"$": "time", "value": value.isoformat(), "also": _printed(value, str, repr)}
    return _number(value)


def _number(value: Any) -> dict[str, Any] | None:
    if isinstance(value, numbers.Integral):
        if abs(int(value)) < _LARGEST_PLAIN_INTEGER:
            return {"$": "plain", "value": int(value)}
        from decimal import Decimal

        return {"$": "number", "value": str(Decimal(int(value)))}
    if isinstance(value, numbers.Rational):
        ratio = f"{value.numerator}/{value.denominator}"
        return {"$": "number", "value": ratio, "also": _printed(value, str, repr)}
    if _is_a(value, "decimal", "Decimal"):
        return {"$": "number", "value": str(value), "also": _printed(value, repr, "{:f}".format)}
    if isinstance(value, numbers.Real):
        wide = float(value)
        if not math.isfinite(wide):
            return {"$": "float", "value": repr(wide)}
        if _is_a(value, "numpy", "float16", "float32"):
            return {"$": "plain", "value": float(str(value)), "also": [wide]}
        return {"$": "plain", "value": wide}
    if isinstance(value, numbers.Complex):
        return {"$": "complex", "value": str(complex(value)), "also": _printed(value, str)}
    return None


class _Encoder:
    def __init__(self) -> None:
        self.classes: list[type] = []
        self._numbers: dict[int, int] = {}
        self._parents: list[int] = []
        self._items = 0

    def encode(self, value: Any, wanted: tuple[str, ...]) -> Any:
        self._items += 1
        if self._items > MOST_ITEMS + 1 or len(self._parents) > DEEPEST:
            raise TooLarge(f"the value has more than {MOST_ITEMS:,} items or {DEEPEST} levels")
        cls = type(value)
        if value is None or cls is bool or cls is str:
            return value
        if cls is int and abs(value) < _LARGEST_PLAIN_INTEGER:
            return value
        if cls is float:
            return value if math.isfinite(value) else {"$": "float", "value": repr(value)}
        if id(value) in self._parents:
            return {"$": "opaque", "value": "<circular reference>", "class": self._number_of(cls)}
        self._parents.append(id(value))
        try:
            if cls is list:
                return self._each(value, wanted)
            if cls is dict and all(type(key) is str and key != "$" for key in value):
                return dict(zip(value, self._each(value.values(), wanted)))
            tagged = self._tagged(value, wanted)
        finally:
            self._parents.pop()
        tagged["class"] = self._number_of(cls)
        attributes = self._attributes(value, wanted, tagged)
        return {**tagged, "attributes": attributes} if attributes else tagged

    def _number_of(self, cls: type) -> int:
        if id(cls) not in self._numbers:
            self._numbers[id(cls)] = len(self.classes)
            self.classes.append(cls)
        return self._numbers[id(cls)]

    def _each(self, items: Any, wanted: tuple[str, ...]) -> list[Any]:
        return [self.encode(item, wanted) for item in _read(items)]

    def _pairs(self, pairs: Any, wanted: tuple[str, ...]) -> list[Any]:
        return [[self.encode(key, ()), self.encode(item, wanted)] for key, item in pairs]

    def _tagged(self, value: Any, wanted: tuple[str, ...]) -> dict[str, Any]:
        if isinstance(value, enum.Enum):
            names = _printed(
                value, lambda m: m.name, lambda m: f"{type(m).__name__}.{m.name}", str, repr
            )
            return {"$": "plain", "value": self.encode(value.value, ()), "also": names}
        tagged = _scalar(value) or self._array(value, wanted)
        if tagged:
            return tagged
        tagged = self._holder(value, wanted)
        if tagged["$"] in ("record", "object") and len(self._parents) <= _DEEPEST_PRINTED:
            tagged["also"] = _printed(value, str, repr)
        return tagged

    def _array(self, value: Any, wanted: tuple[str, ...]) -> dict[str, Any] | None:
        if _is_a(value, "pandas", "DataFrame"):
            return {"$": "table", "value": self._pairs(value.items(), wanted)}
        if _is_a(value, "pandas", "Series"):
            items = self._array_items(value.array, value.dtype, wanted)
            return {**items, "$": "series", "labels": self._each(value.index, ())}
        if not _is_a(value, "numpy", "ndarray"):
            return None
        if value.ndim == 0:
            return {"$": "plain", "value": self.encode(value.tolist(), wanted)}
        return {"$": "list", **self._array_items(value, value.dtype, wanted)}

    def _array_items(self, array: Any, dtype: Any, wanted: tuple[str, ...]) -> dict[str, Any]:
        # `tolist` widens short floats and makes integers of times. Else it only drops the class.
        is_common = _is_a(dtype, "numpy", "dtype") and (dtype.kind in "biu" or dtype.char == "d")
        if is_common and array.ndim == 1:
            return {
                "value": self._each(array.tolist(), ()),
                "item_class": self._number_of(dtype.type),
            }
        if _is_a(array, "numpy", "matrix", "MaskedArray"):
            return {"value": self._each(array.tolist(), wanted)}
        return {"value": self._each(array, wanted)}

    def _holder(self, value: Any, wanted: tuple[str, ...]) -> dict[str, Any]:
        cls: Any = type(value)
        fields = declared_fields(cls)
        if fields is not None:
            extra = getattr(value, "__pydantic_extra__", None) or ()
            return self._record(value, [*fields, *extra], wanted)
        if callable(getattr(cls, "tolist", None)):
            return {"$": "plain", "value": self.encode(value.tolist(), wanted)}
        if callable(getattr(cls, "keys", None)) and hasattr(cls, "__getitem__"):
            return {"$": "mapping", "value": self._pairs(dict(value).items(), wanted)}
        # The keys of a mapping are a Set too, but have an order.
        if isinstance(value, abc.Set) and not isinstance(value, (abc.MappingView, abc.Sequence)):
            return {"$": "set", "value": self._each(value, wanted)}
        prints_itself = cls.__str__ is not object.__str__
        if prints_itself and not isinstance(value, (list, tuple, abc.Set, abc.Iterator)):
            return {"$": "object", "value": str(value)}
        if isinstance(value, abc.Iterable):
            return {"$": "list", "value": self._each(value, wanted)}
        names = [*getattr(value, "__dict__", ()), *slots_of(cls)]
        record = self._record(value, [name for name in names if not name.startswith("_")], wanted)
        if record["value"]:
            return record
        text = re.sub(r" at 0x[0-9a-f]+", "", repr(value))
        return {"$": "opaque" if cls.__repr__ is object.__repr__ else "object", "value": text}

    def _record(self, value: Any, names: list[str], wanted: tuple[str, ...]) -> dict[str, Any]:
        fields = {name: getattr(value, name) for name in names if hasattr(value, name)}
        return {"$": "record", "value": self._pairs(fields.items(), wanted)}

    def _attributes(self, value: Any, wanted: tuple[str, ...], tagged: dict[str, Any]) -> Any:
        sent = [key for key, _ in tagged["value"]] if tagged["$"] in ("record", "mapping") else []
        found = {}
        for name in dict.fromkeys(name for name in wanted if name not in sent):
            # A name is followed as often as it was asked for: `parent` has a parent without end.
            rest = list(wanted)
            rest.remove(name)
            try:
                if tagged["$"] == "mapping" and not hasattr(type(value), name):
                    continue  # Some mappings make up an entry for any attribute that is asked for.
                attribute = getattr(value, name)
                if getattr(attribute, "__self__", None) is not value:
                    found[name] = self.encode(attribute, tuple(rest))
            except AttributeError:
                continue
            except TooLarge:
                raise
            except Exception as error:
                found[name] = {"$": "unread", "value": f"<raised {type(error).__name__}>"}
        return found


def _read(items: Iterable[Any]) -> Iterable[Any]:
    # A file that is closed, or open for writing, is a sound result that merely cannot be read.
    if isinstance(items, Iterator) and not isinstance(items, io.IOBase):
        return drawn_from(items)
    return items


def drawn_from(iterator: Iterator[Any]) -> Iterator[Any]:
    while True:
        try:
            item = next(iterator)
        except StopIteration:
            return
        except BaseException as error:
            raise ReadingRaised(error) from None
        yield item
