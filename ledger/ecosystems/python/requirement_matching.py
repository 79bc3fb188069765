"""Requirements, version specifiers and names, compared by what they mean."""

import re
from collections.abc import Iterator

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from ledger.ecosystems.interface import HeaderMeaning

# Each function raises ValueError for text that is not of its kind.


def _same_name(a: str, b: str) -> bool:
    return canonicalize_name(a, validate=True) == canonicalize_name(b, validate=True)


def _name_has(whole: str, part: str) -> bool:
    return canonicalize_name(part) in canonicalize_name(whole)


def _same_specifier(a: str, b: str) -> bool:
    return _allow_the_same(SpecifierSet(a), SpecifierSet(b))


def _specifier_has(whole: str, part: str) -> bool:
    """`>=3.8,<4` has `>= 3.8.0`, and the version `3.8`."""
    if re.fullmatch(r"\d+(\.\d+)*", part):
        wanted = SpecifierSet(f"=={part}.*")
        return any(version in wanted for version in _versions_in(SpecifierSet(whole)))
    return _has_clauses(SpecifierSet(whole), SpecifierSet(part))


def _same_requirement(a: str, b: str) -> bool:
    first, second = Requirement(a), Requirement(b)
    return (
        _same_name(first.name, second.name)
        and _extras(first) == _extras(second)
        and _allow_the_same(first.specifier, second.specifier)
        and (first.url, first.marker) == (second.url, second.marker)
    )


def _requirement_has(whole: str, part: str) -> bool:
    """Whether it is about the same package, and says all that `part` does."""
    found, wanted = Requirement(whole), Requirement(part)
    return (
        _same_name(found.name, wanted.name)
        and _extras(wanted) <= _extras(found)
        and _has_clauses(found.specifier, wanted.specifier)
        and wanted.url in (None, found.url)
        and (wanted.marker is None or str(wanted.marker) in str(found.marker))
    )


def _requirement_mentions(whole: str, part: str) -> bool:
    """For a part with no package's name: a specifier, or a piece of a marker."""
    found = Requirement(whole)
    if part.startswith(tuple("<>=!~")):
        return _has_clauses(found.specifier, SpecifierSet(part))
    return str(Requirement(f"any; {part}").marker) in str(found.marker)


def _extras(requirement: Requirement) -> set[str]:
    return {canonicalize_name(extra) for extra in requirement.extras}


def _has_clauses(whole: SpecifierSet, part: SpecifierSet) -> bool:
    return set(part) <= set(whole) or _allow_the_same(whole, part)


def _allow_the_same(a: SpecifierSet, b: SpecifierSet) -> bool:
    """Two ranges can only part ways at or just after an edge of one of them."""
    edges = {Version("0")}
    for version in (*_versions_in(a), *_versions_in(b)):
        edges.update(_edges_near(version))
    return all(a.contains(edge, True) == b.contains(edge, True) for edge in edges)


def _versions_in(specifiers: SpecifierSet) -> list[Version]:
    return [Version(clause.version.removesuffix(".*")) for clause in specifiers]


def _edges_near(version: Version) -> Iterator[Version]:
    yield version
    release = version.release
    # Where `~=` and `.*` end.
    following = [(*release[:place], number + 1) for place, number in enumerate(release)]
    for edge in (release, *following):
        written = f"{version.epoch}!{'.'.join(map(str, edge))}"
        yield Version(written)
        yield Version(f"{written}.0.0.0.1")


_REQUIREMENT = HeaderMeaning(
    [_same_requirement],
    [_requirement_has, _requirement_mentions],
    names_packages=True,
    keywords=re.compile(r"extra|os_name|sys_platform|(python|platform|implementation)_\w+"),
)
MEANINGS = {
    "requires-dist": _REQUIREMENT,
    "provides-dist": _REQUIREMENT,
    "obsoletes-dist": _REQUIREMENT,
    "requires-python": HeaderMeaning([_same_specifier], [_specifier_has]),
    "provides-extra": HeaderMeaning([_same_name], [_same_name]),
    "name": HeaderMeaning([_same_name], [_name_has]),
}
