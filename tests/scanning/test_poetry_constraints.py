"""Poetry's constraints, against a model that compares plain tuples."""

import operator
import random
from itertools import product

import pytest
from packaging.specifiers import SpecifierSet

from ledger.scanning.declared.poetry_constraints import alternatives, spanning

VERSIONS = list(product(range(4), repeat=3))
COMPARISONS = {
    "": operator.eq,
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}


def random_clause(chance):
    """Its text, and the versions that it allows."""
    numbers = tuple(chance.randrange(3) for _ in range(chance.randint(1, 3)))
    text, full = ".".join(map(str, numbers)), (*numbers, 0, 0)[:3]
    sign = chance.choice([*COMPARISONS, "^", "^", "~", "~=", "*"])
    if sign in COMPARISONS:
        allowed = {v for v in VERSIONS if COMPARISONS[sign](v, full)}
        return sign + chance.choice(["", " "]) + text, allowed
    if sign == "~=" and len(numbers) == 1:
        sign = "~"
    zeros = len(numbers) - len("".join(map(str, numbers)).lstrip("0"))
    kept = {"^": numbers[: zeros + 1], "~": numbers[:2], "~=": numbers[:-1], "*": numbers}[sign]
    allowed = {v for v in VERSIONS if v >= full and v[: len(kept)] == kept}
    return f"{text}.*" if sign == "*" else sign + text, allowed


def allowed_by(specifier):
    parsed = SpecifierSet(specifier)
    return {v for v in VERSIONS if ".".join(map(str, v)) in parsed}


def test_a_translated_constraint_allows_the_same_versions():
    chance = random.Random(14)
    for _ in range(300):
        texts, expected = [], set()
        for _ in range(chance.randint(1, 3)):
            clauses = [random_clause(chance) for _ in range(chance.randint(1, 2))]
            texts.append(chance.choice([",", ", ", " "]).join(text for text, _ in clauses))
            expected |= set.intersection(*(allowed for _, allowed in clauses))
        constraint = chance.choice([" || ", "||", " | "]).join(texts)
        sides = alternatives(constraint)
        assert set().union(*map(allowed_by, sides)) == expected, constraint
        assert allowed_by(spanning(sides)) >= expected, constraint


@pytest.mark.parametrize(
    ("constraint", "specifier"),
    [
        ("^0.0.3", ">=0.0.3,<0.0.4"),
        ("^0.0", ">=0.0,<0.1"),
        ("^2.0b1", ">=2.0b1,<3"),
        ("~1", ">=1,<2"),
        ("1.x", "==1.*"),
        ("*", ""),
        ("^1.10 || ^1.9 || 3.*", ">=1.9,<4"),
        ("^1 || >=3", ">=1"),
    ],
)
def test_a_constraint_keeps_its_ends(constraint, specifier):
    assert spanning(alternatives(constraint)) == specifier


@pytest.mark.parametrize("constraint", ["latest", "^", ">=1,,<", "=>1", "1.0 - 2.0"])
def test_what_is_no_constraint_is_refused(constraint):
    with pytest.raises(ValueError):
        alternatives(constraint)
