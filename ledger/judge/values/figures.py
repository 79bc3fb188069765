"""Figures as people write them: 96.6%, 98 %, 18,282, 2.4x, 67k, 40-50x."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction

from msgspec import Struct
from msgspec.structs import replace

_GROUP_SPACES = "\u00a0\u2009\u202f"
_NUMBER = r"(?:(?:\d{1,3}(?:[,'’_]\d{3})+(?!\d)|\d+)(?:[.,]\d+)*|\.\d+)(?:[eE][-+]?\d{1,3}\b)?"
_UNIT = r"%|‰|°[CF]?|[A-Za-zµμ]+(?:/[A-Za-zµμ]+)?"
_FIGURE = re.compile(
    # Not inside a word or a longer number. Other scripts may touch a figure, as Chinese does.
    r"(?<![A-Za-z0-9_])(?<![0-9][.,])(?<![A-Za-z]\.(?=\d+\.\d))"
    r"(?P<sign>(?<![\w%)\]-])[-−](?=[$€£¥]?\.?\d))?(?P<currency>[$€£¥] ?)?"
    rf"(?P<low>{_NUMBER})"
    rf"(?:(?:\s?(?P<low_unit>{_UNIT}))??(?:[-–—~～]|\s[-–—~～]\s|\sto\s)[$€£¥]?(?P<high>{_NUMBER}))?"
    rf"(?:(?P<gap>[^\S\n]?)(?P<unit>{_UNIT}))?",
    re.ASCII,
)
_SPACED_THOUSANDS = re.compile(r"(?<![\d.,])\d{1,3}(?: \d{3})+(?![\d,])")
_DATE_OR_TIME = re.compile(r"(?<![\w@.])(\d{4}-\d\d-\d\d|\d\d?:\d\d(:\d\d)?)(?![\d%x]|[.,]\d)")
_WITH_MARGIN = re.compile(rf"(\d)(\s*(?:±|\+/-)\s*(?>{_NUMBER})\s?({_UNIT}))")
_SAME_UNITS = {"percent": "%", "pct": "%", "times": "x", "X": "x", "K": "k", "us": "μs"}
_SCALES = {"k": 10**3, "M": 10**6, "B": 10**9, "bn": 10**9}
_SCALES |= {"thousand": 10**3, "million": 10**6, "billion": 10**9}


class Figure(Struct, frozen=True):
    text: str
    # As text where it is no plain number, such as a version.
    numbers: tuple[Decimal | str, ...]
    unit: str = ""
    currency: str = ""
    # What follows, without spaces. Units in other scripts are found here, as in 5倍.
    tail: str = ""

    def is_stated_by(self, other: "Figure") -> bool:
        """A figure without a unit matches any unit, but 67 is not 67k."""
        if self.currency not in ("", other.currency) or not other.tail.startswith(self.tail):
            return False
        # "100 ms" is stated by "100 ms/file".
        theirs = other.unit if "/" in self.unit else other.unit.partition("/")[0]
        if self.unit in _SCALES or (not self.unit and theirs in _SCALES):
            return theirs not in ("%", "x") and self._scaled(self.unit) == other._scaled(theirs)
        if self.unit:
            return self.numbers == other.numbers and _same_unit(self.unit, theirs)
        # Without a unit, 3.10 may well be a version, and is not 3.1.
        return self.numbers == other.numbers and _decimals(self) == _decimals(other)

    def _scaled(self, unit: str) -> tuple[Decimal | str, ...]:
        scale = _SCALES.get(unit, 1)
        return tuple(n * scale if isinstance(n, Decimal) else n for n in self.numbers)


def _decimals(figure: Figure) -> list[str]:
    return [f"{n:f}".partition(".")[2] if isinstance(n, Decimal) else n for n in figure.numbers]


def _same_unit(one: str, other: str) -> bool:
    # Case tells MB from Mb, but not Tokens from tokens.
    return one == other or (len(one) > 2 and one.lower().rstrip("s") == other.lower().rstrip("s"))


def _normal(text: str) -> str:
    """Full-width digits, and the several signs for times and micro, made one."""
    text = re.sub(rf"(?<=\d)[{_GROUP_SPACES}](?=\d{{3}}(?!\d))", ",", text)
    # Superscripts are footnote marks, which NFKC would glue onto the number.
    text = re.sub("[⁰¹²³⁴-⁹]", " ", text.replace("，", "、"))
    return unicodedata.normalize("NFKC", text).replace("×", "x").replace("✕", "x")


def _number(text: str, negative: bool) -> Decimal | str:
    text = re.sub(r"['’_]", "", text)
    if re.fullmatch(r"[1-9]\d{0,2}((,\d{3})+|(,\d\d)+,\d{3})(\.\d+)?", text):
        text = text.replace(",", "")
    elif re.fullmatch(r"\d+,\d+", text):
        text = text.replace(",", ".")
    if not re.fullmatch(r"(\d*\.)?\d+([eE][-+]?\d+)?", text):
        return text
    return Decimal(f"-{text}" if negative else text)


def _scan(text: str) -> Iterator[Figure]:
    position = 0
    while match := _FIGURE.search(text, position):
        low, high, unit = _number(match["low"], bool(match["sign"])), match["high"], match["unit"]
        numbers: tuple[Decimal | str, ...] = (low,)
        end = match.end()
        if high and _is_range(match, low, upper := _number(high, False)):
            numbers = (low, upper)
        elif high:
            unit = match["low_unit"]
            end = match.end("low_unit" if unit else "low")
        unit = _SAME_UNITS.get(unit, unit or "")
        currency = (match["currency"] or "").strip()
        # A word after a figure may be its unit, but is not shown as part of it.
        is_word = end == match.end() and match["gap"] and len(unit) > 2 and "/" not in unit
        shown = text[match.start() : match.start("gap") if is_word else end]
        yield Figure(shown, numbers, unit, currency, "".join(text[end : end + 60].split()))
        position = end


def _is_range(match: re.Match[str], low: Decimal | str, high: Decimal | str) -> bool:
    """40-50x is a range. "From 96.6% to 84.2%" and "R@5 - 96.6%" hold two figures each."""
    joint = match.string[
        match.end("low_unit" if match["low_unit"] else "low") : match.start("high")
    ]
    if match["low_unit"] and (match["low_unit"] != match["unit"] or "to" in joint):
        return False
    if " " not in joint:
        return True
    labelled = match.string[max(match.start() - 1, 0) : match.start()] in ("@", "-", "#")
    return not labelled and isinstance(low, Decimal) and isinstance(high, Decimal) and low < high


def figures_in(text: str) -> list[Figure]:
    # The unit of "91.2 ± 0.4%" belongs to both numbers.
    text = _WITH_MARGIN.sub(r"\1 \3\2", _DATE_OR_TIME.sub(" ", _normal(text)))
    # "18 282" is one figure or two, so it is read both ways.
    joined = _SPACED_THOUSANDS.sub(lambda match: match[0].replace(" ", ","), text)
    return [*_scan(text), *(_scan(joined) if joined != text else ())]


def parse_figure(text: str) -> Figure:
    normal = re.sub(r"(?<=\d) (?=\d{3}(?!\d))", ",", _normal(text).strip().lstrip("~≈+"))
    figures, match = list(_scan(normal)), _FIGURE.match(normal)
    if len(figures) != 1 or not match:
        raise ValueError("write one figure, such as 96.6%, 18,282, 2.4x, 67k or 40-50x.")
    return replace(figures[0], tail="".join(normal[match.end() :].split()))


def states(text: str, written: str) -> bool:
    """Whether the figure `written` stands anywhere in the text."""
    wanted = parse_figure(written)
    return any(wanted.is_stated_by(figure) for figure in figures_in(text))


def rounds_to(value: float | Decimal | Fraction, written: str) -> bool:
    """Half up, at the precision that the figure is written with."""
    figure = parse_figure(written)
    if not all(isinstance(number, Decimal) for number in figure.numbers):
        return False
    low, high = Decimal(figure.numbers[0]), Decimal(figure.numbers[-1])
    with localcontext(prec=len(written) + 4000, Emax=MAX_EMAX, Emin=MIN_EMIN):
        if isinstance(value, Fraction):
            exact = Decimal(value.numerator) / value.denominator
        elif isinstance(value, float):
            # Twelve digits drop binary noise, so that 0.1 + 0.05 rounds as 0.15 does.
            is_long = len(high.as_tuple().digits) >= 12
            exact = Decimal(repr(value) if is_long else f"{value:.12g}")
        else:
            exact = Decimal(value)
        exact /= _SCALES.get(figure.unit, 1)
        # A share up to 1 is a fraction; a larger one can only be a percentage already.
        if figure.unit == "%" and (abs(exact) <= 1 or high > 100):
            exact *= 100
        # Far too large to round to it, and perhaps to be rounded at all.
        if exact and exact.adjusted() > max(low.adjusted(), high.adjusted()) + 1:
            return False
        return low <= exact.quantize(high if exact > high else low, ROUND_HALF_UP) <= high
