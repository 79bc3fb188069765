"""What a CSV cell holds, whichever sign marks its decimals."""

import re

from ledger.model.values import Json

_WORDS = {"": None, "null": None, "none": None, "true": True, "false": False, "nan": float("nan")}


def _numeral(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{group} '\xa0\u202f]\d{{3}})+|\d+"
    return re.compile(
        rf"[-+−]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?\s?%?"
    )


_NUMERALS = {"point": _numeral(".", ","), "comma": _numeral(",", ".")}


class Ambiguous(str):
    """A cell such as 1,234 in a file that never shows which sign is its decimal one."""


def is_numeral(cell: str) -> bool:
    return bool(fitting_marks(cell))


def rough_value(cell: str) -> float | None:
    """Good enough to spot a total by: an ambiguous 1,234 is taken for thousands."""
    if cell.replace(".", "", 1).isdecimal():
        return float(cell)
    if not (fits := fitting_marks(cell)):
        return None
    return float(_digits(cell, fits[0]))


def fitting_marks(cell: str) -> list[str]:
    if cell[:1].isalpha():
        return []
    return [mark for mark, numeral in _NUMERALS.items() if numeral.fullmatch(cell)]


def typed(cell: str, mark: str | None) -> Json:
    if not (fits := fitting_marks(cell)):
        return _WORDS.get(cell.lower(), cell)
    if mark in _NUMERALS and mark not in fits:
        return cell
    if len(fits) > 1 and mark not in _NUMERALS and ("," in cell or ("." in cell and not mark)):
        return Ambiguous(cell)
    digits = _digits(cell, mark if mark in fits else fits[0])
    if cell.endswith("%"):
        return float(digits) / 100
    return int(digits) if digits.lstrip("+-").isdigit() and len(digits) < 100 else float(digits)


def _digits(cell: str, mark: str) -> str:
    if mark == "comma":
        cell = cell.replace(".", "").replace(",", ".")
    return re.sub(r"[^\d.eE+-]", "", cell.replace("−", "-"))
