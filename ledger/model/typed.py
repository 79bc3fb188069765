"""An observed value that plain JSON would not do justice to."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

import msgspec

Kind: TypeAlias = Literal[
    "plain", "number", "complex", "bytes", "time", "path", "object", "opaque", "unread",
    "list", "set", "series", "mapping", "record", "table",
]  # fmt: skip


class Typed(msgspec.Struct, frozen=True, eq=False):
    """`ledger.model.wire` says what each kind and each part means."""

    kind: Kind
    # Its nearest JSON form, whose items may be Typed in turn.
    value: Any
    classes: Sequence[str] = ()
    # What that form loses: a Decimal, a Fraction, a complex or the bytes.
    exact: Any = None
    # Of a mapping or a series: each key, as it was, with its item.
    pairs: Sequence[tuple[Any, Any]] = ()
    also: Sequence[Any] = ()
    attributes: Mapping[str, Any] = msgspec.field(default_factory=dict)


def bare(value: Any) -> Any:
    """The outermost level as JSON."""
    while isinstance(value, Typed):
        value = value.value
    return value


def core(value: Any) -> Any:
    """What an enum member, or an instance of a subclass, stands for."""
    while isinstance(value, Typed) and value.kind == "plain":
        value = value.value
    return value


def kind_of(value: Any) -> Kind:
    value = core(value)
    return value.kind if isinstance(value, Typed) else "plain"


def items_of(value: Any) -> list[Any] | None:
    """The items of whatever is a list to a reader."""
    value = core(value)
    if kind_of(value) == "record" and "builtins.tuple" in value.classes:
        return list(value.value.values())
    items = bare(value)
    return items if isinstance(items, list) else None


def pairs_of(value: Any) -> Sequence[tuple[Any, Any]] | None:
    """The keys and items of whatever is a mapping to a reader."""
    value = core(value)
    if kind_of(value) in ("mapping", "record", "table", "series"):
        return list(value.pairs)
    return list(value.items()) if isinstance(value, dict) else None


def by_key(pairs: Sequence[tuple[Any, Any]]) -> dict[str, Any]:
    """With keys as text. Text keeps its name, and another key that reads the same is numbered."""
    texts = {key for key, _ in pairs if isinstance(key, str)}
    named: dict[str, Any] = {}
    for place, (key, item) in enumerate(pairs, 1):
        name = key_text(key)
        if name in named or (name in texts and not isinstance(key, str)):
            name = f"{name} (key {place})"
        named[name] = item
    return named


def key_text(key: Any) -> str:
    shown = plain(key)
    if shown is None or isinstance(shown, bool):
        return {None: "null", True: "true", False: "false"}[shown]
    return str(tuple(shown) if isinstance(shown, list) else shown)


def plain(value: Any) -> Any:
    """All levels as JSON, to be shown."""
    if kind_of(value) == "series":
        pairs = core(value).pairs
        if any(plain(label) != place for place, (label, _) in enumerate(pairs)):
            return plain(by_key(pairs))
    value = bare(value)
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return value
