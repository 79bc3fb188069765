"""A document as its reader sees it, and the places in it that a probe picks."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property
from itertools import accumulate

from bs4 import BeautifulSoup
from bs4.element import NavigableString, Tag
from msgspec import Struct

from ledger.model.probe_options import Narrowing
from ledger.model.values import clip, did_you_mean, plain_words
from ledger.readers.documents.rendering import to_html

# What sets a title apart from its date or its remark.
_SEPARATOR = re.compile(r" [-~/|·]+ |[\u2013\u2014()\[\]]|[:,] | (?=\d{4}-\d\d-\d\d)")
_BEFORE_A_VERSION = re.compile(r"^\W*(?:version|release)? ?v?(?=\d)", re.IGNORECASE)
_MOST_SUGGESTED = 3
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_PLACES = (
    "p",
    "li",
    "tr",
    "pre",
    "dt",
    "dd",
    "summary",
    "caption",
    "blockquote",
    "div",
    *_HEADINGS,
)
_BLOCKS = {*_PLACES, "td", "th", "br", "hr", "ul", "ol", "table", "section", "details", "center"}
# A line break between two Chinese or Japanese characters is not a space.
_WRAPPED_CJK = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef])\n(?=[\u3000-\u9fff\uff00-\uffef])")
_HEADER_UNIT = re.compile(r"[(\[](?:in )?(%|[a-zµμ]?s|[KkMGT]i?B)[)\]]$")
_WIDEST_SPAN = 200


def is_named(name: str, text: str) -> bool:
    """Headings and labels match whole, ignoring case and spacing. An emoji is decoration."""
    wanted, found = ("".join(plain_words(words).casefold().split()) for words in (name, text))
    return wanted in (found, "".join(c for c in found if unicodedata.category(c) != "So"))


def _titles_meant(name: str, titles: Sequence[str]) -> set[str]:
    """Those that match whole; otherwise the only one of which a part does."""
    if whole := {title for title in titles if is_named(name, title)}:
        return whole
    partly = {title for title in titles if _has_part(title, name)}
    return partly if len(partly) == 1 else set()


def _near_misses(name: str, titles: Sequence[str]) -> str:
    """A sentence to append to a message; empty when nothing is close."""
    wanted = plain_words(name).casefold()
    near = [title for title in titles if _has_part(title, name)]
    near += [title for title in titles if wanted in title.casefold()]
    # A long date must not make "23.2 - 2023-10-01" seem far from "23.3".
    by_part = {part.casefold(): title for title in titles for part in (title, *_parts(title))}
    near += [by_part[part] for part in get_close_matches(wanted[:100], by_part)]
    quoted = [f'"{clip(title, 80)}"' for title in dict.fromkeys(near)][:_MOST_SUGGESTED]
    return f" Did you mean {' or '.join(quoted)}?" if quoted else ""


def _has_part(title: str, name: str) -> bool:
    bare = _BEFORE_A_VERSION.sub("", name)
    return any(is_named(bare, part) for part in _parts(title))


def _parts(title: str) -> list[str]:
    parts = (part.strip() for part in _SEPARATOR.split(plain_words(title)))
    return [_BEFORE_A_VERSION.sub("", part) for part in parts if part]


class NotFound(Exception):
    """The document has no such place."""


class Span(Struct, frozen=True):
    start: int
    end: int

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end


class CodeBlock(Struct, frozen=True):
    text: str
    # The words that its markup gives it, among which is its language.
    labels: frozenset[str]
    # The last heading above it.
    heading: str | None
    span: Span


class Region:
    """Several spans, which can be asked quickly whether one of them holds another."""

    def __init__(self, spans: list[Span]) -> None:
        ordered = sorted(spans, key=lambda span: span.start)
        self._starts = [span.start for span in ordered]
        self._furthest = list(accumulate((span.end for span in ordered), max))

    def holds(self, span: Span) -> bool:
        begun = bisect_right(self._starts, span.start)
        return begun > 0 and span.end <= self._furthest[begun - 1]


class Document:
    def __init__(self, source: str, markup: str) -> None:
        self._pieces: list[str] = []
        self._length = 0
        self._spans: list[tuple[Tag, Span]] = []
        self._read(BeautifulSoup(f"<div>{to_html(source, markup)}</div>", "html.parser"))
        self.text = "".join(self._pieces)

    def _read(self, root: Tag) -> None:
        # A stack, not recursion: unclosed tags nest without limit.
        stack = [(root, iter(root.children), 0)]
        while stack:
            tag, children, start = stack[-1]
            child = next(children, None)
            if child is None:
                stack.pop()
                self._spans.append((tag, Span(start, self._length)))
                self._separate(tag)
            elif type(child) is NavigableString:
                in_code = any(parent.name == "pre" for parent, _, _ in stack[-2:])
                self._add(child if in_code else re.sub(r"\s+", " ", _WRAPPED_CJK.sub("", child)))
            elif isinstance(child, Tag) and child.name not in ("script", "style"):
                self._separate(child)
                stack.append((child, iter(child.children), self._length))

    def _separate(self, tag: Tag) -> None:
        if tag.name in _BLOCKS:
            self._add("\n")
        elif tag.name == "sup":
            # A footnote mark must not run into the figure before it.
            self._add(" ")

    def _add(self, text: str) -> None:
        self._pieces.append(text)
        self._length += len(text)

    def text_of(self, span: Span) -> str:
        return re.sub(r"(?<! ) *\n\s*", "\n", self.text[span.start : span.end]).strip()

    def places(self, narrowing: Narrowing) -> list[str]:
        """The text of each place that is picked."""
        spans = [Span(0, len(self.text))]
        if narrowing.under:
            spans = self._sections(narrowing.under)
        if narrowing.near:
            spans = self._near(narrowing.near, spans)
        if narrowing.row or narrowing.column:
            return self._cells(narrowing, spans)
        return [self.text_of(span) for span in spans]

    @cached_property
    def code_blocks(self) -> list[CodeBlock]:
        blocks, heading = [], None
        for tag, span in self._spans:
            if tag.name in _HEADINGS:
                heading = self.text_of(span)
            elif tag.name == "pre":
                classes = [c for t in (tag, *tag("code")) for c in t.get_attribute_list("class")]
                labels = frozenset(c.lower().removeprefix("language-") for c in classes if c)
                blocks.append(CodeBlock(tag.get_text().strip("\n"), labels, heading, span))
        return blocks

    def code_in(self, narrowing: Narrowing) -> list[CodeBlock]:
        """`near` picks the blocks that have the words, or else those that they lead up to."""
        sections = [Span(0, len(self.text))]
        if narrowing.under:
            sections = self._sections(narrowing.under)
        region = Region(sections)
        blocks = [block for block in self.code_blocks if region.holds(block.span)]
        if not narrowing.near:
            return blocks
        wanted = plain_words(narrowing.near).casefold()
        if having := [block for block in blocks if wanted in plain_words(block.text).casefold()]:
            return having
        places = self._near(narrowing.near, sections)
        return [block for block in blocks if any(self._leads_to(p, block.span) for p in places)]

    def _leads_to(self, place: Span, block: Span) -> bool:
        if place.holds(block):
            return True
        return place.end <= block.start and not self.text[place.end : block.start].strip()

    def _cells(self, narrowing: Narrowing, within: list[Span]) -> list[str]:
        name, column = narrowing.row, narrowing.column
        spans = {id(tag): span for tag, span in self._spans}

        def text(tag: Tag) -> str:
            return self.text_of(spans[id(tag)])

        tables = [tag for tag, _ in self._spans if tag.name == "table"]
        rows = [row for table in tables for row in _rows_of(table)]
        region = Region(within)
        rows = [row for row in rows if region.holds(spans[id(row.tag)])]
        if name:
            labels = [text(cell) for row in rows for cell in row.cells]
            rows = [row for row in rows if any(is_named(name, text(cell)) for cell in row.cells)]
            if not rows:
                raise NotFound(f'has no table row "{name}".{did_you_mean(name, labels)}')
        if not column:
            return ["\n".join(map(text, row.cells)) for row in rows]
        headed = [pair for row in rows for pair in zip(row.cells, row.headers, strict=True)]
        found = [
            text(cell) for cell, above in headed if any(is_named(column, text(h)) for h in above)
        ]
        if not found:
            headers = [text(header) for _, above in headed for header in above]
            raise NotFound(f'has no such column as "{column}".{did_you_mean(column, headers)}')
        # Under "Latency (ms)", a bare 12 is 12 ms.
        if narrowing.with_units and (unit := _HEADER_UNIT.search(column)):
            return [
                f"{cell} {unit[1]}" if re.fullmatch(r"[\d.,]+", cell) else cell for cell in found
            ]
        return found

    def _tagged(self, names: tuple[str, ...], within: list[Span]) -> Iterator[tuple[Tag, Span]]:
        region = Region(within)
        for tag, span in self._spans:
            if tag.name in names and region.holds(span):
                yield tag, span

    def _sections(self, heading: str) -> list[Span]:
        whole = Span(0, len(self.text))
        headings = sorted(self._tagged(_HEADINGS, [whole]), key=lambda found: found[1].start)
        titles = [self.text_of(span) for _, span in headings]
        meant = _titles_meant(heading, titles)
        if not meant:
            raise NotFound(f'has no heading "{heading}".{_near_misses(heading, titles)}')
        sections = []
        for index, (tag, span) in enumerate(headings):
            if titles[index] in meant:
                later = (s.start for other, s in headings[index + 1 :] if other.name <= tag.name)
                sections.append(Span(span.start, next(later, whole.end)))
        return sections

    def _near(self, words: str, within: list[Span]) -> list[Span]:
        wanted = plain_words(words).casefold()
        found = [
            span
            for tag, span in self._tagged(_PLACES, within)
            if _is_place(tag) and wanted in plain_words(self.text_of(span)).casefold()
        ]
        # Spans close innermost first.
        innermost: list[Span] = []
        for span in found:
            if not (innermost and span.holds(innermost[-1])):
                innermost.append(span)
        if not innermost:
            raise NotFound(f'has no paragraph, list item or row with the words "{words}"')
        return innermost


def _is_place(tag: Tag) -> bool:
    """Neither the wrapper around the whole document, nor a part of a table's row."""
    if not tag.parent or not tag.parent.parent:
        return False
    return tag.name == "tr" or not tag.find_parent("tr")


class _Row(Struct, frozen=True):
    tag: Tag
    cells: list[Tag]
    # For each cell, the header cells above it.
    headers: list[list[Tag]]


def _rows_of(table: Tag) -> list[_Row]:
    """A cell that spans rows or columns is repeated in each."""
    tags = [row for row in table.find_all("tr") if row.find_parent("table") is table]
    grid: list[dict[int, Tag]] = [{} for _ in tags]
    for number, tag in enumerate(tags):
        column = 0
        for cell in tag.find_all(["td", "th"]):
            if cell.find_parent("tr") is not tag:
                continue
            while column in grid[number]:
                column += 1
            for row in grid[number : number + _extent(cell, "rowspan")]:
                row.update(dict.fromkeys(range(column, column + _extent(cell, "colspan")), cell))
    header_count = 1
    while header_count < len(tags) and not tags[header_count].find("td"):
        header_count += 1
    rows = []
    for number, (tag, cells) in enumerate(zip(tags, grid, strict=True)):
        above = grid[:header_count] if number >= header_count else []
        headers = [[row[column] for row in above if column in row] for column in sorted(cells)]
        rows.append(_Row(tag, [cells[column] for column in sorted(cells)], headers))
    return rows


def _extent(cell: Tag, name: str) -> int:
    written = str(cell.get(name, ""))
    return max(1, min(int(written), _WIDEST_SPAN)) if written.isdecimal() else 1
