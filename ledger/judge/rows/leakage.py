"""Whether a query merely repeats the text that its target was indexed under."""

import re

from ledger.model.values import plain_words

# Chinese and Japanese have no spaces, so there each character is a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
_MOSTLY = 0.8


def _words(text: str) -> list[str]:
    return _WORD.findall(plain_words(text).casefold())


def repeats(query: str, indexed: str) -> bool:
    """It stands in the text word for word, or is mostly that text, in any order."""
    asked, stored = _words(query), _words(indexed)
    if not asked or not stored:
        return False
    if f" {' '.join(asked)} " in f" {' '.join(stored)} ":
        return True
    return len({*asked} & {*stored}) >= _MOSTLY * len({*asked, *stored})
