"""Adds to a list at the top of a YAML file, or to an item, and leaves every other byte as it is."""

import codecs
import json
import re
import sys
from collections.abc import Sequence

import msgspec
import yaml

from ledger.claims.yaml_nodes import LOADER, yaml_source
from ledger.model.shapes import Literal, Node, Notes
from ledger.model.values import NUMBER, PAIRS, Json, Record
from ledger.system.text import encoding_of

_TAG = "tag:yaml.org,2002:"
# A list or mapping of scalars stays on one line, up to about this many characters.
_LONGEST_INLINE = 72
_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_BIG_ENDIAN = (codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


def block_lines(keys: Record) -> list[str]:
    """A mapping with one key on each line."""
    return _lines(yaml.MappingNode(f"{_TAG}map", _pairs(keys), flow_style=False)) if keys else []


def flow_lines(keys: Record) -> list[str]:
    """The same between braces, for a list that is between brackets."""
    pairs = [
        _lines(yaml.MappingNode(f"{_TAG}map", [pair], flow_style=True))[0][1:-1]
        for pair in _pairs(keys)
    ]
    return ("{" + ",\n ".join(pairs) + "}").split("\n")


def _lines(node: yaml.Node) -> list[str]:
    # Unfolded, so that grep finds a sentence, and so that the lines can be indented at will.
    text: str = yaml.serialize(node, Dumper=_Dumper, allow_unicode=True, width=sys.maxsize)
    return text.removesuffix("\n").split("\n")


def _pairs(keys: Record) -> list[tuple[yaml.Node, yaml.Node]]:
    return [(_node(key), _node(value)) for key, value in keys.items()]


def _node(value: Json) -> yaml.Node:
    if isinstance(value, str):
        return yaml.ScalarNode(f"{_TAG}str", value, style=_style(value))
    if isinstance(value, list | tuple):
        items = list(map(_node, value))
        return yaml.SequenceNode(f"{_TAG}seq", items, flow_style=_fits_inline(items))
    if not isinstance(value, dict):
        return _bare(json.dumps(value))
    if NUMBER in value:
        return _bare(value[NUMBER])
    pairs = [(_node(key), _node(item)) for key, item in value.get(PAIRS, value.items())]
    parts = [part for pair in pairs for part in pair]
    return yaml.MappingNode(f"{_TAG}map", pairs, flow_style=_fits_inline(parts))


def _bare(text: str) -> yaml.Node:
    """With the tag that PyYAML would guess, it writes neither the tag nor quotes."""
    tag = _Dumper(sys.stdout).resolve(yaml.ScalarNode, text, (True, False))  # type: ignore[no-untyped-call]
    return yaml.ScalarNode(tag, text)


def _style(text: str) -> str | None:
    """None leaves the choice to PyYAML."""
    lines = text.split("\n")
    # Reading tidies odd spaces away, and so do editors.
    if not all(line.isprintable() for line in lines):
        return '"'
    if len(lines) > 1:
        is_tidy = text.removesuffix("\n") == text.strip() != ""
        return "|" if is_tidy else '"'
    # PyYAML knows YAML 1.1, where 1e3 is no number.
    if Literal().read(Node(text, 0, 0, plain=True), "", Notes("")) != text:
        return "'"
    # Inside single quotes, each apostrophe would be doubled.
    needs_quotes = ": " in text or " #" in text or not text[0].isalnum() or text.endswith(":")
    return '"' if needs_quotes and "'" in text and not {'"', "\\"} & set(text) else None


def _fits_inline(nodes: list[yaml.Node]) -> bool:
    if not all(isinstance(node, yaml.ScalarNode) and node.style != "|" for node in nodes):
        return False
    return sum(len(node.value) + 2 for node in nodes) <= _LONGEST_INLINE


class CannotAppend(Exception):
    """Says why, and reads on from "since"."""


class _Span(msgspec.Struct):
    """A value, with where it is written. An alias is not followed."""

    first: yaml.Event
    last: yaml.Event
    children: list["_Span"] = []

    @property
    def is_flow(self) -> bool:
        return isinstance(self.first, yaml.CollectionStartEvent) and bool(self.first.flow_style)

    @property
    def scalar(self) -> str | None:
        return self.first.value if isinstance(self.first, yaml.ScalarEvent) else None

    def under(self, key: str) -> "_Span | None":
        """The value that this mapping has for the key."""
        pairs = zip(self.children[::2], self.children[1::2], strict=True)
        return next((value for name, value in pairs if name.scalar == key), None)


def with_items(data: bytes, key: str, items: Sequence[Record], defaults: Record) -> bytes:
    """The file, which is valid, with more items under `key` in its last document.

    `defaults` go first, for a file that has no keys yet.
    """
    encoding = _encoding(data)
    file = _File(data.decode(encoding))
    roots = _mappings(data)
    if not roots:
        head = [*block_lines(defaults), ""] if defaults else []
        return file.with_lines(file.end, [*head, f"{key}:", *_block(items, 2)]).encode(encoding)
    return file.with_items(roots[-1], key, items).encode(encoding)


def with_heading_item(data: bytes, key: str, item: Record) -> bytes:
    """As `with_items`, but a new key goes above `claims`, which people add to at the file's end."""
    root = _mappings(data)[-1]
    claims = next((name for name in root.children[::2] if name.scalar == "claims"), None)
    if root.under(key) or not claims:
        return with_items(data, key, [item], {})
    encoding = _encoding(data)
    return _File(data.decode(encoding)).above(claims, root, {key: [item]}).encode(encoding)


def with_value(data: bytes, listed: str, number: int, key: str, value: Json) -> bytes:
    """The file with this value in one item under `listed`, counted from 0 over all documents.

    If the item has a list there, the value is that list with one more element.
    """
    lists = filter(None, (root.under(listed) for root in _mappings(data)))
    items = [item for each in lists for item in each.children]
    if number >= len(items) or not isinstance(items[number].first, yaml.MappingStartEvent):
        raise CannotAppend(f"`{listed}` is not written as a plain list")
    encoding = _encoding(data)
    return _File(data.decode(encoding)).with_value(items[number], key, value).encode(encoding)


def with_document(data: bytes, items: Sequence[Record], defaults: Record) -> bytes:
    """The file with one more document, of these claims and their defaults."""
    encoding = _encoding(data)
    file = _File(data.decode(encoding))
    lines = ["", "---", *block_lines(defaults), "", "claims:", *_block(items, 2)]
    return file.with_lines(file.end, lines).encode(encoding)


def _encoding(data: bytes) -> str:
    encoding = encoding_of(data, unicode_only=True) if data else "utf_8"
    if encoding in ("utf_16", "utf_32"):
        # These keep the byte order mark as a character, so it is written back as it was.
        encoding += "_be" if data.startswith(_BIG_ENDIAN) else "_le"
    return encoding


def _mappings(data: bytes) -> list[_Span]:
    """One for each document that is not empty."""
    documents: list[_Span] = []
    unfinished: list[_Span] = []
    for event in yaml.parse(yaml_source(data, ""), LOADER):
        if isinstance(event, yaml.CollectionEndEvent):
            unfinished.pop().last = event
        elif isinstance(event, yaml.NodeEvent):
            span = _Span(event, event)
            (unfinished[-1].children if unfinished else documents).append(span)
            if isinstance(event, yaml.CollectionStartEvent):
                unfinished.append(span)
    return [document for document in documents if document.scalar is None]


def _block(items: Sequence[Record], dash: int, gap: int = 1, spaced: bool = True) -> list[str]:
    lines: list[str] = []
    for item in items:
        first, *rest = block_lines(item)
        if lines and spaced:
            lines.append("")
        lines += [f"{' ' * dash}-{' ' * gap}{first}", *_indented(rest, dash + 1 + gap)]
    return lines


def _indented(lines: Sequence[str], width: int) -> list[str]:
    return [" " * width + line if line else "" for line in lines]


class _File:
    """The text as it was saved. Its methods return the new text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.end = len(text.rstrip("\x1a"))
        breaks = (found.end() for found in _LINE_BREAK.finditer(text))
        self._line_starts = [1 if text.startswith("\ufeff") else 0, *breaks]
        self._newline = found[0] if (found := re.search("\r\n?|\n", text)) else "\n"

    def with_items(self, root: _Span, key: str, items: Sequence[Record]) -> str:
        margin = self._column(root.children[0].first) if root.children else 0
        found = root.under(key)
        if found and found.is_flow and isinstance(found.first, yaml.SequenceStartEvent):
            return self._inside_brackets(found, items, margin)
        if root.is_flow:
            raise CannotAppend(f"it is written between braces, with no list under `{key}`")
        if not found:
            lines = ["", *_indented([f"{key}:", *_block(items, 2)], margin)]
            return self.with_lines(self._place_after(root, margin), lines)
        if isinstance(found.first, yaml.SequenceStartEvent):
            return self._after_last_item(found, items, margin)
        if found.scalar is None:
            raise CannotAppend(f"`{key}` is not written as a list")
        return self._in_place_of_null(found, _block(items, margin + 2))

    def with_value(self, item: _Span, key: str, value: Json) -> str:
        found = item.under(key)
        pair = flow_lines({key: value})[0][1:-1]
        if not found:
            name = item.under("id") or item.under("issue") or item.children[1]
            return self._after(name, item, " " * self._column(item.children[0].first), pair)
        if found.children:
            dash = self._line(self._first_dash_line(found)).partition("-")[0] + "- "
            return self._after(found.children[-1], found, dash, json.dumps(value[-1]))
        before = self._text[: self._start(found.first)].rstrip(" ")
        return before + pair.removeprefix(f"{key}:") + self._text[self._stop(found.last) :]

    def above(self, name: _Span, root: _Span, keys: Record) -> str:
        start, margin = self._start(name.first), self._column(name.first)
        if root.is_flow:
            return f"{self._text[:start]}{flow_lines(keys)[0][1:-1]}, {self._text[start:]}"
        return self.with_lines(start - margin, _indented([*block_lines(keys), ""], margin))

    def _after(self, sibling: _Span, parent: _Span, indent: str, text: str) -> str:
        """Between brackets it follows a comma, and otherwise it gets a line of its own."""
        stop = self._stop(sibling.last)
        if parent.is_flow:
            return f"{self._text[:stop]}, {text}{self._text[stop:]}"
        line_end = _LINE_BREAK.search(self._text, stop)
        return self.with_lines(line_end.end() if line_end else self.end, [indent + text])

    def with_lines(self, place: int, lines: Sequence[str]) -> str:
        before = self._text[:place]
        if place not in self._line_starts:
            before += self._newline
        return before + "".join(line + self._newline for line in lines) + self._text[place:]

    def _after_last_item(self, listed: _Span, items: Sequence[Record], margin: int) -> str:
        written = self._text[self._start(listed.first) : self._start(listed.children[-1].last)]
        line = self._line(self._first_dash_line(listed))
        dash = len(line) - len(line.lstrip())
        gap = len(found[1]) if (found := re.match(r"\s*-( +)\w", line)) else 1
        is_spaced = len(listed.children) == 1 or bool(re.search(r"\n\s*\n *[-#]", written))
        place = self._place_after(listed, margin)
        lines = _block(items, dash, gap, is_spaced)
        if is_spaced and not self._text[:place].endswith(self._newline * 2):
            lines.insert(0, "")
        return self.with_lines(place, lines)

    def _first_dash_line(self, listed: _Span) -> int:
        """The list may start earlier, with an anchor."""
        assert listed.first.end_mark
        return listed.first.end_mark.line

    def _place_after(self, block: _Span, margin: int) -> int:
        """Above the comments that introduce the next key."""
        if self._start(block.last) >= self.end:
            return self.end
        innermost = block
        while innermost.children and not innermost.is_flow:
            innermost = innermost.children[-1]
        assert block.last.start_mark
        number = block.last.start_mark.line
        while self._line_starts[number - 1] >= self._stop(innermost.last):
            above = self._line(number - 1)
            if above.strip() and not above[margin:].startswith("#") and above[0] != "#":
                break
            number -= 1
        return self._line_starts[number]

    def _inside_brackets(self, listed: _Span, items: Sequence[Record], margin: int) -> str:
        closing = self._start(listed.last)
        before = self._text[:closing]
        if listed.children:
            stop = self._stop(listed.children[-1].last)
            if "," not in re.sub("#[^\r\n]*", "", before[stop:]):
                before = f"{before[:stop]},{before[stop:]}"
        lines = ",\n".join("\n".join(flow_lines(item)) for item in items).split("\n")
        if not before.endswith(self._newline):
            before += self._newline
        added = "".join(line + self._newline for line in _indented(lines, margin + 2))
        return before + added + " " * margin + self._text[closing:]

    def _in_place_of_null(self, null: _Span, lines: Sequence[str]) -> str:
        start, stop = self._start(null.first), self._stop(null.last)
        rest = _File(self._text[:start].rstrip(" ") + self._text[stop:])
        line_end = _LINE_BREAK.search(rest._text, len(self._text[:start].rstrip(" ")))
        return rest.with_lines(line_end.end() if line_end else rest.end, lines)

    def _line(self, number: int) -> str:
        return self._text[self._line_starts[number] : self._place(number + 1, 0)]

    def _column(self, event: yaml.Event) -> int:
        assert event.start_mark
        return event.start_mark.column

    def _start(self, event: yaml.Event) -> int:
        assert event.start_mark
        return self._place(event.start_mark.line, event.start_mark.column)

    def _stop(self, event: yaml.Event) -> int:
        assert event.end_mark
        return self._place(event.end_mark.line, event.end_mark.column)

    def _place(self, line: int, column: int) -> int:
        return self._line_starts[line] + column if line < len(self._line_starts) else self.end
