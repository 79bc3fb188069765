"""When a place in the code is reached, and whether that is so in one environment."""

import operator
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

Constant = int | str | tuple[int | str, ...]
PYTHON, ANY_PACKAGE = "python", ""
OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
    "in": lambda part, whole: part in whole,
    "startswith": str.startswith,
    "satisfies": lambda version, specifiers: SpecifierSet(specifiers).contains(version, True),
}


class VersionOf(Struct, frozen=True):
    """A version as the code holds it: "1.2", Version("1.2"), ["1", "2"] or (1, 2)."""

    # A distribution, a top-level module or PYTHON.
    package: str
    form: Literal["text", "parsed", "words", "numbers"] = "text"
    # The slice that is taken of the words or numbers.
    start: int = 0
    stop: int | None = None


class VersionTest(Struct, frozen=True, tag=True):
    version: VersionOf
    operator: str
    operand: str | tuple[int | str, ...]
    expected: bool = True


class NameTest(Struct, frozen=True, tag=True):
    """That a name is there, or that it is not."""

    dotted: str
    expected: bool = True
    # Of another package than the use. The user may have that one even where this setup does not.
    is_foreign: bool = False


class ValueTest(Struct, frozen=True, tag=True):
    """A package's constant, compared with a literal."""

    dotted: str
    operator: str
    operand: Constant
    expected: bool
    # What is known without the constant's value.
    otherwise: "Condition"


class Unclear(Struct, frozen=True, tag=True):
    """A test of this package that cannot be worked out."""

    package: str = ANY_PACKAGE
    # Of `hasattr(a, "b")` on an object of unknown class: "a.b".
    attribute: str | None = None


class AllOf(Struct, frozen=True, tag=True):
    parts: "tuple[Condition, ...]" = ()


class AnyOf(Struct, frozen=True, tag=True):
    parts: "tuple[Condition, ...]" = ()


Condition = VersionTest | NameTest | ValueTest | Unclear | AllOf | AnyOf
ALWAYS, NEVER = AllOf(), AnyOf()


def all_of(*conditions: Condition) -> Condition:
    parts = tuple(dict.fromkeys(each for each in conditions if each != ALWAYS))
    if NEVER in parts:
        return NEVER
    return parts[0] if len(parts) == 1 else AllOf(parts)


def any_of(*conditions: Condition) -> Condition:
    parts = tuple(dict.fromkeys(each for each in conditions if each != NEVER))
    if ALWAYS in parts:
        return ALWAYS
    return parts[0] if len(parts) == 1 else AnyOf(parts)


def rewritten(condition: Condition, change: Callable[[Condition], Condition]) -> Condition:
    """With each single test changed."""
    if not isinstance(condition, AllOf | AnyOf):
        return change(condition)
    join = all_of if isinstance(condition, AllOf) else any_of
    return join(*(rewritten(part, change) for part in condition.parts))


def single_tests(condition: Condition) -> Iterator[Condition]:
    if isinstance(condition, AllOf | AnyOf):
        for part in condition.parts:
            yield from single_tests(part)
    else:
        yield condition


def as_constant(value: object) -> Constant | None:
    if isinstance(value, list | tuple):
        return tuple(value) if all(type(part) in (int, str) for part in value) else None
    return value if isinstance(value, int | str) and not isinstance(value, bool) else None


class Installed(Struct, frozen=True):
    """What conditions ask of an environment."""

    versions: Mapping[str, str]
    present: Collection[str]
    # Whether each tested name of another package is there, if that is certain.
    foreign: Mapping[str, bool] = {}
    constants: Mapping[str, Constant] = {}

    @staticmethod
    def of(
        pins: Iterable[str],
        python: str,
        version: str,
        modules: Iterable[Path],
        present: Collection[str],
    ) -> "Installed":
        """`version` and `modules` are those of the release being checked."""
        pairs = [pin.partition("==")[::2] for pin in pins]
        pairs += [(module.name.partition(".")[0], version) for module in modules]
        pairs.append((PYTHON, python.removeprefix("Python ")))
        return Installed({canonicalize_name(name): number for name, number in pairs}, present)

    def why_not_reached(self, condition: Condition) -> str | None:
        """None if the code does come to a place with this condition."""
        holds = self.holds(condition)
        if holds is None:
            return "it is behind a test of the release that could not be worked out"
        return None if holds else "the code does not run this here"

    def holds(self, condition: Condition) -> bool | None:
        """None if that cannot be told. A test of a package that is not here shelters nothing."""
        match condition:
            case NameTest(dotted, expected, is_foreign):
                is_there = self.foreign.get(dotted) if is_foreign else dotted in self.present
                return None if is_there is None else is_there == expected
            case ValueTest(dotted, sign, operand, expected, otherwise):
                with suppress(KeyError, TypeError):
                    return OPERATORS[sign](self.constants[dotted], operand) == expected
                return self.holds(otherwise)
            case Unclear(package):
                is_here = package == ANY_PACKAGE or canonicalize_name(package) in self.versions
                return None if is_here else True
            case VersionTest(VersionOf(package)):
                version = self.versions.get(canonicalize_name(package))
                return True if version is None else _passes(condition, version)
        answers = {self.holds(part) for part in condition.parts}
        deciding = isinstance(condition, AnyOf)
        if deciding in answers:
            return deciding
        return None if None in answers else not deciding


def _passes(test: VersionTest, version: str) -> bool | None:
    compare = OPERATORS[test.operator]
    try:
        is_parsed = test.version.form == "parsed" and test.operator != "satisfies"
        operand = Version(str(test.operand)) if is_parsed else test.operand
        answers = {compare(held, operand) for held in _as_held(test.version, version)}
    except (TypeError, ValueError):
        return None
    return answers.pop() == test.expected if len(answers) == 1 else None


def _as_held(held: VersionOf, version: str) -> list[object]:
    """Each value that the code may have for this version."""
    part = slice(held.start, held.stop)
    match held.form:
        case "text":
            return [version[part]]
        case "parsed":
            return [Version(version)]
        case "words":
            return [tuple(version.split("."))[part]]
    # A package's own tuple may go on, as in (4, 2, 0, "final", 0).
    numbers = Version(version).release
    return [each for each in (numbers[part], (*numbers, 0, 0, 0)[part]) if each]
