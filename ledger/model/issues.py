"""GitHub issues and pull requests: references to them, the watch list, and what GitHub said.

The same `owner/name#N` may exist on two hosts, and be about different things.
"""

import os
import re
from typing import Literal, TypeAlias

import msgspec
from msgspec import Struct

from ledger.model.errors import Broken
from ledger.model.values import Json

_REF = re.compile(
    r"(?P<site>https?://[^/\s]+/)?(?P<repository>[A-Za-z0-9][\w.-]*/(?!\.+\W)[\w.-]+)"
    r"(?:\s*#|/(?:issues|pull|pulls)/)0*(?P<number>[1-9]\d{0,9})(?:[/?#]\S*)?",
    re.ASCII,
)
_PUBLIC = "github.com"
_HOST = re.compile(r"https?://(?:[^/?#]*@)?(?:www\.)?([^/]*?)\.?(?::80|:443)?(?:/|$)")
TRIAGES = ("tracking", "deferred", "not-applicable")
STAGES = ("reported", "proposed", "merged", "released", "verified")
ALERTS = {
    "regressed": "The fix worked, and a later release fails again.",
    "closed-but-reproduces": "It is closed, and still fails where it should be fixed.",
    "closed-unmerged": "The fix was closed without being merged.",
    "merged-unreleased": "The fix is merged, and no release has it.",
    "fixed-but-open": "It is fixed, and still open.",
}
_RELEASES = "releases"


class IssueRef(str):
    """`owner/name#N`, as the user spelled it. One on another host has that host in front."""

    __slots__ = ()

    @classmethod
    def among_names(cls, name: str) -> "IssueRef | None":
        """Commands and the history name claims and issues alike. No claim's id has a `#`."""
        return cls(name) if "#" in name else None

    @property
    def key(self) -> str:
        """Its name in the history. GitHub ignores letter case."""
        return self.lower()

    @property
    def repository(self) -> str:
        return self.rpartition("#")[0]

    @property
    def number(self) -> int:
        return int(self.rpartition("#")[2])

    def api_path(self, collection: Literal["issues", "pulls"]) -> str:
        return f"/repos/{self.repository}/{collection}/{self.number}"


def parse_ref(text: str) -> str:
    """`owner/name#N`, tidied. An issue's address stays whole, since its host matters."""
    return text.strip() if is_address(text) else short_ref(text)


def is_address(text: str) -> bool:
    """Whether it is the address of an issue or a pull request, on whatever host."""
    match = _REF.fullmatch(text.strip())
    return bool(match and match["site"])


def short_ref(text: str) -> str:
    """`owner/name#N`, without the host that an address has."""
    match = _REF.fullmatch(text.strip())
    if not match:
        raise ValueError("write owner/name#123, with no space: YAML reads ` #` as a comment.")
    return f"{match['repository']}#{match['number']}"


def configured_host() -> str:
    """The host in the addresses of the issues that the API answers for."""
    api_url = os.environ.get("GITHUB_API_URL", "").rstrip("/")
    api = _host(api_url)
    if not api or api == f"api.{_PUBLIC}":
        return _PUBLIC
    if server := _host(os.environ.get("GITHUB_SERVER_URL", "")):
        return server
    # GitHub Enterprise has its API in one of these two places. Any other is a proxy.
    if api_url.endswith("/api/v3"):
        return api
    return api.removeprefix("api.") if api.startswith("api.") else _PUBLIC


def is_elsewhere(ref: str) -> bool:
    return is_address(ref) and _host(ref) != configured_host()


def is_public(address: str) -> bool:
    return _host(address) == _PUBLIC


def resolve(ref: str) -> IssueRef:
    """`owner/name#N`. One that is elsewhere keeps its host in front, and so a name of its own."""
    if is_elsewhere(ref):
        return IssueRef(f"https://{_host(ref)}/{short_ref(ref)}")
    return IssueRef(short_ref(ref))


def why_refused(address: str) -> str:
    return (
        f"{short_ref(address)} is on {_host(address)}, and the configured GitHub is "
        f"{configured_host()}. If that is a GitHub too, set GITHUB_SERVER_URL and GITHUB_API_URL."
    )


def refuse_elsewhere(ref: str) -> None:
    if is_elsewhere(ref):
        raise Broken(why_refused(ref))


def _host(address: str) -> str | None:
    found = _HOST.match(address.strip().lower())
    return found[1] if found else None


class Watch(Struct, frozen=True):
    ref: IssueRef
    vendor: str
    fixes: tuple[IssueRef, ...] = ()
    fixed_when: str | None = None
    triage: str = "tracking"
    note: str | None = None
    # The claims that name it.
    claims: tuple[str, ...] = ()
    file: str = ""
    line: int = 0
    # Where the user's project works around it, as `file:line`.
    relied_on_at: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return self.ref.key


class _Facts(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="type"):
    """A field that has a default is one that a look may miss. It is stored only if it was seen."""

    # open or closed; a pull request can also be merged.
    state: str
    title: str
    labels: list[str]
    created_at: str
    closed_at: str | None
    comments: int
    private: bool
    # Where it is now, if its repository was renamed or it was transferred.
    moved_to: str | None
    thumbs_up: int | None = None


class IssueFacts(_Facts, frozen=True, kw_only=True, tag="issue"):
    state_reason: str | None
    # The pull requests that closed it, or are linked to close it. Only GraphQL tells.
    closers: list[str] | None = None


class PullRequestFacts(_Facts, frozen=True, kw_only=True, tag="pull_request"):
    draft: bool
    base: str
    merge_commit: str | None
    # The versions that have the merge commit, by `releases_key`; None where the tags cannot tell.
    releases: dict[str, list[str] | None] = {}


Facts: TypeAlias = IssueFacts | PullRequestFacts


def releases_key(package: str | None) -> str:
    """Names a list of versions: those that are tagged, or those of a package also published."""
    return f"{_RELEASES} of {package.lower()}" if package else _RELEASES


def encode_facts(facts: Facts) -> Json:
    """The history has each list of releases beside the other facts, and all sorted by name."""
    fields = msgspec.to_builtins(facts)
    releases = fields.pop(_RELEASES, {})
    return dict(sorted((fields | releases).items()))


def decode_facts(stored: Json) -> Facts:
    releases = {name: value for name, value in stored.items() if name.startswith(_RELEASES)}
    facts: Facts = msgspec.convert(stored | {_RELEASES: releases}, Facts)
    return facts


def readable_facts(stored: Json) -> Facts | None:
    """None where they were redacted, or where an early release scrubbed one of their keys."""
    try:
        return decode_facts(stored) if stored else None
    except msgspec.ValidationError:
        return None


def updated_facts(before: Facts | None, seen: Facts) -> Facts:
    """What the new look could not see, such as tags without git, stays as it was last seen."""
    return decode_facts(encode_facts(before) | encode_facts(seen)) if before else seen
