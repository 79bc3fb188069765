"""Poetry's version constraints, in PEP 440's notation."""

import re

from packaging.specifiers import Specifier, SpecifierSet
from packaging.version import Version

_CLAUSE = re.compile(r"(\^|~=|~|===?|=|!=|<=|>=|<|>)?\s*([\w*][\w.*+!-]*)[\s,]*")


def alternatives(constraint: str) -> list[str]:
    """One specifier for each side of `||`. Raises ValueError."""
    return [",".join(_clauses(side.strip())) for side in re.split(r"\|\|?", constraint)]


def spanning(specifiers: list[str]) -> str:
    """One specifier that allows all that these do, and perhaps what lies between them."""
    if len(specifiers) == 1:
        return specifiers[0]
    lows, highs = zip(*map(_ends, specifiers), strict=True)
    clauses = []
    if all(lows):
        clauses.append(min(lows, key=lambda low: (Version(low.version), low.operator == ">")))
    if all(highs):
        clauses.append(max(highs, key=lambda high: (Version(high.version), high.operator == "<=")))
    return ",".join(map(str, clauses))


def _clauses(text: str) -> list[str]:
    clauses = []
    while text:
        match = _CLAUSE.match(text)
        if not match:
            raise ValueError(text)
        clauses += _translate(match[1] or "==", match[2])
        text = text[match.end() :]
    return [str(Specifier(clause)) for clause in clauses]


def _translate(operator: str, version: str) -> list[str]:
    if re.fullmatch(r"[*xX](\.[*xX])*", version):
        return []
    stem = re.sub(r"(\.[*xX])+$", "", version)
    if operator in ("=", "==", "!="):
        wildcard = ".*" if stem != version else ""
        return [f"{'!=' if operator == '!=' else '=='}{stem}{wildcard}"]
    if operator not in ("^", "~"):
        return [operator + stem]
    release = Version(stem).release[:3]
    # A tilde fixes two numbers; a caret, all up to the first that is not zero.
    fixed = 2
    if operator == "^":
        fixed = next((place for place, number in enumerate(release, 1) if number), 3)
    return [f">={stem}", f"<{_after(Version(stem), fixed)}"]


def _after(version: Version, fixed: int) -> str:
    """The first version that differs in its first so many numbers."""
    *kept, last = version.release[:fixed]
    epoch = f"{version.epoch}!" if version.epoch else ""
    return epoch + ".".join(map(str, [*kept, last + 1]))


def _ends(specifier: str) -> tuple[Specifier | None, Specifier | None]:
    lows, highs = [], []
    for clause in SpecifierSet(specifier):
        version = Version(clause.version.removesuffix(".*"))
        if clause.operator in (">", ">="):
            lows.append(clause)
        elif clause.operator in ("<", "<="):
            highs.append(clause)
        elif clause.operator != "!=":
            lows.append(Specifier(f">={version.public}"))
            if clause.operator == "~=":
                highs.append(Specifier(f"<{_after(version, -1)}"))
            elif clause.version.endswith(".*"):
                highs.append(Specifier(f"<{_after(version, len(version.release))}"))
            else:
                highs.append(Specifier(f"<={version.public}"))
    return (
        max(lows, key=lambda low: (Version(low.version), low.operator), default=None),
        min(highs, key=lambda high: (Version(high.version), high.operator), default=None),
    )
