"""`equals`, `contains` and `lacks` for the values of a metadata header."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from ledger.ecosystems.interface import HeaderMeaning
from ledger.model.matchers import Expected, Matchers, words_of
from ledger.model.outcome import Judgement, Outcome
from ledger.model.values import brief, plain_words


def judge_header(
    meaning: HeaderMeaning, values: Sequence[str], matchers: Matchers
) -> list[Judgement]:
    """One judgement for each thing that is sought, in words that follow the header's name."""
    judgements = []
    if matchers.equals:
        judgements.append(_equals(values, matchers.equals, meaning))
    for words in words_of(matchers.contains):
        judgements.append(_search(values, words.strip(), meaning, wanted=True))
    for words in words_of(matchers.lacks):
        judgements.append(_search(values, words.strip(), meaning, wanted=False))
    return judgements


def _equals(values: Sequence[str], expected: Expected, meaning: HeaderMeaning) -> Judgement:
    def is_same(value: str, written: str) -> bool:
        answer = _by_meaning(meaning.same, value, written)
        return value.strip() == written.strip() if answer is None else answer

    sought = expected.words
    shown = brief(values[0]) if len(values) == 1 else _listed(values)
    if isinstance(expected.literal, list):
        # The order of a header's values means nothing.
        holds = all(any(is_same(value, one) for value in values) for one in sought)
        holds = holds and all(any(is_same(value, one) for one in sought) for value in values)
        wanted = brief(sought)
    else:
        equal = [value for value in values or [""] if is_same(value, sought[0])]
        holds, wanted = bool(equal), brief(sought[0])
        if equal and len(values) > 1:
            return Judgement(Outcome.PASS, f"has {brief(equal[0])}")
    if holds:
        return Judgement(Outcome.PASS, f"is {shown}")
    return Judgement(Outcome.FAIL, f"is {shown}, not {wanted}")


def _search(
    values: Sequence[str], words: str, meaning: HeaderMeaning, *, wanted: bool
) -> Judgement:
    if_found, if_not = (Outcome.PASS, Outcome.FAIL) if wanted else (Outcome.FAIL, Outcome.PASS)
    for value in values:
        if _has(value, words, meaning):
            as_written = "" if value == words else f" (in {brief(value)})"
            return Judgement(if_found, f"contains {brief(words)}{as_written}")
    if meaning.names_packages and re.fullmatch(r"[\w.-]+", words):
        for value in values:
            if _has_whole(value.casefold(), words.casefold()):
                doubt = f"names no package {brief(words)}, but has the word in {brief(value)}"
                return Judgement(Outcome.INCONCLUSIVE, f"{doubt}; use `matches` for such a part")
    glimpse = f": it is {_listed(values)}" if wanted else ""
    return Judgement(if_not, f"lacks {brief(words)}{glimpse}")


def _listed(values: Sequence[str]) -> str:
    return brief(list(values)) if values else "empty"


def _has(value: str, words: str, meaning: HeaderMeaning) -> bool:
    if meaning.keywords and meaning.keywords.fullmatch(words) and _has_whole(value, words):
        return True
    answer = _by_meaning(meaning.has, value, words)
    return _has_whole(value, words) if answer is None else answer


def _by_meaning(
    comparisons: Sequence[Callable[[str, str], bool]], value: str, written: str
) -> bool | None:
    for compare in comparisons:
        with suppress(ValueError):
            return compare(value.strip(), written.strip())
    return None


def _has_whole(value: str, words: str) -> bool:
    """So that "Python :: 3.1" is not found in "Python :: 3.10"."""
    words = plain_words(words)
    before = r"(?<![\w.-])" if words[:1].isalnum() else ""
    after = r"(?![\w-]|\.\w)" if words[-1:].isalnum() else ""
    return bool(re.search(before + re.escape(words) + after, plain_words(value)))
