"""Values as YAML that a person might have typed, and that `yaml_nodes` reads back unchanged."""

import json
import sys

import yaml

from ledger.model.shapes import Literal, Node, Notes
from ledger.model.values import NUMBER, PAIRS, Json, Record

_TAG = "tag:yaml.org,2002:"
# A list or mapping of scalars stays on one line, up to about this many characters.
_LONGEST_INLINE = 72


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
