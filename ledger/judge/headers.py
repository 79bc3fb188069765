"""`equals`, `contains` and `lacks` for the values of a metadata header."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from ledger.ecosystems.python import requirement_matching
from ledger.model.matchers import Expected, Matchers, words_of
from ledger.model.outcome import Judgement, Outcome
from ledger.model.values import brief, plain_words

MATCHERS = ("equals", "contains", "lacks")
# These parse as a package's name, but nobody means one.
_MARKER_NAME = re.compile(r"extra|os_name|sys_platform|(python|platform|implementation)_\w+")

Comparison = Callable[[str, str], bool]


@dataclass(frozen=True)
class Meaning:
    """How a header's value is compared with what a claim wrote. The first that can parse both."""

    same: Sequence[Comparison] = ()
    has: Sequence[Comparison] = ()


_REQUIREMENT = Meaning(
    [requirement_matching.same_requirement],
    [requirement_matching.requirement_has, requirement_matching.requirement_mentions],
)
MEANINGS = {
    "requires-dist": _REQUIREMENT,
    "provides-dist": _REQUIREMENT,
    "obsoletes-dist": _REQUIREMENT,
    "requires-python": Meaning(
        [requirement_matching.same_specifier], [requirement_matching.specifier_has]
    ),
    "provides-extra": Meaning([requirement_matching.same_name], [requirement_matching.same_name]),
    "name": Meaning([requirement_matching.same_name], [requirement_matching.name_has]),
}


def judge_header(name: str, values: Sequence[str], matchers: Matchers) -> list[Judgement]:
    """One judgement for each thing that is sought, in words that follow the header's name."""
    meaning = MEANINGS.get(name, Meaning())
    judgements = []
    if matchers.equals:
        judgements.append(_equals(values, matchers.equals, meaning))
    for words in words_of(matchers.contains):
        judgements.append(_search(values, words.strip(), meaning, wanted=True))
    for words in words_of(matchers.lacks):
        judgements.append(_search(values, words.strip(), meaning, wanted=False))
    return judgements


def _equals(values: Sequence[str], expected: Expected, meaning: Meaning) -> Judgement:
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


def _search(values: Sequence[str], words: str, meaning: Meaning, *, wanted: bool) -> Judgement:
    if_found, if_not = (Outcome.PASS, Outcome.FAIL) if wanted else (Outcome.FAIL, Outcome.PASS)
    for value in values:
        if _has(value, words, meaning):
            as_written = "" if value == words else f" (in {brief(value)})"
            return Judgement(if_found, f"contains {brief(words)}{as_written}")
    if meaning is _REQUIREMENT and re.fullmatch(r"[\w.-]+", words):
        for value in values:
            if _has_whole(value.casefold(), words.casefold()):
                doubt = f"names no package {brief(words)}, but has the word in {brief(value)}"
                return Judgement(Outcome.INCONCLUSIVE, f"{doubt}; use `matches` for such a part")
    glimpse = f": it is {_listed(values)}" if wanted else ""
    return Judgement(if_not, f"lacks {brief(words)}{glimpse}")


def _listed(values: Sequence[str]) -> str:
    return brief(list(values)) if values else "empty"


def _has(value: str, words: str, meaning: Meaning) -> bool:
    if meaning is _REQUIREMENT and _MARKER_NAME.fullmatch(words) and _has_whole(value, words):
        return True
    answer = _by_meaning(meaning.has, value, words)
    return _has_whole(value, words) if answer is None else answer


def _by_meaning(comparisons: Sequence[Comparison], value: str, written: str) -> bool | None:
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
