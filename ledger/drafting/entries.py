"""The entries of a docstring's parameter sections, in Google, NumPy or Sphinx style."""

import builtins
import re
from collections.abc import Callable, Iterator

import griffe
from msgspec import Struct

_HEADINGS = r"(?:(?:keyword|other) )?(?:args|arguments|params|parameters)"
_GOOGLE_HEADING = re.compile(rf"^({_HEADINGS}:) *\n+", re.IGNORECASE | re.MULTILINE)
# A sentence that was wrapped just before its last word, and the list that it introduces.
_LIST_IN_PROSE = re.compile(rf"^\S.*[\w,] *\n{_HEADINGS}: *\n(?: .*\n?|\n)*", re.MULTILINE)
_LABEL = re.compile(r"[A-Z][a-z]+|[A-Z]{4,}|\w+(?:Error|Exception)")
# Not that of a URL, of a literal block, or of a role such as :py:class:`Name`.
_COLON = r":(?!//|:|[\w:]+:`)"
_SUBENTRY = re.compile(rf"[a-z_]\w* *(?:\(.*?\))? *{_COLON}")
_FIELD = r":(?:param|parameter|arg|argument|key|keyword) "
_NAME = r"[\\*]*(?P<name>[^\W\d]\w*)"
_BUILTIN_TYPES = {name for name, value in vars(builtins).items() if isinstance(value, type)}
# Other built-in types, such as `type` and `filter`, are common as names.
_NEVER_NAMES = {"int", "float", "bool", "str", "dict", "list", "tuple", "None"}


class Entry(Struct, frozen=True):
    name: str
    # As they stand in the docstring, from the one with the name.
    lines: list[str]
    # What stands before the description, and the type in that.
    head: str
    annotation: str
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
        re.compile(rf" +{_NAME} *(?:\((?P<type>.*?)\))? *{_COLON}"),
    ),
    _Style(
        griffe.parse_numpy,
        re.compile(rf"^{_HEADINGS}\n-", re.IGNORECASE | re.MULTILINE),
        re.compile(
            rf"{_NAME}(?P<others>(?:, [\\*]*\w+)*)(?: ?\(.*?\))? *(?:{_COLON}(?P<type>.*)|$)"
        ),
    ),
    _Style(
        griffe.parse_sphinx,
        re.compile(f"^{_FIELD}", re.MULTILINE),
        re.compile(rf"{_FIELD} *(?P<type>[^\s:]+(?:(?:,| or| of| \|) [^\s:]+)* +)?{_NAME}:"),
    ),
)


def read_entries(docstring: str) -> Iterator[Entry | None]:
    """None stands for an entry in which no parameter's name can be told."""
    in_prose = {line for found in _LIST_IN_PROSE.findall(docstring) for line in found.split("\n")}
    for style in _STYLES:
        if sign := style.sign.search(docstring):
            yield from _entries_in(docstring[sign.start() :], style, in_prose)


def _entries_in(text: str, style: _Style, in_prose: set[str]) -> Iterator[Entry | None]:
    lines = text.split("\n")
    entries: dict[str, Entry] = {}
    for number, line in enumerate(lines):
        head = style.head.match(line)
        if not head or line in in_prose:
            continue
        names, annotation = _names_of(head), (head["type"] or "").strip()
        for name in names:
            # A deeper line of the same shape is part of another entry's description.
            if name not in entries or _depth(line) < _depth(entries[name].lines[0]):
                block = _block(lines, number)
                entries[name] = Entry(name, block, head[0], annotation, len(names) > 1)
    for name in _parsed_names(text, style):
        entry = entries.get(name)
        yield entry if entry and not _is_heading(entry) and not _is_type(entry) else None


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


def _is_heading(entry: Entry) -> bool:
    """Such as "Note: ...", or a bare word over a group of entries."""
    first, *below = filter(None, (line.strip() for line in entry.lines))
    if ":" not in first and not below:
        return True
    if not first.startswith(f"{entry.name}:"):
        return bool(_LABEL.fullmatch(entry.name)) and not entry.annotation and "(" not in first
    if _LABEL.fullmatch(entry.name):
        return True
    return first == f"{entry.name}:" and bool(below and _SUBENTRY.match(below[0]))


def _is_type(entry: Entry) -> bool:
    """Such as "int: ...", or "int (size): ...", which has the two the wrong way round."""
    name, annotation = entry.name, entry.annotation
    if not annotation:
        return name in _NEVER_NAMES
    looks_like_type = name in _BUILTIN_TYPES or re.match(r"[A-Z][a-z]", name)
    is_remark = annotation in _BUILTIN_TYPES or annotation in ("optional", "required")
    return bool(looks_like_type and re.fullmatch(r"[a-z_0-9]+", annotation) and not is_remark)


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _block(lines: list[str], start: int) -> list[str]:
    end = start + 1
    while end < len(lines) and (not lines[end] or _depth(lines[end]) > _depth(lines[start])):
        end += 1
    return lines[start:end]
