"""The entries of a docstring's parameter sections, in Google, NumPy or Sphinx style."""

import builtins
import re
from collections.abc import Callable, Iterator

import griffe
from msgspec import Struct

_HEADINGS = r"(?:(?:keyword|other) )?(?:args|arguments|params|parameters)"
_GOOGLE_HEADING = re.compile(rf"^({_HEADINGS}:) *\n+", re.IGNORECASE | re.MULTILINE)
_FIELD = r":(?:param|parameter|arg|argument|key|keyword) "
_NAME = r"[\\*]*(?P<name>[^\W\d]\w*)"
_BUILTIN_TYPES = {name for name, value in vars(builtins).items() if isinstance(value, type)}
# Other built-in types, such as `type` and `filter`, are common as names.
_NEVER_NAMES = {"int", "float", "bool", "str", "dict", "list", "tuple", "None"}


class Entry(Struct, frozen=True):
    name: str
    # As they stand in the docstring, from the one with the name.
    lines: list[str]
    # Whether it describes several parameters at once, as in "x, y : int".
    is_shared: bool = False


class _Style(Struct, frozen=True):
    parse: Callable[..., list[griffe.DocstringSection]]
    # Without this in a docstring, the parser has nothing to find.
    sign: re.Pattern[str]
    # An entry's first line. The parsers also take prose for a name, and keep no positions.
    head: re.Pattern[str]


_STYLES = (
    _Style(
        griffe.parse_google,
        _GOOGLE_HEADING,
        re.compile(rf" +{_NAME} *(?:\((?P<type>.*?)\))? *:(?!//|:)"),
    ),
    _Style(
        griffe.parse_numpy,
        re.compile(rf"^{_HEADINGS}\n-", re.IGNORECASE | re.MULTILINE),
        re.compile(rf"{_NAME}(?P<others>(?:, [\\*]*\w+)*) *:(?!//|:)(?P<type>.*)"),
    ),
    _Style(
        griffe.parse_sphinx,
        re.compile(f"^{_FIELD}", re.MULTILINE),
        re.compile(rf"{_FIELD} *(?P<type>[^\s:]+(?:(?:,| or| of| \|) [^\s:]+)* +)?{_NAME}:"),
    ),
)


def read_entries(docstring: str) -> Iterator[Entry | None]:
    """None stands for an entry in which no parameter's name can be told."""
    for style in _STYLES:
        if sign := style.sign.search(docstring):
            yield from _entries_in(docstring[sign.start() :], style)


def _entries_in(text: str, style: _Style) -> Iterator[Entry | None]:
    lines = text.split("\n")
    heads: dict[str, tuple[int, re.Match[str]]] = {}
    for number, line in enumerate(lines):
        if head := style.head.match(line):
            for name in _names_of(head):
                # A deeper line of the same shape is part of another entry's description.
                if name not in heads or _depth(line) < _depth(heads[name][1].string):
                    heads[name] = number, head
    for name in _parsed_names(text, style):
        if name not in heads or not _is_parameter(name, (heads[name][1]["type"] or "").strip()):
            yield None
            continue
        number, head = heads[name]
        yield Entry(name, _block(lines, number), is_shared=len(_names_of(head)) > 1)


def _parsed_names(text: str, style: _Style) -> Iterator[str]:
    # griffe passes over a heading unless a blank line is above it and none below.
    spaced = "Summary.\n\n" + _GOOGLE_HEADING.sub(r"\n\1\n", text)
    try:
        sections = style.parse(griffe.Docstring(spaced), warnings=False)
    except IndexError:  # It reads past the end of some unfinished sections.
        return
    for section in sections:
        if section.kind.value in ("parameters", "other parameters"):
            for parameter in section.value:
                yield parameter.name.lstrip("\\*").partition("(")[0].strip()


def _names_of(head: re.Match[str]) -> list[str]:
    return [head["name"], *re.findall(r"\w+", head.groupdict().get("others", ""))]


def _is_parameter(name: str, annotation: str) -> bool:
    if not annotation:
        is_prose = re.fullmatch(r"[A-Z][a-z]+|NOTE|TODO|WARNING|\w+(Error|Exception)", name)
        return not is_prose and name not in _NEVER_NAMES
    # "int (size)" has the two the wrong way round.
    looks_like_type = name in _BUILTIN_TYPES or re.match(r"[A-Z][a-z]", name)
    looks_like_name = re.fullmatch(r"[a-z_0-9]+", annotation) and annotation not in _BUILTIN_TYPES
    return not (looks_like_type and looks_like_name)


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _block(lines: list[str], start: int) -> list[str]:
    end = start + 1
    while end < len(lines) and (not lines[end] or _depth(lines[end]) > _depth(lines[start])):
        end += 1
    return lines[start:end]
