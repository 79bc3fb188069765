"""Running text for a terminal."""

import shutil
import sys
import textwrap
from collections.abc import Sequence

from ledger.model.values import clip, fold
from ledger.publish.terminal.layout import inert

_MOST_NAMED = 10
_LONGEST_QUOTE = 300
_NARROWEST, _WIDEST = 30, 110


def wrapped(text: str, start: str = "", margin: str | None = None) -> list[str]:
    """Only a terminal gets wrapped lines; grep wants them whole."""
    text = inert(text).replace("\n", " ")
    if not text.strip() or not sys.stdout.isatty():
        return [start + text]
    return textwrap.wrap(
        text,
        max(min(shutil.get_terminal_size().columns, _WIDEST), _NARROWEST),
        initial_indent=start,
        subsequent_indent=margin or " " * len(start),
        break_on_hyphens=False,
    )


def quoted(words: str, margin: str) -> list[str]:
    return wrapped(f"“{clip(fold(words), _LONGEST_QUOTE)}”", margin, f"{margin} ")


def some_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
