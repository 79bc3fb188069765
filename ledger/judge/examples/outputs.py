"""Compares the output that an example shows with the one that came."""

import ast
import math
import re
import warnings
from collections.abc import Sequence
from decimal import Decimal

_LONGEST_PARSED = 20_000
_MOST_UNORDERED = 200
_TOKEN = re.compile(r"(?<![\w.])\d+\.\d+(?:e[-+]?\d+)?(?![\w.])|\w+|\S")
_FLOAT = re.compile(r"\d+\.\d+(e[-+]?\d{1,3})?")
# What differs between runs, or between Pythons, for the same value.
_RESPELLINGS = (
    (re.compile(r"(?m)^[ \t]*<BLANKLINE>[ \t]*$"), ""),
    (re.compile(r"(?<=\bat )0x[0-9a-fA-F.]+|\b0x[0-9a-f]{12}\b"), "0x0"),
    (re.compile(r"""(?<![\w'"])u(?=['"][^,:)\]}])|(?<=[(\[{ ])u(?=''|"")"""), ""),
    (re.compile(r"""(?<![\w'".])(\d+)L(?=[,)\]}]|$)"""), r"\1"),
    (re.compile(r"<type '"), "<class '"),
    (re.compile(r"\b__main__\."), ""),
)


def tidy(output: str) -> str:
    for pattern, replacement in _RESPELLINGS:
        output = pattern.sub(replacement, output)
    return "\n".join(line.rstrip() for line in output.strip().split("\n"))


def tokens(output: str) -> list[str]:
    return _TOKEN.findall(output)


def expression(output: str) -> ast.expr | None:
    """The output as Python, which is parsed and never run."""
    if len(output) > _LONGEST_PARSED:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(output, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def value_in(output: str) -> ast.expr | None:
    """Only what looks like the echo of a value: `2020-10-12` and `done` parse too."""
    node = expression(output)
    signed = node.operand if isinstance(node, ast.UnaryOp) else node
    echoes = ast.Constant | ast.List | ast.Tuple | ast.Set | ast.Dict | ast.Call | ast.Attribute
    return node if isinstance(signed, echoes) else None


def agree(shown: str, came: str, *, dots: bool = True, decimals: int = 2) -> bool:
    """Both are tidy. A float that is shown with at least `decimals` places may be rounded."""
    if shown == came or (dots and _fits_dots(shown, came)):
        return True
    left, right = value_in(shown), value_in(came)
    if left and right:
        return _Values(dots, decimals).same(left, right)
    words, others = tokens(re.sub(r"(?m)  +# .*$", "", shown)), tokens(came)
    if len(words) != len(others):
        return False
    return all(a == b or _is_rounded(a, b, decimals) for a, b in zip(words, others, strict=True))


def _fits_dots(shown: str, came: str) -> bool:
    if "..." not in shown:
        return False
    first, *middle, last = "".join(shown.split()).split("...")
    rest = "".join(came.split())
    if not rest.startswith(first):
        return False
    rest = rest[len(first) :]
    for piece in filter(None, middle):
        _, found, rest = rest.partition(piece)
        if not found:
            return False
    return rest.endswith(last)


def _is_rounded(shown: str, came: str, decimals: int) -> bool:
    if not (_FLOAT.fullmatch(shown) and _FLOAT.fullmatch(came)):
        return False
    if math.isclose(float(shown), float(came), rel_tol=1e-12):
        return True
    if len(shown.partition("e")[0].partition(".")[2]) < decimals:
        return False
    last_place = Decimal(1).scaleb(int(Decimal(shown).as_tuple().exponent))
    return abs(Decimal(shown) - Decimal(came)) <= last_place / 2


class _Values:
    def __init__(self, dots: bool, decimals: int) -> None:
        self._dots, self._decimals = dots, decimals

    def same(self, shown: object, came: object) -> bool:
        shown, came = _modern(shown), _modern(came)
        if isinstance(shown, ast.Constant) and shown.value is ... and self._dots:
            return True
        if type(shown) is not type(came):
            return False
        if isinstance(shown, ast.Constant) and isinstance(came, ast.Constant):
            return self._same_constant(shown.value, came.value)
        if isinstance(shown, ast.Set) and isinstance(came, ast.Set):
            return self._same_in_any_order(shown.elts, came.elts)
        if isinstance(shown, ast.Dict) and isinstance(came, ast.Dict):
            return self._same_in_any_order(_pairs(shown), _pairs(came))
        if isinstance(shown, ast.AST):
            return all(self.same(getattr(shown, f), getattr(came, f)) for f in shown._fields)
        if isinstance(shown, list) and isinstance(came, list):
            return len(shown) == len(came) and all(map(self.same, shown, came))
        return shown == came

    def _same_constant(self, shown: object, came: object) -> bool:
        if isinstance(shown, float) and isinstance(came, float):
            return shown == came or _is_rounded(repr(shown), repr(came), self._decimals)
        if isinstance(shown, str) and isinstance(came, str):
            return shown == came or (self._dots and _fits_dots(shown, came))
        return shown == came and isinstance(shown, bool) == isinstance(came, bool)

    def _same_in_any_order(self, shown: Sequence[object], came: Sequence[object]) -> bool:
        if len(shown) != len(came) or len(shown) > _MOST_UNORDERED:
            return False
        left = list(came)
        for item in shown:
            partner = next((other for other in left if self.same(item, other)), None)
            if partner is None:
                return False
            left.remove(partner)
        return True


def _pairs(mapping: ast.Dict) -> list[list[ast.expr | None]]:
    return [[key, value] for key, value in zip(mapping.keys, mapping.values, strict=True)]


def _modern(node: object) -> object:
    """One spelling for values whose `repr` has changed over the years."""
    match node:
        case ast.Call(ast.Name("set"), [ast.List(items)], []):
            return ast.Set(items)
        case ast.Call(ast.Name("frozenset") as name, [ast.List(items)], []):
            return ast.Call(name, [ast.Set(items)], [])
        case ast.Call(ast.Name("OrderedDict") as name, [ast.Dict(keys, values)], []):
            pairs = zip(filter(None, keys), values, strict=False)
            listed = ast.List([ast.Tuple(list(pair), ast.Load()) for pair in pairs], ast.Load())
            return ast.Call(name, [listed], [])
        case ast.Call(ast.Attribute(ast.Name("np")), [ast.Constant() | ast.UnaryOp() as value], []):
            return value
    return node
