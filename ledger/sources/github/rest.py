"""The parts of GitHub's REST replies that are used here."""

import re
from typing import Literal, TypeVar

import msgspec

from ledger.model.errors import Broken
from ledger.model.issues import IssueRef
from ledger.model.values import Json

T = TypeVar("T")


class User(msgspec.Struct):
    login: str


class Label(msgspec.Struct):
    name: str


class Repository(msgspec.Struct):
    private: bool | None = None


class Branch(msgspec.Struct):
    ref: str
    repo: Repository | None = None


class Located(msgspec.Struct, kw_only=True):
    html_url: str | None = None


class Item(Located, kw_only=True):
    state: Literal["open", "closed"]
    created_at: str
    comments: int
    title: str = ""
    user: User | None = None
    closed_at: str | None = None
    reactions: dict[str, Json] | None = None


class Issue(Item, kw_only=True):
    labels: list[Label]
    state_reason: str | None = None
    closed_by: User | None = None
    # Every pull request is an issue too, and then has this.
    pull_request: dict[str, Json] | None = None


class PullRequest(Item, kw_only=True):
    merged: bool
    base: Branch
    merge_commit_sha: str | None
    labels: list[Label] = []
    draft: bool | None = None
    merged_at: str | None = None
    merged_by: User | None = None

    @property
    def merge_state(self) -> str:
        return "merged" if self.merged else self.state

    @property
    def merge_commit(self) -> str | None:
        """On an unmerged pull request GitHub's own field holds a test merge."""
        return self.merge_commit_sha if self.merged else None

    @property
    def is_private(self) -> bool:
        return bool(self.base.repo and self.base.repo.private)


class Comment(msgspec.Struct):
    id: int
    user: User | None
    body: str | None
    html_url: str

    @property
    def author(self) -> str:
        return self.user.login.lower() if self.user else ""

    def says(self, text: str) -> bool:
        return (self.body or "").replace("\r\n", "\n").strip() == text.strip()


class Written(msgspec.Struct):
    """The answer to posting or editing a comment."""

    html_url: str


def decode(body: Json, shape: type[T], about: str) -> T:
    try:
        return msgspec.convert(body, shape)
    except ValueError as error:
        raise malformed(about, error) from error


def malformed(about: str, error: Exception) -> Broken:
    return Broken(f"GitHub's reply about {about} is malformed: {error}")


def label_names(labels: list[Label]) -> list[str]:
    return sorted(label.name for label in labels)


def moved_to(ref: IssueRef, address: str | None) -> str | None:
    """Where the item is now, if its repository was renamed or it was transferred."""
    found = re.search(r"/([\w.-]+/[\w.-]+)/(?:issues|pull)/(\d+)$", address or "")
    now = found and f"{found[1]}#{found[2]}"
    return now if now and now.lower() != ref.key else None
