"""The part of an observation that is worth keeping as evidence."""

import math
import re
from collections.abc import Iterator
from itertools import islice

from ledger.model.concealing import portion
from ledger.model.matchers import Matchers
from ledger.model.typed import Typed, plain
from ledger.model.values import Json, clip, compact
from ledger.system.patterns import spans_of

LONGEST_TEXT = 4000
LONGEST_VALUE = 32_000
MOST_MATCHES = 1000


def lines_sought(text: str, matchers: Matchers) -> Iterator[tuple[int, str]]:
    """The number and text of each line where something that a matcher looks for begins."""
    for starts in _starts_sought(text, matchers):
        number, counted = 1, 0
        for found in starts:
            number += text.count("\n", counted, found)
            counted = found
            line_start = text.rfind("\n", 0, found) + 1
            start = max(line_start, found - 200)
            end = start + len(text[start : found + 600].partition("\n")[0])
            lead = "…" if start > line_start else ""
            yield number, clip(lead + portion(text, start, end).strip(), 500)


def _starts_sought(text: str, matchers: Matchers) -> Iterator[list[int]]:
    if matchers.matches:
        yield [start for start, _ in spans_of(matchers.matches, text, MOST_MATCHES)]
    for words in matchers.words_sought:
        found = re.finditer(r"\s+".join(map(re.escape, words.split())), text)
        yield [match.start() for match in islice(found, MOST_MATCHES)]


def excerpt(value: Json, matchers: Matchers) -> Json:
    """A long text becomes the lines that were sought, and a large value its beginning."""
    if isinstance(value, Typed):
        value = plain(value)
    if isinstance(value, str) and len(value) > LONGEST_TEXT:
        lines: dict[str, None] = {}
        for _, line in lines_sought(value, matchers):
            lines[line] = None
            if sum(map(len, lines)) > LONGEST_TEXT:
                break
        return clip("\n…\n".join(lines), LONGEST_TEXT) or clip(value, 400)
    text = compact(value)
    return clip(text, LONGEST_VALUE) if len(text) > LONGEST_VALUE else _finite(value)


def _finite(value: Json) -> Json:
    """JSON has no NaN or infinity."""
    if isinstance(value, Typed):
        value = plain(value)
    if isinstance(value, dict):
        return type(value)({key: _finite(item) for key, item in value.items()})
    if isinstance(value, list):
        return [_finite(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
