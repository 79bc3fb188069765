"""The part of an observation that is worth keeping as evidence."""

import math
import re
from collections.abc import Iterator

from ledger.judge.matchers import Options, words_sought
from ledger.model.values import Json, clip, compact

LONGEST_TEXT = 4000
LONGEST_VALUE = 32_000


def lines_sought(text: str, options: Options) -> Iterator[tuple[int, str]]:
    """The number and text of each line where something that a matcher looks for begins."""
    patterns = [options["matches"]] if "matches" in options else []
    for words in words_sought(options, "contains", "lacks", "figure"):
        patterns.append(r"\s+".join(map(re.escape, words.split())))
    for pattern in patterns:
        number, counted = 1, 0
        for match in re.finditer(pattern, text):
            number += text.count("\n", counted, match.start())
            counted = match.start()
            start = text.rfind("\n", 0, counted) + 1
            lead = "…" if counted - start > 200 else ""
            line = text[max(start, counted - 200) : counted + 600].partition("\n")[0]
            yield number, clip(lead + line.strip(), 500)


def excerpt(value: Json, options: Options) -> Json:
    """A long text becomes the lines that were sought, and a large value its beginning."""
    if isinstance(value, str) and len(value) > LONGEST_TEXT:
        lines = dict.fromkeys(line for _, line in lines_sought(value, options))
        return clip("\n…\n".join(lines), LONGEST_TEXT) or clip(value, 400)
    text = compact(value)
    return clip(text, LONGEST_VALUE) if len(text) > LONGEST_VALUE else _finite(value)


def _finite(value: Json) -> Json:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_finite(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
