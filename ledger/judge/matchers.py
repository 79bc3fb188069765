"""The matchers that judge a value. Each says what it saw, in words that follow the value's name."""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping
from decimal import Decimal

from ledger.judge.patterns import spans_of
from ledger.model.concealing import portion
from ledger.model.outcome import Judgement, Outcome
from ledger.model.values import (
    NUMBER,
    PAIRS,
    Json,
    brief,
    clip,
    compact,
    count,
    fold,
    is_number,
    spelling,
    typed,
)

Options = Mapping[str, Json]
_NUMERAL = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
_TYPOGRAPHY = str.maketrans("‘’“”", "''\"\"", "\u00ad\u200b\ufe0f")


def _decided(holds: bool, reason: str) -> Judgement:
    return Judgement(Outcome.PASS if holds else Outcome.FAIL, reason)


def _undecided(reason: str) -> Judgement:
    return Judgement(Outcome.INCONCLUSIVE, reason)


def plain_words(text: str) -> str:
    """Text without the differences that a reader does not see."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY)
    return fold(text)


def words_sought(options: Options, *names: str) -> list[str]:
    """What these matchers look for, as it was written. Each takes one thing, or a list."""
    given = (options.get(name, []) for name in names)
    return [
        spelling(item) for some in given for item in (some if isinstance(some, list) else [some])
    ]


def _as_number(value: Json) -> int | float | None:
    if isinstance(value, str) and _NUMERAL.fullmatch(value.strip()):
        return float(value)
    return value if is_number(value) and value == value else None


def is_equal(value: Json, literal: Json) -> bool:
    if is_number(literal) or (isinstance(literal, dict) and NUMBER in literal):
        if isinstance(value, str):
            return value.strip() == spelling(literal)
        number = typed(literal)
        return is_number(value) and (value == number or (value != value and number != number))
    if isinstance(literal, list):
        same_length = isinstance(value, list) and len(value) == len(literal)
        return same_length and all(map(is_equal, value, literal))
    if isinstance(literal, dict):
        # Observed keys became text on their way into JSON.
        wanted = {spelling(key): item for key, item in literal.get(PAIRS, literal.items())}
        same_keys = isinstance(value, dict) and value.keys() == wanted.keys()
        return same_keys and all(is_equal(value[key], item) for key, item in wanted.items())
    return type(value) is type(literal) and value == literal


def equals(value: Json, literal: Json, options: Options) -> Judgement:
    is_spelled = isinstance(literal, dict) and NUMBER in literal
    wanted = spelling(literal) if is_spelled else brief(typed(literal))
    if "within" not in options:
        holds = is_equal(value, literal)
    elif (number := _as_number(value)) is None:
        return _undecided(f"is {brief(value)}, which is not a number")
    else:
        # In decimal, so that 0.3 is within 0.1 of 0.4.
        distance = abs(Decimal(str(number)) - Decimal(str(typed(literal))))
        holds = distance <= Decimal(str(options["within"]))
        wanted = f"within {options['within']} of {wanted}"
        if holds:
            return _decided(True, f"is {brief(value)}, {wanted}")
    shown = brief(value)
    if isinstance(value, str) and not holds and shown == wanted:
        shown = clip(compact(value))  # They differ in white space alone.
    return _decided(holds, f"is {shown}" if holds else f"is {shown}, not {wanted}")


def _search(value: Json, literal: Json) -> list[tuple[str, bool]] | None:
    """For each thing sought, whether it is there. None where there is nothing to search."""
    several = literal if isinstance(literal, list) else [literal]
    if isinstance(value, str):
        text = plain_words(value)
        return [(brief(words), plain_words(words) in text) for words in map(spelling, several)]
    if not isinstance(value, list):
        return None
    if any(is_equal(item, literal) for item in value):
        several = [literal]
    return [
        (brief(typed(sought)), any(is_equal(item, sought) for item in value)) for sought in several
    ]


def _unsearchable(value: Json) -> Judgement:
    advice = "; pick a part with `path`, or use `has_field`" if isinstance(value, dict) else ""
    return _undecided(f"is {brief(value, 80)}, which is neither text nor a list{advice}")


def _glimpse(value: Json) -> str:
    return f": it is {brief(value)}" if isinstance(value, list) or len(value) <= 200 else ""


def contains(value: Json, literal: Json, options: Options) -> Judgement:
    if (found := _search(value, literal)) is None:
        return _unsearchable(value)
    if absent := [sought for sought, there in found if not there]:
        return _decided(False, f"lacks {', '.join(absent)}{_glimpse(value)}")
    return _decided(True, f"contains {', '.join(dict(found))}")


def lacks(value: Json, literal: Json, options: Options) -> Judgement:
    if (found := _search(value, literal)) is None:
        return _unsearchable(value)
    if not (value.strip() if isinstance(value, str) else value):
        return _undecided("is empty, and what is empty lacks everything")
    if present := [sought for sought, there in found if there]:
        return _decided(False, f"contains {', '.join(present)}")
    return _decided(True, f"lacks {', '.join(dict(found))}")


def matches(value: Json, pattern: str, options: Options) -> Judgement:
    if not (isinstance(value, str) or is_number(value)):
        return _undecided(f"is {brief(value, 80)}, which is not text")
    if spans := spans_of(pattern, str(value), 1):
        return _decided(True, f"has {brief(portion(str(value), *spans[0]))}, matching /{pattern}/")
    return _decided(False, f"has no match for /{pattern}/{_glimpse(str(value))}")


def _bound(words: str, otherwise: str, holds: Callable[[float, float], bool]) -> "Matcher":
    def match(value: Json, limit: float, options: Options) -> Judgement:
        if (number := _as_number(value)) is None:
            return _undecided(f"is {brief(value, 80)}, which is not a number")
        within = holds(number, limit)
        return _decided(within, f"is {brief(value)}, {words if within else otherwise} {limit}")

    return match


def _field(wanted: bool) -> "Matcher":
    def match(value: Json, names: list[str], options: Options) -> Judgement:
        records = value if isinstance(value, list) else [value]
        if not records or value == {}:
            return _undecided("has no records to look at")
        if not all(isinstance(record, dict) for record in records):
            return _undecided(f"is {brief(value, 80)}, which is not a mapping or a list of them")
        good = sum(all((name in record) == wanted for name in names) for record in records)
        having = good if wanted else len(records) - good
        fields = ", ".join(names)
        keys = f" (keys: {clip(', '.join(records[0]))})" if not having else ""
        if isinstance(value, list):
            reason = f"has {fields} in {having} of {count(len(records), 'record')}{keys}"
        else:
            reason = f"has {fields}" if having else f"has no {fields}{keys}"
        if 0 < good < len(records):
            return Judgement(Outcome.PARTIAL, reason)
        return _decided(good > 0, reason)

    return match


def figure(value: Json, written: str, options: Options) -> Judgement:
    from ledger.judge.figures import figures_in, rounds_to, states

    if isinstance(value, str):
        if states(value, written):
            return _decided(True, f"states {written}")
        # The digits in a secret are no figures to list.
        shown = figures_in(portion(value, 0, len(value)))
        others = list(dict.fromkeys(found.text for found in shown))
        seen = f" (it has {', '.join(others) or 'no figure'})" if len(others) <= 8 else ""
        return _decided(False, f"does not state {written}{seen}")
    if not is_number(value) or not math.isfinite(value):
        return _undecided(f"is {brief(value, 80)}, which is neither text nor a number")
    holds = rounds_to(value, written)
    return _decided(
        holds, f"is {value:.6g}, which {'rounds' if holds else 'does not round'} to {written}"
    )


Matcher = Callable[[Json, Json, Options], Judgement]
MATCHERS: dict[str, Matcher] = {
    "equals": equals,
    "contains": contains,
    "lacks": lacks,
    "matches": matches,
    "at_least": _bound("at least", "less than", lambda number, limit: number >= limit),
    "at_most": _bound("at most", "more than", lambda number, limit: number <= limit),
    "has_field": _field(wanted=True),
    "lacks_field": _field(wanted=False),
    "figure": figure,
}
