"""Text as a search compares it: without case or accents, and with unspaced scripts parted."""

import re
import unicodedata

# Scripts whose words are not parted by spaces, or have endings joined on:
# Thai and Lao, Hangul, kana, and Han.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1100-\u11ff\u3005-\u3007\u3040-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f"
    "\U00020000-\U0003ffff]"
)
# Unicode takes no stroke, hook or ligature apart, but it names them: "L WITH STROKE" is an l.
_VARIANT = re.compile(r"LATIN SMALL (?:LETTER|LIGATURE) (?:DOTLESS )?([A-Z]|AE|OE)(?: WITH .+)?")


def _latin_variants() -> dict[str, str]:
    whole = (c for c in map(chr, range(0x80, 0x250)) if not unicodedata.decomposition(c))
    named = {letter: _VARIANT.fullmatch(unicodedata.name(letter, "")) for letter in whole}
    return {letter: name[1].lower() for letter, name in named.items() if name}


# What people type for a character that has no decomposition. `static/site.js` is given this too.
TYPED_AS = {
    **_latin_variants(),
    "ß": "ss",
    "ð": "d",
    "þ": "th",
    "ς": "σ",
    **dict.fromkeys("\u2018\u2019\u201a\u02bc", "'"),
    **dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"'),
    **dict.fromkeys("\u2010\u2013\u2014\u2212", "-"),
}
_TYPED_AS = str.maketrans(TYPED_AS)
# The accents of Latin, Greek and Cyrillic, and the optional vowels of Hebrew and Arabic.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f]")


def folded(text: str) -> str:
    """As it is typed on any keyboard. A text and a query are both folded, and then compared."""
    plain = unicodedata.normalize("NFKD", text).lower().translate(_TYPED_AS)
    return " ".join(unicodedata.normalize("NFC", _ACCENTS.sub("", plain)).split())


def terms(query: str) -> list[str]:
    """Its words, and its phrases in quotes. A text matches if each is in it, once it is folded."""
    found = re.findall(r'"([^"]*)"?|([^ "]+)', folded(query))
    return [term for phrase, word in found if (term := phrase.strip() or word)]


def spaced(text: str) -> str:
    """Each character of such a script becomes a word, so that a phrase finds any run of them."""
    return _UNSPACED.sub(r" \g<0> ", text)


def indexed(text: str | None) -> str | None:
    """The text as written stays, for those who search the downloaded database."""
    if text and _UNSPACED.search(text):
        return f"{text}\n{spaced(text)}"
    return text
