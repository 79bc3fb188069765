"""Finds secrets in a text: whole, in parts, encoded, or as any long stretch of one."""

import base64
import hashlib
import json
import re
import secrets
from collections.abc import Iterable, Iterator
from urllib.parse import quote, quote_plus, unquote

from msgspec import Struct

# Shorter values, such as a flag's "1", would blot out ordinary text.
SHORTEST_SECRET = 4
# So many characters in a row of a secret are hidden, whoever cut them out.
STRETCH = 8
_PUBLIC_PREFIX = re.compile(r"^(?:[a-z][a-z0-9+.:-]{0,30}://|github_pat_)")
_PASSWORD = re.compile(r"^[^:\s]*:(\S+)@")
# What stands between separators, unless it only names a setting, as in `host=` and `"host":`.
_FIELD = re.compile(r"""([^\s:/@;,&?={}"']+)(=(?=[^=\s])|":)?""")
_NUMBER = re.compile(r"[+-]?\d{1,100}(\.\d{1,100})?")
# Bytes as programs list them: `<Buffer 73 6b>`, `73:6B`, `\x73\x6b`, `[115, 107]`.
_HEX_BYTE = re.compile(r"(?i)(?:0x|\\x|%)?([0-9a-f]{2})")
_DECIMAL_BYTE = re.compile(r"\b(\d{1,3})\b")
_HEX_LIST = re.compile(r"(?i)(?:(?:0x|\\+x|%)?[0-9a-f]{2}[\s,:-]*){4,}")
_DECIMAL_LIST = re.compile(r"(?:\b\d{1,3}[\s,]+){3,}\d{1,3}\b")
# A password may itself contain a separator, so a text is split in several ways.
_WORDS = tuple(
    re.compile(rf"[^\s{separators}]+")
    for separators in ("", "\"'`", "\"'`=:,", r"\"'`=:,;/@&?|\\(){}\[\]<>")
)
# These are looked up but never stored: short pieces of a key could be guessed one by one.
_PIECES = (re.compile(r"\w+"), re.compile(r"[^\W_]+"))
_PUNCTUATION = ".,:;!?…\"'`(){}[]<>"


class SecretFinder:
    def __init__(self, secrets: Iterable[str]) -> None:
        parts = {part for secret in secrets for part in _parts(secret.strip())}
        forms = {
            form for part in parts if len(part) >= SHORTEST_SECRET for form in _spellings(part)
        }
        self._short = [form for form in forms if SHORTEST_SECRET <= len(form) < STRETCH]
        stretches = {stretch for form in forms for stretch in _stretches(form)}
        self._stretches = {stretch for stretch in stretches if not stretch.isspace()}

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """They may overlap, and come in no order."""
        for form in self._short:
            if form in text:
                yield from (found.span() for found in re.finditer(re.escape(form), text))
        if self._stretches:
            for start, stretch in enumerate(_stretches(text)):
                if stretch in self._stretches:
                    yield start, start + STRETCH
            yield from self._in_lists_of_bytes(text)

    def _in_lists_of_bytes(self, text: str) -> Iterator[tuple[int, int]]:
        """Each list is rewritten as plain hex, which is one of a secret's spellings."""
        notations = (_HEX_LIST, _HEX_BYTE, 16), (_DECIMAL_LIST, _DECIMAL_BYTE, 10)
        for list_pattern, byte_pattern, base in notations:
            for listed in list_pattern.finditer(text):
                items = list(byte_pattern.finditer(text, *listed.span()))
                digits = "".join(f"{min(int(item[1], base), 255):02x}" for item in items)
                for start, stretch in enumerate(_stretches(digits)):
                    if stretch in self._stretches:
                        last = start + STRETCH - 1
                        yield items[start // 2].start(), items[last // 2].end()


def _stretches(text: str) -> Iterator[str]:
    return (text[start : start + STRETCH] for start in range(len(text) - STRETCH + 1))


def _parts(secret: str) -> Iterator[str]:
    """A program takes a URL, a connection string or a key file apart, and may show any piece."""
    secret = _PUBLIC_PREFIX.sub("", secret)
    fields = [field for field, is_name in _FIELD.findall(secret) if not is_name]
    for part in (secret, *secret.splitlines(), *_PASSWORD.findall(secret), *fields):
        yield from (part.strip(), unquote(part).strip())
        if _NUMBER.fullmatch(part):
            yield from _as_numbers(part)
    # In a short value, another case is more likely another word: python, Python.
    if len(secret) >= 2 * STRETCH:
        yield from (secret.lower(), secret.upper())


def _as_numbers(digits: str) -> Iterator[str]:
    """A conversion drops leading zeros, and may round, group digits or use an exponent."""
    if len(str(whole := int(digits.partition(".")[0]))) >= SHORTEST_SECRET:
        yield from (str(whole), f"{whole:,}")
    if len(approximate := repr(float(digits))) >= STRETCH or "e" in approximate:
        yield approximate


def _spellings(secret: str) -> Iterator[str]:
    data = secret.encode(errors="surrogateescape")
    yield from (secret, " ".join(secret.split()), repr(secret)[1:-1], data.hex())
    yield from (json.dumps(secret)[1:-1], json.dumps(secret, ensure_ascii=False)[1:-1])
    for encoded in (quote(data), quote(data, safe=""), quote_plus(data)):
        yield from (encoded, re.sub("%..", lambda escape: escape[0].lower(), encoded))
    for encode in (base64.b64encode, base64.urlsafe_b64encode):
        yield encode(data).decode()
        # Inside a longer text, such as `user:token`, it may start at any of three offsets.
        for offset, skipped in enumerate((0, 2, 3)):
            whole = (offset + len(data)) * 4 // 3
            yield encode(bytes(offset) + data).decode()[skipped:whole]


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
