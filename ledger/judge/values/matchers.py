"""The matchers that judge a value. Each says what it saw, in words that follow the value's name."""

import builtins
import collections.abc
import numbers
import operator
from collections.abc import Callable, Collection, Iterator, Sequence
from decimal import Decimal
from typing import Any

from ledger.judge.values.answers import Answer, Doubt, any_of
from ledger.judge.values.equality import compare, encodings
from ledger.model.concealing import portion
from ledger.model.matchers import Matchers
from ledger.model.numbers import exact, is_numeric, may_have_lost_digits, quantity, written
from ledger.model.outcome import Judgement, Outcome
from ledger.model.typed import Typed, bare, by_key, core, items_of, kind_of
from ledger.model.values import (
    Json,
    brief,
    clip,
    compact,
    count,
    is_number,
    plain_words,
    spelling,
    typed,
)
from ledger.system.patterns import spans_of

# Words for a type that are not the name of its class.
_LOOSE_NAMES = {"string": "str", "text": "str", "integer": "int", "boolean": "bool"}
_LOOSE_NAMES |= {"array": "ndarray", "null": "nonetype"}


def apply_matchers(value: Json, matchers: Matchers) -> Iterator[Judgement]:
    """One judgement for each matcher that the claim uses."""
    if matchers.equals:
        yield _equals(value, matchers.equals.literal, matchers.within)
    if matchers.contains:
        yield _contains(value, matchers.contains.literal)
    if matchers.lacks:
        yield lacks(value, matchers.lacks.literal)
    if matchers.matches:
        yield _matches(value, matchers.matches)
    if matchers.at_least is not None:
        yield _bounded(value, matchers.at_least, operator.ge, "at least", "less than")
    if matchers.at_most is not None:
        yield _bounded(value, matchers.at_most, operator.le, "at most", "more than")
    if matchers.has_field:
        yield _has_fields(value, matchers.has_field, wanted=True)
    if matchers.lacks_field:
        yield _has_fields(value, matchers.lacks_field, wanted=False)
    if matchers.figure:
        yield _figure(value, matchers.figure)
    if matchers.type:
        yield _has_type(value, matchers.type)


def _classes_of(value: Any) -> Sequence[str]:
    """Its own class first."""
    if isinstance(value, Typed):
        return value.classes
    abstract = [getattr(collections.abc, n) for n in collections.abc.__all__ if n != "ByteString"]
    abstract += [getattr(numbers, name) for name in numbers.__all__]
    bases = [*type(value).__mro__, *(base for base in abstract if isinstance(value, base))]
    return [f"{base.__module__}.{base.__name__}" for base in bases]


def _is_instance(value: Any, name: str) -> Answer:
    package, _, short = name.rpartition(".")
    package = package.split(".")[0]
    if short == "None":
        short = "NoneType"
    if not package and isinstance(getattr(builtins, short, None), type):
        package = "builtins"
    classes = _classes_of(value)
    if not classes:
        return Doubt("its class is not known")
    answer: Answer = False
    for cls in classes:
        owner, own_name = cls.split(".")[0].lstrip("_"), cls.rpartition(".")[2]
        # Classes are often defined in one module and known by the name of another.
        if own_name == short and package in ("", owner, "types", "typing"):
            return True
        if own_name.lower() != _LOOSE_NAMES.get(short.lower(), short.lower()):
            continue
        if own_name != short or "builtins" not in (package, owner):
            answer = Doubt(f"{name} may be another name for {cls.removeprefix('builtins.')}")
    return answer


def _texts_of(value: Any) -> list[str]:
    """The ways in which a value reads as text; none if it is no text."""
    text, kind = bare(value), kind_of(value)
    if kind == "number":
        return [core(value).also[0]]
    if not isinstance(text, str) or kind in ("opaque", "unread"):
        return []
    if kind == "time":
        return [text, *core(value).also[:1]]
    if kind == "bytes" and _is_binary(value):
        return [core(value).exact.decode("latin-1")]
    return [text]


def _is_binary(value: Any) -> bool:
    """Bytes that are not UTF-8."""
    return kind_of(value) == "bytes" and bare(value).encode() != core(value).exact


def _search(value: Any, literal: Json) -> list[tuple[str, Answer]] | None:
    """For each thing sought, whether it is there. None where there is nothing to search."""
    several = literal if isinstance(literal, list) else [literal]
    if kind_of(value) == "bytes":
        return [(brief(spelling(sought)), _in_bytes(value, sought)) for sought in several]
    if kind_of(value) != "number" and (texts := list(map(plain_words, _texts_of(value)))):
        return [
            (brief(words), any(plain_words(words) in text for text in texts))
            for words in map(spelling, several)
        ]
    if (items := items_of(value)) is None:
        return None
    if isinstance(literal, list) and any(compare(item, literal) for item in items):
        several = [literal]
    return [(brief(typed(sought)), _in_items(value, items, sought)) for sought in several]


def _in_items(value: Any, items: list[Any], sought: Json) -> Answer:
    found = any_of(compare(item, sought) for item in items)
    has_labels = kind_of(value) in ("series", "record")
    may_be_label = found is False and has_labels and isinstance(sought, str)
    if may_be_label and any(compare(key, sought) for key, _ in core(value).pairs):
        return Doubt("that is one of its labels; use `has_field`")
    return found


def _in_bytes(value: Any, sought: Json) -> Answer:
    data, words = core(value).exact, spelling(sought)
    as_bytes = any(form in data for form in encodings(words))
    if not _is_binary(value):
        if plain_words(words) in plain_words(bare(value)):
            return True
        if as_bytes:
            return Doubt("it has those bytes, but as UTF-8 not those letters")
        return False
    if type(sought) is int and 0 <= sought < 256 and (sought in data) != as_bytes:
        return Doubt(f'{sought} may be a byte or digits; write a byte as "\\x{sought:02x}"')
    # Unquoted, YAML leaves \xcc as four signs, which is how it is shown.
    return as_bytes or ("\\x" in words and words in repr(data))


def _decided(holds: bool, reason: str) -> Judgement:
    return Judgement(Outcome.PASS if holds else Outcome.FAIL, reason)


def _undecided(reason: str) -> Judgement:
    return Judgement(Outcome.INCONCLUSIVE, reason)


def _equals(value: Json, literal: Json, within: float | None) -> Judgement:
    wanted = clip(spelling(literal)) if is_numeric(literal) else brief(typed(literal))
    shown = brief(value)
    is_no_number = within is not None and exact(value) is None and quantity(value) is None
    if is_no_number and is_numeric(literal):
        return _undecided(f"is {shown}, which is not a number")
    holds = compare(value, literal, within)
    if isinstance(holds, Doubt):
        return _undecided(f"is {shown}, which may or may not be {wanted}: {holds.reason}")
    if within is not None:
        return _decided(holds, f"is {shown}, {'' if holds else 'not '}within {within} of {wanted}")
    if holds:
        return _decided(True, f"is {shown}")
    if isinstance(bare(value), str) and shown == wanted:
        shown = clip(compact(value))  # They differ in white space alone.
    return _decided(False, f"is {shown}, not {wanted}")


def _has_type(value: Json, names: Sequence[str]) -> Judgement:
    holds = any_of(_is_instance(value, name) for name in names)
    if isinstance(holds, Doubt):
        return _undecided(f"is {brief(value, 80)}: {holds.reason}")
    own, wanted = _classes_of(value)[0].removeprefix("builtins."), " or ".join(names)
    if not holds:
        return _decided(False, f"is of type {own}, not {wanted}")
    return _decided(True, f"is of type {wanted}")


def _unsearchable(value: Json) -> Judgement:
    reason = f"is {brief(value, 80)}, which is neither text nor a list"
    if isinstance(bare(value), dict):
        reason += "; pick a part with `path`, or use `has_field`"
    return _undecided(reason)


def _glimpse(value: Json) -> str:
    is_long_text = isinstance(bare(value), str) and len(bare(value)) > 200
    return "" if is_long_text else f": it is {brief(value)}"


def _doubted(value: Json, found: list[tuple[str, bool | Doubt]]) -> Judgement | None:
    for sought, there in found:
        if isinstance(there, Doubt):
            return _undecided(f"is {brief(value, 80)}, which may contain {sought}: {there.reason}")
    return None


def _contains(value: Json, literal: Json) -> Judgement:
    if (found := _search(value, literal)) is None:
        return _unsearchable(value)
    if absent := [sought for sought, there in found if there is False]:
        return _decided(False, f"lacks {', '.join(absent)}{_glimpse(value)}")
    return _doubted(value, found) or _decided(True, f"contains {', '.join(dict(found))}")


def lacks(value: Json, literal: Json) -> Judgement:
    """The matcher `lacks`, which an empty value does not pass by default."""
    if (found := _search(value, literal)) is None:
        return _unsearchable(value)
    content = bare(value)
    if not (content.strip() if isinstance(content, str) else content):
        return _undecided("is empty, and what is empty lacks everything")
    if present := [sought for sought, there in found if there]:
        return _decided(False, f"contains {', '.join(present)}")
    return _doubted(value, found) or _decided(True, f"lacks {', '.join(dict(found))}")


def _matches(value: Json, pattern: str) -> Judgement:
    texts = _texts_of(value)
    if not texts and is_number(bare(value)):
        texts = [str(bare(value))]
    if not texts or (_is_binary(value) and not pattern.isascii()):
        return _undecided(f"is {brief(value, 80)}, which is not text")
    for text in texts:
        if spans := spans_of(pattern, text, 1):
            # Read a byte at a time, a secret's UTF-8 would not be recognised.
            found = "bytes" if _is_binary(value) else brief(portion(text, *spans[0]))
            return _decided(True, f"has {found}, matching /{pattern}/")
    return _decided(False, f"has no match for /{pattern}/{_glimpse(value)}")


def _bounded(
    value: Json, limit: float, holds: Callable[[Decimal, Decimal], bool], inside: str, outside: str
) -> Judgement:
    if (number := quantity(value)) is None:
        return _undecided(f"is {brief(value, 80)}, which is not a number")
    if may_have_lost_digits(limit, number):
        return _undecided(f"is {brief(value)}, and a bound keeps too few digits to tell")
    if holds(number, written(limit)):
        return _decided(True, f"is {brief(value)}, {inside} {clip(str(limit))}")
    return _decided(False, f"is {brief(value)}, {outside} {clip(str(limit))}")


def _field_names(value: Json) -> Collection[str] | None:
    value = core(value)
    if kind_of(value) in ("record", "object"):
        return [*(name for name, _ in value.pairs), *value.attributes]
    if kind_of(value) == "series":
        return by_key(value.pairs)
    return bare(value) if isinstance(bare(value), dict) else None


def _has_fields(value: Json, names: Sequence[str], *, wanted: bool) -> Judgement:
    is_several = isinstance(bare(value), list)
    found = [_field_names(record) for record in (bare(value) if is_several else [value])]
    # A series is a record by its labels, unless it holds records.
    if kind_of(value) == "series" and None in found:
        is_several, found = False, [_field_names(value)]
    records = [fields for fields in found if fields is not None]
    if not found or bare(value) == {}:
        return _undecided("has no records to look at")
    if len(records) < len(found):
        return _undecided(f"is {brief(value, 80)}, which is not a mapping or a list of them")
    good = sum(all((name in record) == wanted for name in names) for record in records)
    having = good if wanted else len(records) - good
    fields = ", ".join(names)
    keys = f" (keys: {clip(', '.join(records[0]))})" if not having and records[0] else ""
    if is_several:
        reason = f"has {fields} in {having} of {count(len(records), 'record')}{keys}"
    else:
        reason = f"has {fields}" if having else f"has no {fields}{keys}"
    if 0 < good < len(records):
        return Judgement(Outcome.PARTIAL, reason)
    return _decided(good > 0, reason)


def _figure(value: Json, stated: str) -> Judgement:
    from ledger.judge.values.figures import rounds_to

    number = exact(value)
    if number is None and not _is_binary(value) and (texts := _texts_of(value)):
        return _figure_in_text(texts[0], stated)
    if number is None or (isinstance(number, Decimal) and not number.is_finite()):
        return _undecided(f"is {brief(value, 80)}, which is neither text nor a number")
    shown = brief(value, 40)
    if isinstance(core(value), float):
        number, shown = core(value), f"{core(value):.6g}"
    if rounds_to(number, stated):
        return _decided(True, f"is {shown}, which rounds to {stated}")
    return _decided(False, f"is {shown}, which does not round to {stated}")


def _figure_in_text(text: str, stated: str) -> Judgement:
    from ledger.judge.values.figures import figures_in, states

    if states(text, stated):
        return _decided(True, f"states {stated}")
    # The digits in a secret are no figures to list.
    others = list(dict.fromkeys(f.text for f in figures_in(portion(text, 0, len(text)))))
    reason = f"does not state {stated}"
    if len(others) <= 8:
        reason += f" (it has {', '.join(others) or 'no figure'})"
    return _decided(False, reason)
