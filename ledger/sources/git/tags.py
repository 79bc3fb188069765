"""Which released versions contain a commit."""

import re
from collections.abc import Collection

from ledger.ecosystems.interface import Ecosystem, Version
from ledger.model.errors import Broken
from ledger.sources.git.repositories import Repository

_TAG = re.compile(r"(?:(?P<prefix>.*?)(?:==|[-_/@]))??[vV]?\.?(?P<version>\d[\w.+!-]*)")
_PLAIN_PREFIXES = ("", "release", "releases", "rel", "version")
_LIKE_A_VERSION = re.compile(r"\d[._]\d")


def versions_containing(
    repository: Repository, commit: str, names: Collection[str], ecosystem: Ecosystem
) -> list[Version] | None:
    """Final versions, lowest first. Of a repository's other packages' tags, `names` tells ours.

    None if the tags cannot tell: "no release has it" needs tags that we can read.
    """
    if not repository.find(commit):
        raise Broken(f"{repository.name} has no commit {commit[:8]} on any branch or tag")
    ours = _prefixes(names, ecosystem)
    containing = {
        tag: _version_of(tag, ours, ecosystem) for tag in repository.tags_containing(commit)
    }
    if final := {v for v in containing.values() if v and not v.is_prerelease}:
        return sorted(final)
    # Such a tag may be another package's, or ours under a name that we do not know.
    if any(_LIKE_A_VERSION.search(tag) for tag, version in containing.items() if not version):
        return None
    return [] if any(_version_of(tag, ours, ecosystem) for tag in repository.tags()) else None


def tags_of(
    repository: Repository, version: str, names: Collection[str], ecosystem: Ecosystem
) -> list[str]:
    """Those that stand for this version."""
    ours, wanted = _prefixes(names, ecosystem), ecosystem.parse_version(version)
    tags = repository.tags() if wanted else []
    return [tag for tag in tags if _version_of(tag, ours, ecosystem) == wanted]


def _prefixes(names: Collection[str], ecosystem: Ecosystem) -> set[str]:
    return {*_PLAIN_PREFIXES, *map(ecosystem.canonical_name, names)}


def _version_of(tag: str, prefixes: Collection[str], ecosystem: Ecosystem) -> Version | None:
    match = _TAG.fullmatch(tag)
    if not match or ecosystem.canonical_name(match["prefix"] or "") not in prefixes:
        return None
    return ecosystem.parse_version(match["version"].replace("_", "."))
