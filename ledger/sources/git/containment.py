"""Which refs and released versions contain a commit, or a copy of it."""

import re
from collections.abc import Collection

from msgspec import Struct

from ledger.ecosystems.interface import Ecosystem, Version
from ledger.model.errors import Broken
from ledger.sources.git.repositories import Repository

_TRAILER = re.compile(
    r"(?:cherry[- ]?pick(?:ed)?|back-?port(?:ed)?)[- ](?:from|of):? (?:commit )?([0-9a-f]{7,64})\b",
    re.IGNORECASE,
)
_PULL_NUMBERS = re.compile(r" \((?:#|gh-)\d+\)")
# As in "[3.11] ", "(1.x) ", "stable: " and "1.x - ".
_PREFIX = re.compile(r"(?!revert).*([\]):]| -) ?")
_ANNOUNCED = re.compile(r"\W*(back-?port|cherry[- ]?pick)")
_TAG = re.compile(r"(?:(?P<prefix>.*?)(?:==|[-_/@]))??[vV]?\.?(?P<version>\d[\w.+!-]*)")
_PLAIN_PREFIXES = ("", "release", "releases", "rel", "version")
_LIKE_A_VERSION = re.compile(r"\d[._]\d")


class Backport(Struct, frozen=True):
    commit: str
    # Why it is taken for one.
    sign: str


def likely_backport(repository: Repository, tip: str, commit: str) -> Backport | None:
    """The surest sign is tried first."""
    if not (candidates := repository.messages(tip, beyond=commit)):
        return None
    message, files = repository.message(commit), repository.files_changed(commit)
    # The commit may be a copy itself, of one that the ref has or has copied too.
    origins = [commit, *_TRAILER.findall(message)]
    for candidate, text in candidates.items():
        names = [candidate, *_TRAILER.findall(text)]
        if any(a.startswith(b) or b.startswith(a) for a in origins for b in names):
            return Backport(candidate, "a cherry-pick trailer links them")
    # All empty commits have the same patch.
    if files and (copies := repository.same_patch(tip, commit)):
        return Backport(copies[0], "it has the same patch")
    subject = _first_line(message)
    for candidate, text in candidates.items():
        other = _first_line(text)
        if _follows_prefix(subject, other) or _follows_prefix(other, subject):
            return Backport(candidate, "it has the same subject, but for a prefix")
        # Many unrelated commits are called "Fix a typo".
        if other == subject and files & repository.files_changed(candidate):
            return Backport(candidate, "it has the same subject, and changes the same file")
    return None


def _first_line(message: str) -> str:
    line = " ".join(message.partition("\n")[0].casefold().split())
    return _PULL_NUMBERS.sub("", line).rstrip(".")


def _follows_prefix(subject: str, longer: str) -> bool:
    if not subject or subject == longer:
        return False
    if _ANNOUNCED.match(longer) and longer.rstrip(')"').endswith(subject.rstrip(')"')):
        return True
    return longer.endswith(subject) and bool(_PREFIX.fullmatch(longer.removesuffix(subject)))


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
