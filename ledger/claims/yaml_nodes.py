"""YAML as positioned nodes whose scalars are still text.

PyYAML's own loaders read 1.10 as 1.1, let a duplicate key win, and expand aliases without limit,
so only its parser is used.
"""

import re
from collections.abc import Iterator

import msgspec
import yaml

from ledger.model.errors import InvalidFiles, Mistake
from ledger.model.shapes import Node, Notes
from ledger.system.files import MOST_BYTES
from ledger.system.text import NotText, decode, encoding_of

DEEPEST = 50
MOST_VALUES = 1_000_000

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_PROSE_KEYS = ("says", "quote", "note", "contains", "lacks", "near", "under")
_TAGS = {"str": False, **dict.fromkeys(("int", "float", "bool", "null", "seq", "map"), True)}
_REMEDIES = {
    "mapping values are not allowed": "Put quotes around text with a colon, and check the indent.",
    "cannot start any token": "Indent with spaces, not tabs; quote text that starts with a sign.",
    "tab character": "Indent with spaces, not tabs.",
    "nesting depth": f"Values may not nest more than {DEEPEST} deep.",
    "escape": "Use single quotes around text with backslashes.",
    "end of stream": "Close the quote or bracket.",
}


class _Open(msgspec.Struct):
    """A list or mapping whose end has not been read yet."""

    node: Node
    anchor: str | None
    values_before: int
    children: list[Node] = msgspec.field(default_factory=list)
    height: int = 1


def read_documents(data: bytes, notes: Notes) -> list[Node]:
    """The file's documents; none if it cannot be parsed, which is then noted."""
    try:
        return list(_Builder(yaml_source(data, notes.file), notes).documents())
    except InvalidFiles as refusal:
        notes.mistakes += refusal.mistakes
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark if "end of stream" in str(error.problem) else error.problem_mark
        line, column = (mark.line + 1, mark.column + 1) if mark else (1, 1)
        remedies = (remedy for sign, remedy in _REMEDIES.items() if sign in str(error.problem))
        remedy = next(remedies, "Check the indentation, quotes and brackets here and just above.")
        notes.mistakes.append(Mistake(notes.file, line, column, f"{error.problem}. {remedy}"))
    return []


def yaml_source(data: bytes, file: str) -> str:
    """The text that is parsed. It has the lines and columns of the file. Raises InvalidFiles."""

    def refuse(before: str, message: str) -> InvalidFiles:
        column = len(before.rpartition("\n")[2]) + 1
        return InvalidFiles([Mistake(file, before.count("\n") + 1, column, message)])

    if len(data) > MOST_BYTES:
        raise refuse("", f"the file is larger than {MOST_BYTES >> 20} MB. Split it.")
    try:
        text = decode(data, encoding_of(data, unicode_only=True))
    except NotText:
        before = data.decode(errors="replace").partition("\ufffd")[0]
        raise refuse(before, "this is not UTF-8 or UTF-16 text. Save the file as UTF-8.") from None
    text = text.rstrip("\x1a")
    if found := re.search("[\0-\x08\x0b-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]", text):
        raise refuse(text[: found.start()], f"U+{ord(found[0]):04X} is a control code. Remove it.")
    # Copying from a web page turns indentation into no-break spaces.
    if "\xa0" in text:
        text = re.sub(r"(?m)^[ \xa0-]*(?:\w+:\xa0+)?", lambda m: m[0].replace("\xa0", " "), text)
    return re.sub(r"(?m)^[ \t]+$|^\ufeff", "", text) if "\t" in text or "\ufeff" in text else text


class _Builder:
    def __init__(self, text: str, notes: Notes) -> None:
        self._text, self._notes = text, notes
        self._lines = text.split("\n")
        self._open: list[_Open] = []
        self._anchors: dict[str, tuple[Node, int, int]] = {}
        self._values = 0

    def documents(self) -> Iterator[Node]:
        for event in yaml.parse(self._text, LOADER):
            size, height, anchor = 1, 0, None
            if isinstance(event, yaml.ScalarEvent):
                node, anchor = self._scalar(event), event.anchor
                self._values += 1
            elif isinstance(event, yaml.CollectionStartEvent):
                self._begin(event)
                continue
            elif isinstance(event, yaml.CollectionEndEvent):
                ended = self._open.pop()
                node, anchor, height = self._finish(ended), ended.anchor, ended.height
                size = self._values - ended.values_before
            elif isinstance(event, yaml.AliasEvent):
                node, height = self._alias(event)
            else:
                continue
            if self._values > MOST_VALUES:
                limit = f"with its aliases expanded, the file holds over {MOST_VALUES:,} values"
                raise self._refusal(event, f"{limit}. Split it, or use fewer aliases.")
            if anchor:
                self._anchors[anchor] = node, size, height
            if self._open:
                parent = self._open[-1]
                parent.children.append(node)
                parent.height = max(parent.height, height + 1)
            elif not node.is_null:
                yield node

    def _scalar(self, event: yaml.ScalarEvent) -> Node:
        node = _at(event, event.value)
        node.plain = self._may_be_typed(event) if event.tag else not event.style
        siblings = self._open[-1].children if self._open else ()
        if node.plain and siblings and siblings[-1].value in _PROSE_KEYS:
            rest = self._rest_of_line(event)
            if re.match(r" #\d", rest):
                self._notes.add(node, f"YAML reads `{rest[1:30]}` as a comment. Quote the text.")
        return node

    def _rest_of_line(self, event: yaml.Event) -> str:
        mark = event.end_mark
        if not mark or mark.line >= len(self._lines):
            return ""
        return self._lines[mark.line][mark.column :]

    def _may_be_typed(self, event: yaml.ScalarEvent | yaml.CollectionStartEvent) -> bool:
        name = str(event.tag).removeprefix("tag:yaml.org,2002:")
        if name not in _TAGS:
            self._notes.add(_at(event, ""), f"the tag {event.tag} means nothing here. Quote it.")
        return _TAGS.get(name, False)

    def _begin(self, event: yaml.CollectionStartEvent) -> None:
        self._check_depth(event, 1)
        if event.tag:
            self._may_be_typed(event)
        node = _at(event, {} if isinstance(event, yaml.MappingStartEvent) else [])
        self._open.append(_Open(node, event.anchor, self._values))
        self._values += 1

    def _alias(self, event: yaml.AliasEvent) -> tuple[Node, int]:
        if event.anchor not in self._anchors:
            remedy = "Define it above, or quote text that starts with *."
            raise self._refusal(event, f"there is no finished anchor &{event.anchor}. {remedy}")
        node, size, height = self._anchors[event.anchor]
        self._check_depth(event, height)
        self._values += size
        return node, height

    def _finish(self, ended: _Open) -> Node:
        if isinstance(ended.node.value, list):
            ended.node.value = ended.children
            return ended.node
        pairs: dict[str, tuple[Node, Node]] = {}
        merged: dict[str, tuple[Node, Node]] = {}
        for key, value in zip(ended.children[::2], ended.children[1::2], strict=True):
            if not isinstance(key.value, str):
                self._notes.add(key, "a key must be text. Quote text that starts with { or [.")
            elif key.plain and key.value == "<<":
                for part in value.value if isinstance(value.value, list) else [value]:
                    if isinstance(part.value, dict):
                        merged = part.value | merged
                    else:
                        self._notes.add(key, "`<<` merges mappings. Give it an alias of one.")
            elif key.value in pairs:
                first = pairs[key.value][0].line
                self._notes.add(key, f'"{key.value}" is also given on line {first}. Keep one.')
            else:
                pairs[key.value] = key, value
        ended.node.value = merged | pairs
        return ended.node

    def _check_depth(self, event: yaml.Event, height: int) -> None:
        if len(self._open) + height > DEEPEST:
            raise self._refusal(event, f"values nest more than {DEEPEST} deep. Flatten them.")

    def _refusal(self, event: yaml.Event, message: str) -> InvalidFiles:
        node = _at(event, "")
        return InvalidFiles([Mistake(self._notes.file, node.line, node.column, message)])


def _at(event: yaml.Event, value: "str | list[Node] | dict[str, tuple[Node, Node]]") -> Node:
    assert event.start_mark
    return Node(value, event.start_mark.line + 1, event.start_mark.column + 1)
