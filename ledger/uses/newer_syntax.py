"""Rewrites syntax of Python 3.12 and later, so that an older `ast` can read it.

Every name stays on its line. The result is for finding uses, and is never run.
"""

import io
import keyword
import re
import tokenize
from collections.abc import Sequence
from itertools import accumulate

from msgspec import Struct

_STRING_START = r"""(?:\b(?P<prefix>[rbuft]{1,2}))?(?P<quote>"{3}|'{3}|"|')"""
_IN_CODE = re.compile(rf"#.*|{_STRING_START}|!=|=(?=\s*[}}!:])|[][(){{}}:!]", re.IGNORECASE)
_NEXT_STRING = re.compile(rf"(?:\s|\\\n|#.*\n)*{_STRING_START}", re.IGNORECASE)
_DEPTH = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


def in_older_syntax(text: str) -> str:
    """Raises SyntaxError, or tokenize.TokenError, for text that is no Python at all."""
    strings = _Strings(text)
    strings.skip_code(0, in_field=False)
    return _older_statements("".join(strings.characters))


class _Strings:
    """Turns each f-string (PEP 701) and t-string (PEP 750) into a tuple of its expressions."""

    def __init__(self, text: str) -> None:
        self.text, self.characters = text, list(text)

    def skip_code(self, at: int, *, in_field: bool) -> int:
        """Where the code ends: with the text, or with the expression of a `{field}`."""
        depth = 0
        while found := _IN_CODE.search(self.text, at):
            at = found.end()
            if found["quote"]:
                at = self._skip_strings(found)
            elif in_field and depth == 0 and found[0] in ("}", ":", "!", "="):
                return found.start()
            else:
                depth += _DEPTH.get(found[0], 0)
        return len(self.text)

    def _skip_strings(self, opening: re.Match[str]) -> int:
        if not _has_fields(opening):
            return self._skip_literal(opening, opening.end(), is_blanked=False)
        # A string cannot follow a tuple, so adjacent ones become tuples too: `(a,) (b,)` parses.
        while True:
            start = opening.start("prefix" if opening["prefix"] else "quote")
            end = self._skip_literal(opening, start, is_blanked=True)
            self.characters[start], self.characters[end - 1] = "(", ")"
            if not (following := _NEXT_STRING.match(self.text, end)):
                return end
            opening = following

    def _skip_literal(self, opening: re.Match[str], start: int, *, is_blanked: bool) -> int:
        """Where one string ends."""
        quote = opening["quote"]
        marks = rf"\\[^{{}}]|{quote}"
        if _has_fields(opening):
            named_character = "" if "r" in opening["prefix"].lower() else r"\\N\{.*?\}|"
            marks = named_character + marks + r"|\{\{|\{"
        pattern, at = re.compile(marks), opening.end()
        while found := pattern.search(self.text, at):
            at = found.end()
            if is_blanked:
                _blank(self.characters, start, at)
            if found[0] == quote:
                return at
            if found[0] == "{":
                end = self.skip_code(at, in_field=True)
                self.characters[end : end + 1] = (
                    " " if self.text[at:end].rstrip().endswith(",") else ","
                )
                at = end + 1
            start = at
        raise SyntaxError("a string does not end")


def _has_fields(opening: re.Match[str]) -> bool:
    return bool({"f", "t"} & set((opening["prefix"] or "").lower()))


class _Token(Struct, frozen=True):
    text: str
    start: int
    end: int

    @property
    def is_name(self) -> bool:
        return self.text.isidentifier() and not keyword.iskeyword(self.text)


def _older_statements(text: str) -> str:
    characters, tokens = list(text), _tokens(text)
    for index, (token, second, third) in enumerate(
        zip(tokens, tokens[1:], tokens[2:], strict=False)
    ):
        is_alias = token.text == "type" and second.is_name
        if (is_alias or token.text in ("def", "class")) and third.text == "[":  # PEP 695
            closing = _next_outside_brackets(tokens, index + 3, "]")
            _blank(characters, third.start, closing.end, newline="\\\n")
        if is_alias:
            _move_first(characters, token, second)
            # Python does not evaluate the value.
            equals = _next_outside_brackets(tokens, index + 2, "=")
            characters[equals.start] = "= TYPE_CHECKING and "
        elif token.text == "lazy" and second.text in ("import", "from"):  # PEP 810
            if tokens[index - 1].text not in ("from", "."):
                _move_first(characters, token, second)
        elif token.text == "except":  # PEP 758
            colon = _next_outside_brackets(tokens, index + 1, ":")
            if _next_outside_brackets(tokens, index + 1, ":", ",") is not colon:
                characters[(second if second.text == "*" else token).end] = "("
                characters[colon.start] = "):"
    return "".join(characters)


def _tokens(text: str) -> list[_Token]:
    starts = [0, 0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    return [
        _Token(string, starts[row] + column, starts[end_row] + end_column)
        for _, string, (row, column), (end_row, end_column), _ in tokenize.generate_tokens(
            io.StringIO(text).readline
        )
    ]


def _next_outside_brackets(tokens: Sequence[_Token], start: int, *wanted: str) -> _Token:
    depth = 0
    for index in range(start, len(tokens)):
        if depth == 0 and tokens[index].text in wanted:
            return tokens[index]
        depth += _DEPTH.get(tokens[index].text, 0)
    raise SyntaxError(f"expected {wanted[0]}")


def _move_first(characters: list[str], dropped: _Token, kept: _Token) -> None:
    """Blanking the first word of a statement would indent it."""
    characters[dropped.start : kept.end] = kept.text.ljust(kept.end - dropped.start)


def _blank(characters: list[str], start: int, end: int, newline: str = "\n") -> None:
    characters[start:end] = [newline if each == "\n" else " " for each in characters[start:end]]
