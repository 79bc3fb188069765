"""How a claim spells an npm package, and how npm orders versions."""

import re
from typing import Self

from msgspec import Struct

from ledger.model.setup import NPM_PREFIX

_REQUIREMENT = re.compile(r"((?:@\w[\w.-]*/[\w.-]+)|\w[\w.-]*)(?:@(.+))?", re.ASCII)
_VERSION = re.compile(r"(\d+)\.(\d+)\.(\d+)(?:-([\dA-Za-z.-]+))?(?:\+[\dA-Za-z.-]+)?", re.ASCII)
TAG = re.compile(r"[A-Za-z][\w.-]*", re.ASCII)


class Requirement(Struct, frozen=True):
    name: str
    # A version, a range or a tag.
    wanted: str = "latest"

    @classmethod
    def of(cls, text: str) -> Self:
        if not (found := _REQUIREMENT.fullmatch(text.removeprefix(NPM_PREFIX).strip())):
            raise ValueError("write npm:NAME or npm:NAME@RANGE, such as npm:@scope/name@1.2.3.")
        return cls(found[1], (found[2] or "latest").strip())


class SemanticVersion(Struct, frozen=True):
    numbers: tuple[int, ...]
    prerelease: str = ""

    @classmethod
    def of(cls, text: str) -> Self | None:
        found = _VERSION.fullmatch(text)
        return cls(tuple(map(int, found.groups()[:3])), found[4] or "") if found else None

    @property
    def is_prerelease(self) -> bool:
        return bool(self.prerelease)

    def __str__(self) -> str:
        return "-".join(filter(None, [".".join(map(str, self.numbers)), self.prerelease]))

    def __lt__(self, other: Self, /) -> bool:
        return self._rank() < other._rank()

    def _rank(self) -> tuple[tuple[int, ...], bool, list[tuple[int, int, str]]]:
        parts = self.prerelease.split(".")
        ranked = [(0, int(part), "") if part.isdigit() else (1, 0, part) for part in parts]
        return self.numbers, not self.prerelease, ranked


def version_order(text: str) -> tuple[SemanticVersion, str]:
    """What is no version comes first."""
    return SemanticVersion.of(text) or SemanticVersion(()), text


def is_range(text: str) -> bool:
    import nodesemver  # type: ignore[import-untyped]

    return nodesemver.valid_range(text, loose=False) is not None


def satisfies(version: str, wanted: str, *, prereleases: bool = False) -> bool:
    import nodesemver

    if not SemanticVersion.of(version):
        return False
    if prereleases:
        return any(_is_within(version, bounds) for bounds in wanted.split("||"))
    return bool(nodesemver.satisfies(version, wanted))


def _is_within(version: str, bounds: str) -> bool:
    """A pre-release comes before a bound that is written in full, and is inside `3` or `3.1`.

    nodesemver's own `include_prerelease` takes 1.2.3-beta.1 for 1.2.3 in both cases.
    """
    import nodesemver

    written = {str(SemanticVersion.of(found[0])) for found in _VERSION.finditer(bounds)}
    release = re.split("[-+]", version)[0]
    [comparators] = nodesemver.make_range(bounds, loose=False).set
    return all(
        bound.test(version if bound.value.lstrip("<=>") in written else release)
        for bound in comparators
    )
