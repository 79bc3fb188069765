"""The code blocks of a Markdown, MDX or reStructuredText page, with their true lines.

Renderers lose the lines, and drop blocks inside the tabs and directives that they do not know.
So this reads the text itself, in one pass.
"""

import re
from textwrap import dedent

from msgspec import Struct

_FENCE = re.compile(r"\s*(?:[-*+] +|\d+\. +)?(`{3,}+|~{3,}+)([^`]*)")
_DIRECTIVE = re.compile(r"\s*\.\. +([\w:-]+) ?::(.*)")
_CODE_DIRECTIVES = ("code", "code-block", "sourcecode", "code-cell", "code-tab")
_PYTHON_DIRECTIVES = ("testcode", "testsetup", "doctest", "ipython", "jupyter-execute")
_COMMENT = re.compile(r"\s*\.\.( +[^_\[ ]|\s*$)")
_OPTION = re.compile(r"\s*:[\w-]+:( |$)")
_INDENTED_IMPORT = re.compile(r" {4,}(from [\w.]+ )?import \w")
_HEADING = re.compile(r"(#{1,6}) +(.*)")
_UNDERLINE = re.compile(r"([=~^*+#\"'`-])\1{2,}\s*")
_LONGEST_PROSE = 300


class Block(Struct, frozen=True):
    # Dedented. Its first line is the page's line `line`, counted from 1.
    text: str
    line: int
    # In lower case; empty if none is given.
    language: str
    # The titles of the sections that it is in, the outermost first.
    headings: tuple[str, ...]
    # The end of the paragraph above it, and then its own title and options.
    lead: str


def code_blocks(text: str, is_rst: bool) -> list[Block]:
    return _Reader(text, is_rst).read()


class _Reader:
    def __init__(self, text: str, is_rst: bool) -> None:
        self._lines, self._is_rst = text.expandtabs(4).split("\n"), is_rst
        self._blocks: list[Block] = []
        self._headings: dict[int, str] = {}
        # An underline's level is the order in which it was first met.
        self._underlines = [] if is_rst else ["=", "-"]
        self._paragraph = ""

    def read(self) -> list[Block]:
        at = 0
        while at < len(self._lines):
            at = self._rst(at) if self._is_rst else self._markdown(at)
        return self._blocks

    def _markdown(self, at: int) -> int:
        """Reads what starts at this line, and gives the line after it."""
        line = self._lines[at]
        if fence := _FENCE.fullmatch(line):
            return self._fenced(at, fence[1], fence[2])
        if line.lstrip().startswith("<!--"):
            rest = range(at, len(self._lines))
            return next((n for n in rest if "-->" in self._lines[n]), len(self._lines)) + 1
        if heading := _HEADING.match(line):
            self._enter(len(heading[1]), heading[2])
            return at + 1
        # Tabs and lists indent prose too, so only an import shows that this is code.
        if at and _INDENTED_IMPORT.match(line) and not self._lines[at - 1].strip():
            rest, margin = range(at, len(self._lines)), len(line) - len(line.lstrip())
            end = next((n for n in rest if self._lines[n][:margin].strip()), len(self._lines))
            self._add(at, end, "", "")
            return end
        return self._prose(at)

    def _fenced(self, at: int, fence: str, info: str) -> int:
        words = re.findall(r"[\w+#-]+", info.lower())
        if words and words[0] in _CODE_DIRECTIVES:
            words.pop(0)
        elif len(fence) > len("```") and (not words or info.startswith("{")):
            # MyST's admonitions and tabs, which hold more Markdown, open and close like this.
            return at + 1
        rest = range(at + 1, len(self._lines))
        end = next((n for n in rest if _closes(self._lines[n], fence)), len(self._lines))
        self._add(at + 1, end, words[0] if words else "", info)
        return end + 1

    def _rst(self, at: int) -> int:
        line = self._lines[at]
        if directive := _DIRECTIVE.match(line):
            name, argument = directive[1], directive[2].strip().lower()
            if name in _CODE_DIRECTIVES:
                return self._indented(at, argument)
            if name in _PYTHON_DIRECTIVES:
                return self._indented(at, "python")
        elif _COMMENT.match(line):
            return self._end_of_indented(at)
        elif line.rstrip().endswith("::"):
            self._prose(at)
            return self._indented(at, "")
        return self._prose(at)

    def _indented(self, at: int, language: str) -> int:
        end = self._end_of_indented(at)
        self._add(at + 1, end, language, "")
        return end

    def _end_of_indented(self, at: int) -> int:
        """In a list item, a block ends where the item's own text resumes."""
        depth = len(self._lines[at]) - len(self._lines[at].lstrip(" -*"))
        rest = range(at + 1, len(self._lines))
        return next((n for n in rest if self._lines[n][: depth + 1].strip()), len(self._lines))

    def _prose(self, at: int) -> int:
        line, above = self._lines[at], self._lines[at - 1].strip() if at else ""
        if line.lstrip().startswith(">>> "):
            rest = range(at, len(self._lines))
            end = next((n for n in rest if not self._lines[n].strip()), len(self._lines))
            self._add(at, end, "pycon", "")
            return end
        if above and _UNDERLINE.fullmatch(line):
            if line[0] not in self._underlines:
                self._underlines.append(line[0])
            self._enter(self._underlines.index(line[0]) + 1, above)
        elif line.strip():
            begun = self._paragraph if above else ""
            self._paragraph = f"{begun} {line.strip()}"[-_LONGEST_PROSE:]
        return at + 1

    def _enter(self, level: int, title: str) -> None:
        outer = {other: text for other, text in self._headings.items() if other < level}
        self._headings, self._paragraph = {**outer, level: title.strip()[:_LONGEST_PROSE]}, ""

    def _add(self, start: int, end: int, language: str, info: str) -> None:
        lead = [self._paragraph, info]
        while start < end and (_OPTION.match(self._lines[start]) or not self._lines[start].strip()):
            lead.append(self._lines[start])
            start += 1
        if text := dedent("\n".join(self._lines[start:end])).rstrip():
            headings, words = tuple(self._headings.values()), " ".join(" ".join(lead).split())
            self._blocks.append(Block(text, start + 1, language, headings, words))
        self._paragraph = ""


def _closes(line: str, fence: str) -> bool:
    return line.strip().startswith(fence) and not line.strip().strip(fence[0])
