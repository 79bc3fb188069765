"""What GitHub said of a watched issue or pull request, and how the history stores that."""

from typing import TypeAlias

import msgspec

from ledger.model.values import Json

_RELEASES = "releases"


class _Facts(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="type"):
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
