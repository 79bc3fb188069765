"""Shapes that a YAML value may have. One declaration both validates and gives the JSON Schema.

A shape reads a positioned node into plain JSON and notes each mistake without stopping, so that
a user sees all of them at once. What it returns after a mistake is never used.
"""

import json
import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol, TypeAlias, TypedDict

import msgspec

from ledger.model.errors import Mistake
from ledger.model.values import NUMBER, PAIRS, Json, Record, clip, did_you_mean, parse_number

_NULL = ("", "~", "null", "Null", "NULL")
_BOOLEANS = {"true": True, "True": True, "TRUE": True}
_BOOLEANS |= {"false": False, "False": False, "FALSE": False}
_NUMBER = re.compile(
    r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?|0o[0-7]+|0x[0-9a-fA-F]+"
    r"|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)"
)
_LONGEST_NUMBER = 1000

# The part of JSON Schema that the shapes need.
Schema = TypedDict(
    "Schema",
    {
        "$schema": str,
        "$defs": dict[str, "Schema"],
        "$ref": str,
        "title": str,
        "description": str,
        "type": str | list[str],
        "enum": list[str | bool],
        "pattern": str,
        "anyOf": list["Schema"],
        "oneOf": list["Schema"],
        "items": "Schema",
        "properties": dict[str, "Schema"],
        "required": list[str],
        "additionalProperties": "Schema | bool",
    },
    total=False,
)


class Node(msgspec.Struct):
    """A YAML value: text, a list, or a mapping from key text to its key and value nodes."""

    value: "str | list[Node] | dict[str, tuple[Node, Node]]"
    line: int
    column: int
    plain: bool = False

    @property
    def is_null(self) -> bool:
        return self.plain and self.value in _NULL

    @property
    def items(self) -> "list[Node]":
        """A single value stands for a list of one."""
        if isinstance(self.value, list):
            return self.value
        return [] if self.is_null else [self]


class Notes(msgspec.Struct):
    """The mistakes found in one file."""

    file: str
    mistakes: list[Mistake] = msgspec.field(default_factory=list)

    def add(self, node: Node, message: str) -> None:
        self.mistakes.append(Mistake(self.file, node.line, node.column, message))


class Shape(Protocol):
    def read(self, node: Node, name: str, notes: Notes) -> Json: ...

    def schema(self) -> Schema: ...


Fields: TypeAlias = Mapping[str, Shape]


def _wrong(node: Node, name: str, wanted: str, notes: Notes) -> None:
    if isinstance(node.value, list):
        found = "a list"
    elif isinstance(node.value, dict):
        found = "a mapping"
    elif node.is_null or not node.value.strip():
        found = "empty"
    else:
        found = f'"{clip(node.value, 60)}"'
    notes.add(node, f"`{name}` is {found}. Write {wanted}.")


class Text(msgspec.Struct, frozen=True):
    """Any scalar, as it was written. `parse` tidies it, or raises ValueError with a remedy."""

    wanted: str = "text"
    pattern: str | None = None
    parse: Callable[[str], str] | None = None
    may_be_empty: bool = False

    def read(self, node: Node, name: str, notes: Notes) -> Json:
        if not isinstance(node.value, str):
            return _wrong(node, name, f"{self.wanted}, in quotes if it has [, {{ or a colon", notes)
        if self.may_be_empty:
            return node.value
        text = node.value.strip()
        if not text or node.is_null or (self.pattern and not re.fullmatch(self.pattern, text)):
            return _wrong(node, name, self.wanted, notes)
        try:
            return self.parse(text) if self.parse else text
        except ValueError as problem:
            return notes.add(node, f'`{name}` is "{clip(text, 60)}": {problem}')

    def schema(self) -> Schema:
        schema: Schema = {"type": ["string", "number", "boolean"], "description": self.wanted}
        if self.pattern and "(?P" not in self.pattern and r"\w" not in self.pattern:
            schema["pattern"] = f"^(?:{self.pattern})$"
        return schema


class Choice(msgspec.Struct, frozen=True):
    """One of some words, in any letter case."""

    words: tuple[str, ...]

    def read(self, node: Node, name: str, notes: Notes) -> Json:
        text = node.value.strip() if isinstance(node.value, str) else ""
        for word in self.words:
            if word.lower() == text.lower():
                return word
        if hint := did_you_mean(text, self.words):
            return notes.add(node, f'`{name}` cannot be "{clip(text, 60)}".{hint}')
        return _wrong(node, name, f"one of {', '.join(self.words)}", notes)

    def schema(self) -> Schema:
        any_case = "|".join(
            "".join(f"[{c.lower()}{c.upper()}]" if c.isalpha() else c for c in word)
            for word in self.words
        )
        return {
            "anyOf": [{"enum": [*self.words]}, {"type": "string", "pattern": f"^({any_case})$"}]
        }


class Flag:
    def read(self, node: Node, name: str, notes: Notes) -> Json:
        word = node.value.lower() if isinstance(node.value, str) else ""
        if word not in ("true", "yes", "on", "false", "no", "off"):
            return _wrong(node, name, "true or false", notes)
        return word in ("true", "yes", "on")

    def schema(self) -> Schema:
        return {"enum": [True, False, "yes", "no", "on", "off"]}


class Number(msgspec.Struct, frozen=True):
    wanted: str = "a number"
    allows: Callable[[float], bool] = lambda _: True

    def read(self, node: Node, name: str, notes: Notes) -> Json:
        text = node.value
        if isinstance(text, str) and len(text) <= _LONGEST_NUMBER and _NUMBER.fullmatch(text):
            number = parse_number(text)
            if abs(number) < math.inf and self.allows(number):
                return number
        return _wrong(node, name, self.wanted, notes)

    def schema(self) -> Schema:
        return {"type": "number", "description": self.wanted}


class Literal:
    """Any value, typed as in YAML 1.2."""

    def read(self, node: Node, name: str, notes: Notes) -> Json:
        value = node.value
        if isinstance(value, list):
            return [self.read(item, name, notes) for item in value]
        if isinstance(value, dict):
            pairs = [[self.read(part, name, notes) for part in pair] for pair in value.values()]
            if all(isinstance(key, str) and key not in (NUMBER, PAIRS) for key, _ in pairs):
                return dict(pairs)
            return {PAIRS: pairs}
        if not node.plain:
            return value
        if len(value) <= _LONGEST_NUMBER and _NUMBER.fullmatch(value):
            number = parse_number(value)
            return number if json.dumps(number) == value else {NUMBER: value}
        return None if node.is_null else _BOOLEANS.get(value, value)

    def schema(self) -> Schema:
        return {}


class ListOf(msgspec.Struct, frozen=True):
    """A list, or a single value."""

    item: Shape
    may_be_empty: bool = True

    def read(self, node: Node, name: str, notes: Notes) -> Json:
        if not node.items and not self.may_be_empty:
            notes.add(node, f"`{name}` is empty. Give it a value, or remove it.")
        return [self.item.read(item, name, notes) for item in node.items]

    def schema(self) -> Schema:
        item = self.item.schema()
        return {"anyOf": [item, {"type": ["array", "null"], "items": item}]}


class MapOf(msgspec.Struct, frozen=True):
    """A mapping whose keys the user chooses. They are sorted unless their order means something."""

    value: Shape
    key: Text = Text()
    ordered: bool = False

    def read(self, node: Node, name: str, notes: Notes) -> Json:
        if not isinstance(node.value, dict):
            return _wrong(node, name, "a mapping, as in {name: value}", notes)
        names = node.value if self.ordered else sorted(node.value)
        return {
            self.key.read(key, name, notes): self.value.read(value, str(key.value), notes)
            for key, value in map(node.value.__getitem__, names)
        }

    def schema(self) -> Schema:
        return {"type": "object", "additionalProperties": self.value.schema()}


class Either(msgspec.Struct, frozen=True):
    """One shape for a mapping, and another for anything else."""

    other: Shape
    mapping: Shape

    def read(self, node: Node, name: str, notes: Notes) -> Json:
        if isinstance(node.value, dict):
            return self.mapping.read(node, name, notes)
        return self.other.read(node, name, notes)

    def schema(self) -> Schema:
        return {"anyOf": [self.other.schema(), self.mapping.schema()]}


class Struct(msgspec.Struct, frozen=True):
    """A mapping with known keys. They come out in declared order, whatever the file's order."""

    fields: Fields
    required: tuple[str, ...] = ()
    # Rules that span keys; each yields messages.
    rules: Callable[[Record], Iterable[str]] | None = None

    def read(self, node: Node, name: str, notes: Notes) -> Json:
        if not isinstance(node.value, dict):
            example = ", ".join(self.required or list(self.fields)[:3])
            return _wrong(node, name, f"a mapping with keys such as {example}", notes)
        before = len(notes.mistakes)
        hints = [
            self._unknown(node.value[k][0], name, notes) for k in node.value.keys() - self.fields
        ]
        for key in self.required:
            if key not in node.value and not any(f'"{key}"' in hint for hint in hints):
                notes.add(node, f"`{name}` has no `{key}`. Add one.")
        read: dict[str, Any] = {
            key: shape.read(node.value[key][1], key, notes)
            for key, shape in self.fields.items()
            if key in node.value
        }
        if self.rules and len(notes.mistakes) == before:
            for message in self.rules(read):
                notes.add(node, message)
        return read

    def _unknown(self, key: Node, name: str, notes: Notes) -> str:
        hint = did_you_mean(str(key.value), self.fields)
        remedy = hint or f" It takes {', '.join(self.fields)}."
        notes.add(key, f'unknown key "{clip(str(key.value), 60)}" in `{name}`.{remedy}')
        return hint

    def schema(self) -> Schema:
        return {
            "type": "object",
            "properties": {key: shape.schema() for key, shape in self.fields.items()},
            "required": list(self.required),
            "additionalProperties": False,
        }
