"""Looking for words in text, for bytes in bytes, and for items in a list."""

from typing import Any

from ledger.judge.values.answers import Answer, Doubt, any_of
from ledger.judge.values.equality import compare, encodings
from ledger.model.typed import bare, core, items_of, kind_of
from ledger.model.values import Json, brief, plain_words, spelling, typed


def texts_of(value: Any) -> list[str]:
    """The ways in which a value reads as text; none if it is no text."""
    text, kind = bare(value), kind_of(value)
    if kind == "number":
        return [core(value).also[0]]
    if not isinstance(text, str) or kind in ("opaque", "unread"):
        return []
    if kind == "time":
        return [text, *core(value).also[:1]]
    if kind == "bytes" and is_binary(value):
        return [core(value).exact.decode("latin-1")]
    return [text]


def is_binary(value: Any) -> bool:
    """Bytes that are not UTF-8."""
    return kind_of(value) == "bytes" and bare(value).encode() != core(value).exact


def search(value: Any, literal: Json) -> list[tuple[str, Answer]] | None:
    """For each thing sought, whether it is there. None where there is nothing to search."""
    several = literal if isinstance(literal, list) else [literal]
    if kind_of(value) == "bytes":
        return [(brief(spelling(sought)), _in_bytes(value, sought)) for sought in several]
    if kind_of(value) != "number" and (texts := list(map(plain_words, texts_of(value)))):
        return [
            (brief(words), any(plain_words(words) in text for text in texts))
            for words in map(spelling, several)
        ]
    if (items := items_of(value)) is None:
        return None
    if isinstance(literal, list) and any(compare(item, literal) for item in items):
        several = [literal]
    return [(brief(typed(sought)), _in_items(value, items, sought)) for sought in several]


def _in_items(value: Any, items: list[Any], sought: Json) -> Answer:
    found = any_of(compare(item, sought) for item in items)
    has_labels = kind_of(value) in ("series", "record")
    may_be_label = found is False and has_labels and isinstance(sought, str)
    if may_be_label and any(compare(key, sought) for key, _ in core(value).pairs):
        return Doubt("that is one of its labels; use `has_field`")
    return found


def _in_bytes(value: Any, sought: Json) -> Answer:
    data, words = core(value).exact, spelling(sought)
    as_bytes = any(form in data for form in encodings(words))
    if not is_binary(value):
        if plain_words(words) in plain_words(bare(value)):
            return True
        if as_bytes:
            return Doubt("it has those bytes, but as UTF-8 not those letters")
        return False
    if type(sought) is int and 0 <= sought < 256 and (sought in data) != as_bytes:
        return Doubt(f'{sought} may be a byte or digits; write a byte as "\\x{sought:02x}"')
    # Unquoted, YAML leaves \xcc as four signs, which is how it is shown.
    return as_bytes or ("\\x" in words and words in repr(data))
