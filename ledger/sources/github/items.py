"""Pull requests and issues, as the records that probes judge."""

import json
import os
from pathlib import Path

from msgspec import Struct

from ledger.model.errors import CannotCheck
from ledger.model.issues import IssueRef
from ledger.model.times import between
from ledger.model.values import Json, digest
from ledger.sources.github import rest
from ledger.sources.github.api import GitHubApi, github_token
from ledger.system.concurrency import Once
from ledger.system.files import read_record, write_atomically


class Item(Struct, frozen=True):
    # The observed value, in which a probe's `path` looks things up.
    facts: Json
    private: bool
    moved_to: str | None


class _KeptReply(Struct, frozen=True):
    etag: str
    body: Json


class GitHub:
    def __init__(self, api: GitHubApi, cache: Path) -> None:
        self.api, self._cache = api, cache / "replies"
        self._once = Once()

    def pull_request(self, target: str, *, needs_closer: bool = False) -> Item:
        ref = IssueRef(target)
        pull = self.get_pull_request(ref)
        facts = _observed_pull_request(ref, pull)
        if pull.merge_state == "closed":
            # Only the issue behind a pull request says who closed it unmerged.
            try:
                facts["closed_by"] = _login(self.get_issue(ref).closed_by)
            except CannotCheck:
                if needs_closer:
                    raise
                del facts["closed_by"]
        return Item(facts, pull.is_private, rest.moved_to(ref, pull.html_url))

    def issue(self, target: str) -> Item:
        ref = IssueRef(target)
        issue = self.get_issue(ref)
        moved = rest.moved_to(ref, issue.html_url)
        private = self.is_private(IssueRef(moved or ref).repository)
        return Item(_observed_issue(issue), private, moved)

    def get_pull_request(self, ref: IssueRef) -> rest.PullRequest:
        return rest.decode(self._get(ref.api_path("pulls")), rest.PullRequest, ref)

    def get_issue(self, ref: IssueRef) -> rest.Issue:
        return rest.decode(self._get(ref.api_path("issues")), rest.Issue, ref)

    def is_private(self, repository: str) -> bool:
        """In doubt it is: that only keeps evidence off the site."""
        if not self.api.has_token:
            return False
        try:
            reply = self._once(repository, lambda: self.api.request("GET", f"/repos/{repository}"))
            return rest.decode(reply.body, rest.Repository, repository).private is not False
        except CannotCheck:
            return True

    def _get(self, path: str) -> Json:
        return self._once(path, lambda: self._revalidate(path))

    def _revalidate(self, path: str) -> Json:
        """GitHub is always asked. With a token, "not modified" costs nothing against the limit."""
        name = digest(os.environ.get("GITHUB_API_URL"), github_token(), path)
        file = self._cache / f"{name}.json"
        kept = read_record(file, _KeptReply)
        reply = self.api.request("GET", path, if_none_match=kept.etag if kept else None)
        if kept and reply.status == 304:
            return kept.body
        if etag := reply.headers.get("etag"):
            write_atomically(file, json.dumps({"etag": etag, "body": reply.body}))
        return reply.body


def _login(user: rest.User | None) -> str | None:
    return user.login if user else None


def _observed_item(item: rest.Item, state: str) -> Json:
    return {
        "state": state,
        "author": _login(item.user),
        "created_at": item.created_at,
        "closed_at": item.closed_at,
        "comments": item.comments,
    }


def _observed_pull_request(ref: IssueRef, pull: rest.PullRequest) -> Json:
    return _observed_item(pull, pull.merge_state) | {
        "draft": bool(pull.draft),
        "base": pull.base.ref,
        "merge_commit": pull.merge_commit,
        "merged_at": pull.merged_at,
        "closed_by": _login(pull.merged_by),
        "minutes_open": _minutes_open(ref, pull),
    }


def _minutes_open(ref: IssueRef, pull: rest.PullRequest) -> float | None:
    if not pull.closed_at:
        return None
    try:
        return round(between(pull.created_at, pull.closed_at).total_seconds() / 60, 2)
    except (TypeError, ValueError) as error:
        raise rest.malformed(ref, error) from error


def _observed_issue(issue: rest.Issue) -> Json:
    facts = _observed_item(issue, issue.state) | {
        "state_reason": issue.state_reason,
        "labels": rest.label_names(issue.labels),
        "closed_by": _login(issue.closed_by),
    }
    # Left out, not zero, where the server does not say.
    if issue.reactions:
        facts["reactions"] = {name: n for name, n in issue.reactions.items() if name != "url"}
    return facts
