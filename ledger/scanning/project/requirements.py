"""pip's requirements files."""

from pathlib import Path

from msgspec.structs import replace

from ledger.ecosystems.python.requirements import (
    CONSTRAINT_FLAGS,
    REQUIREMENT_FLAGS,
    entries_in,
)
from ledger.scanning.project.declared import Place, Reading


def read_requirements(
    file: Path, reading: Reading, extra: str = "", named_at: Place | None = None
) -> None:
    """With the files that it includes by `-r`, and narrowed by those that it names by `-c`."""
    first = len(reading.dependencies)
    constraints = Reading(
        problems=reading.problems, passed_over=reading.passed_over, elsewhere=reading.elsewhere
    )
    seen: set[tuple[Path, bool]] = set()
    waiting = [(file, named_at, reading)]
    while waiting:
        file, named_at, into = waiting.pop(0)
        if (key := (file.resolve(), into is reading)) in seen:
            continue
        seen.add(key)
        for number, flag, value in entries_in(into.text_of(file, named_at) or ""):
            place = Place(file, number)
            if not flag:
                into.add(value, place, extra)
            elif flag in ("-e", "--editable"):
                into.add(value if "/" in value else f"./{value}", place, extra)
            elif flag in REQUIREMENT_FLAGS + CONSTRAINT_FLAGS:
                if "://" in value:
                    into.complain(place, f"{value} is not fetched; name a copy of it instead")
                else:
                    target = reading if flag in REQUIREMENT_FLAGS else constraints
                    waiting.append((file.parent / value, place, target))
    _narrow(reading, first, constraints)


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
