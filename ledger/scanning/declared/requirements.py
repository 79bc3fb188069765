"""pip's requirements files."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from ledger.scanning.declared.reading import Place, Reading

_COMMENT = re.compile(r"(^|\s)#.*")
_OPTION = re.compile(r"(-[a-zA-Z]|--[\w-]+)[\s=]*(.*)")
_TRAILING_OPTIONS = re.compile(r"\s--?[a-zA-Z].*")


def read_requirements(
    file: Path, reading: Reading, extra: str = "", named_at: Place | None = None
) -> None:
    """With the files that it includes by `-r`, and narrowed by those that it names by `-c`."""
    first = len(reading.dependencies)
    constraints = Reading(problems=reading.problems)
    seen: set[tuple[Path, bool]] = set()
    waiting = [(file, named_at, reading)]
    while waiting:
        file, named_at, into = waiting.pop(0)
        if (key := (file.resolve(), into is reading)) in seen:
            continue
        seen.add(key)
        for number, line in _logical_lines(into.text_of(file, named_at) or ""):
            place = Place(file, number)
            option = _OPTION.fullmatch(line)
            if not option:
                into.add(_TRAILING_OPTIONS.sub("", line), place, extra)
                continue
            flag, value = option[1], option[2].strip("\"'")
            if flag in ("-e", "--editable"):
                into.add(value if "/" in value else f"./{value}", place, extra)
            elif flag in ("-r", "--requirement", "-c", "--constraint"):
                if "://" in value:
                    into.complain(place, f"{value} is not fetched; name a copy of it instead")
                else:
                    target = reading if flag in ("-r", "--requirement") else constraints
                    waiting.append((file.parent / value, place, target))
    _narrow(reading, first, constraints)


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Without comments, and with continued lines joined. Each has its first line's number."""
    start, joined = 0, ""
    for number, line in enumerate([*text.split("\n"), ""], 1):
        start = start or number
        line = _COMMENT.sub("", line).rstrip()
        joined += line.removesuffix("\\")
        if not line.endswith("\\"):
            if joined.strip():
                yield start, joined.strip()
            start, joined = 0, ""


def _narrow(reading: Reading, first: int, constraints: Reading) -> None:
    """A constraint with a marker holds only somewhere, so it binds only a line with the same."""
    for index, declared in enumerate(reading.dependencies[first:], first):
        clauses = [declared.specifier] + [
            constraint.specifier
            for constraint in constraints.dependencies
            if constraint.name == declared.name and constraint.marker in ("", declared.marker)
        ]
        narrowed = ",".join(dict.fromkeys(filter(None, clauses)))
        reading.dependencies[index] = replace(declared, specifier=narrowed, written=narrowed)
