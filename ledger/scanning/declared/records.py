"""What a project says that it depends on."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct


class Declared(Struct, frozen=True):
    """One requirement, as one line of a project file has it. A name may have several."""

    name: str  # normalised
    specifier: str  # PEP 440, or empty when any release will do
    file: str
    line: int
    written: str = ""  # the constraint in the project's own words, such as Poetry's ^1.2
    extras: tuple[str, ...] = ()  # the dependency's own, as in requests[socks]
    marker: str = ""
    extra: str = ""  # the project's extra that brings it; empty when it is always installed
    # What Poetry's `^1 || ^3` leaves out within `specifier`, which cannot say "or".
    alternatives: tuple[str, ...] = ()

    def allows(self, version: str) -> bool:
        from packaging.specifiers import SpecifierSet

        return any(
            not specifier or SpecifierSet(specifier).contains(version, prereleases=True)
            for specifier in self.alternatives or [self.specifier]
        )


class Project(Struct, frozen=True):
    root: Path
    dependencies: Sequence[Declared]
    # What could not be read, so that dependencies may be missing: `file:line: what, and remedy`.
    problems: Sequence[str] = ()
    # Requirements that have no releases to check (git, a URL, a path), in the same form.
    passed_over: Sequence[str] = ()
    name: str = ""
    requires_python: str = ""
    repositories: Sequence[str] = ()  # the addresses that it gives as its own
