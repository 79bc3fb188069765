"""Takes secrets and local details out of what is about to be shown or recorded."""

import base64
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import quote, quote_plus

from ledger.model.values import Json, well_formed

SECRET = "<secret>"
# Shorter values, such as a flag's "1", would blot out ordinary text.
SHORTEST_SECRET = 4
_TOKEN = r"\bgh[pousr]_[A-Za-z0-9]{30,}|\bgithub_pat_\w{30,}"
_LOGIN = re.compile(r"(?<=://)(?!git@)[^/\s@\"'<>]+@")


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


class Scrubber:
    def __init__(self, secrets: Iterable[str], places: Mapping[str, str], scratch: str) -> None:
        """`places` maps paths and addresses to their stand-ins; `scratch` matches probe folders."""
        usable = {secret.strip() for secret in secrets if len(secret.strip()) >= SHORTEST_SECRET}
        forms = {form for secret in usable for form in _spellings(secret)}
        self._forms = sorted((f for f in forms if len(f) >= SHORTEST_SECRET), key=len, reverse=True)
        self._secrets = re.compile("|".join([*map(re.escape, self._forms), _TOKEN]))
        self._stand_ins = {place: name for place, name in places.items() if len(place) > 4}
        longest_first = map(re.escape, sorted(self._stand_ins, key=len, reverse=True))
        self._places = re.compile(rf"(?<![\w.-])(?:{'|'.join([scratch, *longest_first])})(?![\w-])")

    def __call__(self, value: Json) -> Json:
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, dict):
            return {self._text(key): self(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self(item) for item in value]
        return SECRET if type(value) is int and str(value) in self._forms else value

    def _text(self, text: str) -> str:
        if "://" in text:
            text = _LOGIN.sub("", text)
        text = self._secrets.sub(SECRET, text)
        text = self._places.sub(lambda found: self._stand_ins.get(found[0], "<probe>"), text)
        if "…" in text:
            text = "…".join(map(self._cut_ends, text.split("…")))
        return well_formed(text)

    def _cut_ends(self, piece: str) -> str:
        """Shortening a text for display may have cut through a secret or a path."""
        for whole in (*self._forms, *self._stand_ins):
            for length in range(min(len(whole), len(piece)), 2 * SHORTEST_SECRET - 1, -1):
                if piece.endswith(whole[:length]):
                    piece = piece[:-length] + self._stand_ins.get(whole, SECRET)
                    break
                if whole in self._forms and piece.startswith(whole[-length:]):
                    piece = SECRET + piece[length:]
                    break
        return piece
