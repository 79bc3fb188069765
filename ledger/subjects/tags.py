"""Which released versions contain a commit."""

import re
from collections.abc import Collection

from packaging.version import InvalidVersion, Version

from ledger.model.errors import Broken
from ledger.subjects.index import canonical_name
from ledger.subjects.repositories import Repository

_TAG = re.compile(r"(?:(?P<prefix>.*?)(?:==|[-_/@]))??[vV]?\.?(?P<version>\d[\w.+!-]*)")
_PLAIN_PREFIXES = ("", "release", "releases", "rel", "version")


def versions_containing(
    repository: Repository, commit: str, names: Collection[str]
) -> list[Version]:
    """Final versions, lowest first. Of a repository's other packages' tags, `names` tells ours."""
    if not repository.find(commit):
        raise Broken(f"{repository.name} has no commit {commit[:8]} on any branch or tag")
    ours = {*_PLAIN_PREFIXES, *map(canonical_name, names)}
    versions = set()
    for tag in filter(None, map(_TAG.fullmatch, repository.tags_containing(commit))):
        try:
            if canonical_name(tag["prefix"] or "") in ours:
                versions.add(Version(tag["version"].replace("_", ".")))
        except InvalidVersion:
            continue
    return sorted(version for version in versions if not version.is_prerelease)
