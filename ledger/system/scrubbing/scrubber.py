"""Takes secrets and local details out of what is about to be shown or recorded."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate

from msgspec import Struct

from ledger.model.concealing import OwnRecord
from ledger.model.values import Json, is_number, well_formed
from ledger.system.scrubbing.secret_forms import STRETCH, HashedWords, SecretFinder

SECRET = "<secret>"
STAND_IN = re.compile("<(secret|python|home|tool|cache|local|index|workspace|probe)>")
_NOTHING = "(?!)"
# How far beyond a cut a path, a login or a link is looked for.
_CONTEXT = 4096
_LOGIN = re.compile(r"(?<=://)(?!git@)[^/\s\"'<>]+@")
# A script that builds an address has none of the password in it.
_PLACEHOLDER = re.compile(r"(^|:)(\$?\{[^{}]*\}|\$[A-Z_]+|%s)@$")
_GITHUB_TOKEN = re.compile(r"\b(gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,})")
# An index may call its signature anything, so a link to a release's file loses its whole query.
_FILE_QUERY = re.compile(r"\.(?:whl|gz|tgz|bz2|zip|metadata)\?([^\s\"'`<>)]+)")
_SIGNATURE = re.compile(
    r"[?&][\w-]{0,30}(?:token|sig|signature|credential|key|secret|password|auth|jwt)="
    r"((?=[\w%.~+/=-]*\d)[\w%.~+/=-]{16,})",
    re.IGNORECASE,
)
_ANY_QUERY = re.compile(r"(/[^\s/?]*\?)(?=[\w.-]+=|[\w%-]{16})[^\s\"'`<>)]+")


def without_queries(failure: str) -> str:
    """A failed download may have been sent on to any signed link, and names it."""
    return _ANY_QUERY.sub(rf"\1{SECRET}", failure)


class _Hidden(Struct, frozen=True):
    start: int
    end: int
    stand_in: str


class Scrubber:
    _shapes: tuple[re.Pattern[str], ...] = (_GITHUB_TOKEN, _SIGNATURE, _FILE_QUERY)

    def __init__(
        self,
        secrets: Iterable[str] = (),
        places: Mapping[str, str] = {},
        scratch: str = _NOTHING,
        redacted: Iterable[HashedWords] = (),
    ) -> None:
        """`places` maps paths and addresses to their stand-ins; `scratch` matches probe folders."""
        self._secrets, self._scratch = tuple(secrets), scratch
        self._redacted = tuple(redacted)
        self._finder = SecretFinder(self._secrets)
        self._stand_ins = {place: name for place, name in places.items() if len(place) > 4}
        longest_first = map(re.escape, sorted(self._stand_ins, key=len, reverse=True))
        self._places = re.compile(rf"(?<![\w.-])(?:{'|'.join([scratch, *longest_first])})(?![\w-])")

    def knowing(self, secrets: Iterable[str], redacted: Iterable[HashedWords] = ()) -> "Scrubber":
        """One that hides these as well."""
        secrets, redacted = [*self._secrets, *secrets], [*self._redacted, *redacted]
        return Scrubber(secrets, self._stand_ins, self._scratch, redacted)

    def for_written_text(self) -> "Scrubber":
        """One for claims and scripts, where a word that equals a secret is just a word.

        It still takes out this machine's paths, and what has the shape of a credential.
        """
        scrubber = Scrubber((), self._stand_ins, self._scratch)
        scrubber._shapes = (_GITHUB_TOKEN, _SIGNATURE)
        return scrubber

    def __call__(self, value: Json) -> Json:
        """Text, or the texts in a record of ours, whose keys stay."""
        if isinstance(value, str):
            return self.portion(value, 0, len(value))
        if isinstance(value, dict):
            return {k if k.isidentifier() else self(k): self(item) for k, item in value.items()}
        if isinstance(value, list | tuple):
            return [self(item) for item in value]
        return value

    def observed(self, value: Json) -> Json:
        """A vendor's value, in which a key or a number may be the secret too."""
        if isinstance(value, OwnRecord):
            return {key: self.observed(item) for key, item in value.items()}
        if isinstance(value, dict):
            return {self(key): self.observed(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            if all(type(item) is int for item in value):
                return self._observed_integers(value)
            return [self.observed(item) for item in value]
        if is_number(value) and self._is_secret_number(value):
            return SECRET
        return self(value)

    def _observed_integers(self, numbers: Sequence[int]) -> list[Json]:
        """They may be a secret's bytes, which no one of them shows."""
        texts = [f"{number} " for number in numbers]
        hidden = {at for span in self._secret_spans("".join(texts)) for at in range(*span)}
        ends = accumulate(map(len, texts))
        return [
            SECRET if hidden.intersection(range(end - len(text), end - 1)) else number
            for number, text, end in zip(numbers, texts, ends, strict=True)
        ]

    def _is_secret_number(self, number: float) -> bool:
        """A few digits after the point match by chance, as in a list of timings."""
        text = str(number)
        point = len(text.partition(".")[0])
        spans = self._secret_spans(text)
        return any(start < point or end - start >= STRETCH for start, end in spans)

    def portion(self, text: str, start: int, end: int) -> str:
        """`text[start:end]`, with a stand-in for all that is hidden, even if cut through."""
        offset = max(start - _CONTEXT, 0)
        text, position, end = text[offset : end + _CONTEXT], start - offset, end - offset
        pieces = []
        for hidden in _merged(self._hidden_in(text)):
            if hidden.end > position and hidden.start < end:
                pieces += [text[position : hidden.start], hidden.stand_in]
                position = hidden.end
        return well_formed("".join([*pieces, text[position:end]]))

    def _secret_spans(self, text: str) -> Iterator[tuple[int, int]]:
        yield from self._finder.spans(text)
        for words in self._redacted:
            yield from words.spans(text)

    def _hidden_in(self, text: str) -> Iterator[_Hidden]:
        for start, end in self._secret_spans(text):
            yield _Hidden(start, end, SECRET)
        for found in self._places.finditer(text):
            yield _Hidden(*found.span(), self._stand_ins.get(found[0], "<probe>"))
        for found in _LOGIN.finditer(text) if "://" in text else ():
            if not _PLACEHOLDER.search(found[0]):
                yield _Hidden(*found.span(), "")
        for shape in self._shapes if _may_have_a_shape(text) else ():
            for found in shape.finditer(text):
                yield _Hidden(*found.span(1), SECRET)
        # Text may be scrubbed twice, and a password may well be "secret".
        for found in STAND_IN.finditer(text):
            yield _Hidden(*found.span(), found[0])


def _may_have_a_shape(text: str) -> bool:
    """Most texts have none, and this is much quicker than searching them."""
    return "?" in text or "&" in text or "gh" in text or "github_pat_" in text


def _merged(spans: Iterable[_Hidden]) -> list[_Hidden]:
    """Of two that overlap, one that holds the other keeps its stand-in."""
    merged: list[_Hidden] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not merged or span.start >= merged[-1].end:
            merged.append(span)
        elif span.end > merged[-1].end:
            merged[-1] = _Hidden(merged[-1].start, span.end, SECRET)
    return merged
