"""Recognises the words of a redacted output again, without keeping them."""

import hashlib
import re
import secrets
from collections.abc import Iterable, Iterator

from msgspec import Struct

from ledger.system.scrubbing.secret_forms import SHORTEST_SECRET

# A password may itself contain a separator, so a text is split in several ways.
_WORDS = tuple(
    re.compile(rf"[^\s{separators}]+")
    for separators in ("", "\"'`", "\"'`=:,", r"\"'`=:,;/@&?|\\(){}\[\]<>")
)
# These are looked up but never stored: short pieces of a key could be guessed one by one.
_PIECES = (re.compile(r"\w+"), re.compile(r"[^\W_]+"))
_PUNCTUATION = ".,:;!?…\"'`(){}[]<>"


class HashedWords(Struct, frozen=True):
    salt: str
    hashes: frozenset[str]

    @classmethod
    def of(cls, words: Iterable[str]) -> "HashedWords":
        salt = secrets.token_hex(16)
        return cls(salt, frozenset(_hash(salt, word) for word in words))

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        for start, end in set(_spans(text, (*_WORDS, *_PIECES))):
            if _hash(self.salt, text[start:end]) in self.hashes:
                yield start, end


def words_in(text: str) -> set[str]:
    return {text[start:end] for start, end in _spans(text, _WORDS)}


def _spans(text: str, patterns: Iterable[re.Pattern[str]]) -> Iterator[tuple[int, int]]:
    for pattern in patterns:
        for found in pattern.finditer(text):
            word = found[0].strip(_PUNCTUATION)
            if len(word) >= SHORTEST_SECRET:
                start = found.start() + found[0].index(word)
                yield start, start + len(word)


def _hash(salt: str, word: str) -> str:
    """So short that, of all long keys, a great many have the same one."""
    return hashlib.sha256(f"{salt}{word}".encode(errors="replace")).hexdigest()[:8]
