"""When a declared default differs from the documented one, and yet does not refute it."""

import re
from typing import Any

from ledger.model.typed import Typed, core, items_of, plain
from ledger.model.values import Json, is_number, typed

_PLACEHOLDERS = (-1, "auto", "default", "deprecated", "infer", "unset", "warn")


def excuse(declared: Any, documented: Json) -> str | None:
    """For a default that does not equal `documented`. None if the two contradict each other."""
    if not _is_literal(declared):
        return "which is no plain literal"
    actual, stated = plain(declared), typed(documented)
    if actual in (None, "", [], *_PLACEHOLDERS):
        return "which may stand for a value that is chosen later"
    if _is_respelled(actual, stated):
        return "which may be another way to write it"
    if stated is not None and isinstance(actual, str) != isinstance(stated, str):
        return "and a text may be the name of a value"
    return None


def _is_literal(value: Any) -> bool:
    if not isinstance(value, Typed | list):
        return not isinstance(value, dict)
    if isinstance(value, Typed) and list(value.classes[:1]) != ["builtins.tuple"]:
        return False
    return all(map(_is_literal, items_of(core(value)) or ()))


def _is_respelled(actual: Any, stated: Any) -> bool:
    if actual == stated or (not actual and not stated):
        return True
    if isinstance(actual, list) and isinstance(stated, list):
        return len(actual) == len(stated) and all(map(_is_respelled, actual, stated))
    if isinstance(actual, list):
        return all(_is_respelled(item, stated) for item in actual)
    if isinstance(stated, list):
        return bool(stated) and all(_is_respelled(actual, item) for item in stated)
    if isinstance(actual, float) and is_number(stated):
        # Rounded, as 0.33 is for a third. 0.25 is short enough to be written out.
        digits = len(repr(stated).partition(".")[2])
        return len(repr(actual)) > 8 and "e" not in repr(stated) and round(actual, digits) == stated
    if isinstance(actual, str):
        return _letters(actual) == _letters(str(stated))
    return False


def _letters(text: str) -> str:
    """Without case, spacing, hyphens and escapes, however often those were escaped."""
    return re.sub(r"\\+[nrt]|[\s\\]|(?<=\w)[-_](?=\w)", "", text).casefold()
