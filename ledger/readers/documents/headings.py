"""Which of a document's headings a claim means."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches

from ledger.model.values import clip, plain_words

# What sets a title apart from its date or its remark.
_SEPARATOR = re.compile(r" [-~/|·]+ |[\u2013\u2014()\[\]]|[:,] | (?=\d{4}-\d\d-\d\d)")
_BEFORE_A_VERSION = re.compile(r"^\W*(?:version|release)? ?v?(?=\d)", re.IGNORECASE)
_MOST_SUGGESTED = 3


def is_named(name: str, text: str) -> bool:
    """Headings and labels match whole, ignoring case and spacing. An emoji is decoration."""
    wanted, found = ("".join(plain_words(words).casefold().split()) for words in (name, text))
    return wanted in (found, "".join(c for c in found if unicodedata.category(c) != "So"))


def titles_meant(name: str, titles: Sequence[str]) -> set[str]:
    """Those that match whole; otherwise the only one of which a part does."""
    if whole := {title for title in titles if is_named(name, title)}:
        return whole
    partly = {title for title in titles if _has_part(title, name)}
    return partly if len(partly) == 1 else set()


def near_misses(name: str, titles: Sequence[str]) -> str:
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
