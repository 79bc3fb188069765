"""Pull requests and issues, as the records that probes judge."""

import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from ledger.model.errors import Broken, CannotCheck
from ledger.model.files import read_cached, write_atomically
from ledger.model.refs import split_ref
from ledger.model.times import between
from ledger.model.values import Json, Record, digest
from ledger.subjects.github_api import GitHubApi
from ledger.subjects.github_settings import github_token
from ledger.subjects.once import Once

T = TypeVar("T")


@dataclass(frozen=True)
class Item:
    facts: Record
    private: bool
    # Where the item is now, if its repository was renamed or it was transferred.
    moved_to: str | None


class GitHub:
    def __init__(self, api: GitHubApi, cache: Path) -> None:
        self.api, self._cache = api, cache / "replies"
        self._once = Once()

    def pull_request(self, ref: str, *, needs_closer: bool = False) -> Item:
        body = self.get(ref, "pulls")
        facts = parsed(ref, pull_request_facts, body)
        if facts["state"] == "closed":
            # Only the issue behind a pull request says who closed it unmerged.
            try:
                facts["closed_by"] = parsed(ref, issue_facts, self.get(ref, "issues"))["closed_by"]
            except CannotCheck:
                if needs_closer:
                    raise
                del facts["closed_by"]
        return Item(facts, in_private_repository(body), moved_to(ref, body.get("html_url")))

    def issue(self, ref: str) -> Item:
        body = self.get(ref, "issues")
        facts = parsed(ref, issue_facts, body)
        moved = moved_to(ref, body.get("html_url"))
        return Item(facts, self.is_private(split_ref(moved or ref)[0]), moved)

    def is_private(self, repository: str) -> bool:
        """In doubt it is: that only keeps evidence off the site."""
        if not self.api.has_token:
            return False
        try:
            body = self._once(
                repository, lambda: self.api.request("GET", f"/repos/{repository}")
            ).body
        except CannotCheck:
            return True
        return not isinstance(body, dict) or body.get("private") is not False

    def get(self, ref: str, collection: str) -> Json:
        repository, number = split_ref(ref)
        path = f"/repos/{repository}/{collection}/{number}"
        return self._once(path, lambda: self._revalidate(path))

    def _revalidate(self, path: str) -> Json:
        """GitHub is always asked. With a token, "not modified" costs nothing against the limit."""
        file = (
            self._cache / f"{digest(os.environ.get('GITHUB_API_URL'), github_token(), path)}.json"
        )
        kept = read_cached(file)
        reply = self.api.request("GET", path, headers=kept and {"If-None-Match": kept["etag"]})
        if kept and reply.status == 304:
            return kept["body"]
        if etag := reply.headers.get("etag"):
            write_atomically(file, json.dumps({"etag": etag, "body": reply.body}))
        return reply.body


def parsed(ref: str, read: Callable[[Json], T], body: Json) -> T:
    try:
        return read(body)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise Broken(f"GitHub's reply about {ref} is malformed: {error!r}") from error


def in_private_repository(body: Record) -> bool:
    """Only a pull request's reply says."""
    return bool((body.get("base", {}).get("repo") or {}).get("private"))


def moved_to(ref: str, address: object) -> str | None:
    found = re.search(r"/([\w.-]+/[\w.-]+)/(?:issues|pull)/(\d+)$", str(address))
    now = found and f"{found[1]}#{found[2]}"
    return now if now and now.lower() != ref.lower() else None


def _of_type(body: Record, key: str, kind: type) -> Any:
    if not isinstance(body[key], kind):
        raise TypeError(f"{key} is {body[key]!r}")
    return body[key]


def _shared_facts(body: Record) -> Record:
    if body["state"] not in ("open", "closed"):
        raise ValueError(f"state is {body['state']!r}")
    return {
        "state": body["state"],
        "author": _login(body.get("user")),
        "created_at": _of_type(body, "created_at", str),
        "closed_at": body.get("closed_at"),
        "comments": _of_type(body, "comments", int),
    }


def _login(user: Record | None) -> str | None:
    return user["login"] if user else None


def pull_request_facts(body: Record) -> Record:
    facts = _shared_facts(body)
    merged = _of_type(body, "merged", bool)
    closed_at = facts["closed_at"]
    seconds = between(facts["created_at"], closed_at).total_seconds() if closed_at else None
    return facts | {
        "state": "merged" if merged else facts["state"],
        "draft": bool(body.get("draft")),
        "base": body["base"]["ref"],
        # On an unmerged pull request the field holds a test merge.
        "merge_commit": body["merge_commit_sha"] if merged else None,
        "merged_at": body.get("merged_at"),
        "closed_by": _login(body.get("merged_by")),
        "minutes_open": None if seconds is None else round(seconds / 60, 2),
    }


def issue_facts(body: Record) -> Record:
    facts = _shared_facts(body) | {
        "state_reason": body.get("state_reason"),
        "labels": sorted(label["name"] for label in body["labels"]),
        "closed_by": _login(body.get("closed_by")),
    }
    # Left out, not zero, where the server does not say.
    if body.get("reactions"):
        facts["reactions"] = {k: v for k, v in body["reactions"].items() if k != "url"}
    return facts
