"""JSON values: the literals of a claim file, digests, and short forms for messages."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable
from typing import Any, TypeAlias

from ledger.model.concealing import portion
from ledger.model.typed import Typed, core, plain

Json: TypeAlias = Any
Record: TypeAlias = dict[str, Any]

# JSON cannot spell every YAML value, so a claim holds these two as one-key mappings.
NUMBER = "$number"  # a number with its spelling, as in 1.10, 0x1F or .inf
PAIRS = "$pairs"  # a mapping whose keys are not all plain text


def _shown(value: object) -> Json:
    if not isinstance(value, Typed):
        raise TypeError(f"{type(value).__name__} is not JSON")
    return plain(value)


_ENCODER = json.JSONEncoder(
    ensure_ascii=False, separators=(",", ":"), check_circular=False, default=_shown
)
_TYPOGRAPHY = str.maketrans("‘’“”", "''\"\"", "\u00ad\u200b\ufe0f")
_SURROGATE = re.compile("[\ud800-\udfff]")


def parse_number(text: str) -> int | float:
    """The value of a YAML 1.2 number."""
    if text.startswith(("0x", "0o")):
        return int(text, 0)
    if text.lstrip("+-").isdigit():
        return int(text)
    return float(text.lower().replace(".inf", "inf").replace(".nan", "nan"))


def typed(literal: Json) -> Any:
    """The Python value of a claim's literal."""
    if isinstance(literal, list):
        return [typed(item) for item in literal]
    if not isinstance(literal, dict):
        return literal
    if NUMBER in literal:
        return parse_number(literal[NUMBER])
    if PAIRS in literal:
        return {typed(key): typed(value) for key, value in literal[PAIRS]}
    return {key: typed(value) for key, value in literal.items()}


def spelling(literal: Json) -> str:
    """A literal as its author wrote it."""
    if isinstance(literal, dict) and NUMBER in literal:
        return str(literal[NUMBER])
    return literal if isinstance(literal, str) else compact(typed(literal))


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_deeper_than(value: Json, levels: int) -> bool:
    """Without recursion, which is what such a value would exhaust."""
    level = [value]
    for _ in range(levels + 1):
        holders = [item for item in level if isinstance(item, dict | list)]
        if not holders:
            return False
        level = [item for h in holders for item in (h.values() if isinstance(h, dict) else h)]
    return True


def compact(value: Json) -> str:
    return _ENCODER.encode(value)


def well_formed(text: str) -> str:
    """Text that UTF-8 can hold: vendors do return lone surrogates."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def sha256(data: str | bytes) -> str:
    return hashlib.sha256(well_formed(data).encode() if isinstance(data, str) else data).hexdigest()


def digest(*parts: Json) -> str:
    """A short fingerprint, for telling whether something changed."""
    return sha256(compact(parts))[:16]


def fold(text: str) -> str:
    return " ".join(text.split())


def plain_words(text: str) -> str:
    """Text without the differences that a reader does not see."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY)
    return fold(text)


def clip(text: str, limit: int = 160) -> str:
    return text if len(text) <= limit else portion(text, 0, limit - 1) + "…"


def tail(text: str, limit: int) -> str:
    return text if len(text) <= limit else "…" + portion(text, len(text) - limit + 1, len(text))


def brief(value: Json, limit: int = 160) -> str:
    if isinstance(value := core(value), Typed):
        if value.kind == "number":
            return clip(value.also[0], limit)
        if value.kind == "bytes":
            return f"b{brief(value.value, limit)}"
        value = plain(value)
    if isinstance(value, str):
        return f'"{clip(fold(clip(value, limit * 8)), limit)}"'
    return clip(json.dumps(value, ensure_ascii=False, default=_shown), limit)


def in_full(value: Json) -> str:
    return value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message; empty when nothing is close."""
    from difflib import get_close_matches

    by_case = {choice.lower(): choice for choice in choices}
    close = get_close_matches(word.lower()[:100], by_case, n=1)
    return f' Did you mean "{by_case[close[0]]}"?' if close else ""
