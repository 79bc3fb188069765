"""Full-text search for scripts whose words are not parted by spaces, or have endings joined on."""

import re

# Thai and Lao, Hangul, kana, and Han.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1100-\u11ff\u3005-\u3007\u3040-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f"
    "\U00020000-\U0003ffff]"
)


def spaced(text: str) -> str:
    """Each such character becomes a word, so that a phrase finds any run of them."""
    return _UNSPACED.sub(r" \g<0> ", text)


def indexed(text: str | None) -> str | None:
    """The text as written stays, for those who search the downloaded database."""
    if text and _UNSPACED.search(text):
        return f"{text}\n{spaced(text)}"
    return text
