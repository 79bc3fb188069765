"""Markdown for GitHub, in which vendors' and users' words stay text."""

import re

from ledger.model.values import fold
from ledger.publish.terminal.layout import inert

# The most that a GitHub comment holds.
MOST_CHARACTERS = 65_536
# Where a backslash keeps a line from starting a list or a rule.
_LIST_MARK = re.compile(r"^(?=[-+][-\s]|[-+]$)|^\d+(?=[.)](\s|$))")
# Mentions, references, addresses and emoji, which GitHub finds after Markdown is parsed.
_NOTICED = re.compile(r"[@#]|(?i:GH-(?=\d)|www(?=\.))|:(?=//)|(?<!\w):(?=[\w+-]+:)")


def prose(text: str) -> str:
    """Text that Markdown shows as it is, and in which GitHub finds no mention or reference."""
    escaped = re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", _NOTICED.sub("\\g<0>\u2060", fold(inert(text))))
    escaped = escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _LIST_MARK.sub(r"\g<0>\\", escaped)


def prose_with_code(text: str) -> str:
    """As `prose`, but what stands between single backticks is shown as code."""
    parts = re.split(r"(?<!`)(`[^`]+`)(?!`)", fold(inert(text)))
    # `prose` trims its text, so the spaces around code are set apart.
    return "".join(
        part if number % 2 else " ".join(map(prose, part.split(" ")))
        for number, part in enumerate(parts)
    )


def fenced(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{inert(text).rstrip()}\n{fence}"


def length(text: str) -> int:
    """As GitHub counts at most: a character outside the basic plane is two."""
    return len(text.encode("utf-16-le")) // 2


def fits_a_comment(text: str) -> bool:
    return length(text) <= MOST_CHARACTERS
