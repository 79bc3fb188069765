"""Numbers, compared without passing through a float."""

import re
from decimal import MAX_EMAX, MIN_EMIN, Decimal, InvalidOperation, localcontext
from typing import Any

from ledger.model.typed import bare, core, kind_of
from ledger.model.values import NUMBER, Json, is_number, spelling, typed

_NUMERAL = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d{1,9})?")


def is_numeric(literal: Json) -> bool:
    return is_number(literal) or (isinstance(literal, dict) and NUMBER in literal)


def written(literal: Json) -> Decimal:
    """A claim's number, with every digit that its author gave."""
    try:
        return Decimal(spelling(literal))
    except InvalidOperation:  # 0x1F or .inf
        return Decimal(typed(literal))


def exact(value: Any) -> Any:
    """A Decimal or a Fraction, or None for what is no number. A float is what it prints as."""
    if kind_of(value) == "number":
        return core(value).exact
    number = bare(value)
    if not is_number(number):
        return None
    return Decimal(repr(number) if isinstance(number, float) else number)


def quantity(value: Any) -> Any:
    """As `exact`, but text that is a numeral counts, and NaN does not."""
    number, text = exact(value), bare(value)
    if number is None and isinstance(text, str) and _NUMERAL.fullmatch(text.strip()):
        return Decimal(text.strip())
    return number if number == number else None


def is_within(number: Any, centre: Decimal, distance: Json) -> bool:
    """In decimal, so that 0.3 is within 0.1 of 0.4."""
    if centre.is_nan():
        return False
    with localcontext(prec=4000, Emax=MAX_EMAX, Emin=MIN_EMIN):
        return bool(centre - written(distance) <= number <= centre + written(distance))


def may_have_lost_digits(limit: float, number: Any) -> bool:
    """A bound is stored as a float, which cannot tell this number from what the author wrote."""
    if not isinstance(limit, float) or len(written(limit).normalize().as_tuple().digits) < 16:
        return False
    return abs(number) < 10**308 and float(number) == limit and number != written(limit)
