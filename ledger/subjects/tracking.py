"""The present state of many issues and pull requests, in as few requests as GitHub allows."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from ledger.model.errors import Broken, CannotCheck, Unavailable
from ledger.model.refs import parse_ref, split_ref
from ledger.model.values import Json, Record
from ledger.subjects.github import (
    GitHub,
    in_private_repository,
    issue_facts,
    moved_to,
    parsed,
    pull_request_facts,
)
from ledger.subjects.github_api import NotFound

BATCH = 100
_COMMON = """url title createdAt closedAt repository { isPrivate }
  labels(first: 100) { nodes { name } } comments { totalCount }
  thumbsUp: reactions(content: THUMBS_UP) { totalCount }"""
_FRAGMENT = f"""
fragment Item on IssueOrPullRequest {{
  __typename
  ... on PullRequest {{ {_COMMON} pullState: state isDraft baseRefName mergeCommit {{ oid }} }}
  ... on Issue {{
    {_COMMON} state stateReason
    closedByPullRequestsReferences(first: 5, includeClosedPrs: true) {{ nodes {{ url }} }}
    timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) {{ nodes {{ ... on ClosedEvent {{ closer {{
      ... on PullRequest {{ url }}
      ... on Commit {{ associatedPullRequests(first: 1) {{ nodes {{ url }} }} }}
    }} }} }} }}
  }}
}}"""


def batch_query(refs: Sequence[str]) -> str:
    rows = []
    for position, ref in enumerate(refs):
        repository, number = split_ref(ref)
        owner, name = repository.split("/")
        item = f"issueOrPullRequest(number: {number}) {{ ...Item }}"
        rows.append(f'r{position}: repository(owner: "{owner}", name: "{name}") {{ {item} }}')
    return "query {\n" + "\n".join(rows) + "\n}" + _FRAGMENT


class Tracker:
    def __init__(self, github: GitHub) -> None:
        self._github = github
        self._has_graphql = github.api.has_token

    def refresh(
        self, refs: Sequence[str], pull_requests: Collection[str]
    ) -> Iterator[tuple[str, Record | CannotCheck]]:
        """In the order given, so that whoever runs out of requests has read the first ones."""
        for start in range(0, len(refs), BATCH):
            batch = refs[start : start + BATCH]
            found = self._ask_graphql(batch) if self._has_graphql else {}
            for ref in batch:
                try:
                    # REST also follows transfers, which GraphQL reports as not found.
                    yield ref, found.get(ref) or self._ask_rest(ref, ref in pull_requests)
                except CannotCheck as failure:
                    yield ref, failure

    def _ask_graphql(self, refs: Sequence[str]) -> dict[str, Record]:
        api, found = self._github.api, {}
        try:
            reply = api.graphql(batch_query(refs))
        except Unavailable:
            return {}
        except Broken:
            self._has_graphql = False
            return {}
        body = reply.body if isinstance(reply.body, dict) else {}
        errors = [error for error in body.get("errors") or () if isinstance(error, dict)]
        # Errors come with status 200, beside the rows that did work.
        spoiled = {str((error.get("path") or [""])[0]) for error in errors}
        for position, ref in enumerate(refs):
            with suppress(KeyError, TypeError, ValueError, AttributeError):
                if f"r{position}" not in spoiled:
                    found[ref] = _from_graphql(
                        ref, body["data"][f"r{position}"]["issueOrPullRequest"]
                    )
        if any(str(error.get("type")).startswith("RATE_LIMIT") for error in errors):
            api.stop(api.rate_limited(reply.headers))
        return found

    def _ask_rest(self, ref: str, is_pull_request: bool) -> Record:
        first, second = ("pulls", "issues") if is_pull_request else ("issues", "pulls")
        try:
            body = self._github.get(ref, first)
        except NotFound as absent:
            try:
                body = self._github.get(ref, second)
            except NotFound:
                raise absent from None
        if isinstance(body, dict) and "pull_request" in body:
            body = self._github.get(moved_to(ref, body.get("html_url")) or ref, "pulls")
        facts = parsed(ref, _from_rest, body)
        moved = moved_to(ref, body.get("html_url"))
        private = in_private_repository(body) or self._github.is_private(split_ref(moved or ref)[0])
        return facts | {"moved_to": moved, "private": private}


def _from_rest(body: Json) -> Record:
    is_pull_request = "base" in body
    facts = pull_request_facts(body) if is_pull_request else issue_facts(body)
    keys = ("draft", "base", "merge_commit") if is_pull_request else ("state_reason",)
    thumbs = {"thumbs_up": facts["reactions"].get("+1")} if "reactions" in facts else {}
    return {
        "type": "pull_request" if is_pull_request else "issue",
        "title": str(body.get("title", "")),
        "labels": sorted(label["name"] for label in body.get("labels", ())),
        **{key: facts[key] for key in ("state", "created_at", "closed_at", "comments", *keys)},
        **thumbs,
    }


def _from_graphql(ref: str, node: Json) -> Record:
    facts = {
        "title": node["title"],
        "labels": sorted(label["name"] for label in node["labels"]["nodes"]),
        "created_at": node["createdAt"],
        "closed_at": node["closedAt"],
        "comments": node["comments"]["totalCount"],
        "thumbs_up": node["thumbsUp"]["totalCount"],
        "moved_to": moved_to(ref, node["url"]),
        "private": node["repository"]["isPrivate"],
    }
    if node["__typename"] == "PullRequest":
        return facts | {
            "type": "pull_request",
            "state": {"OPEN": "open", "CLOSED": "closed", "MERGED": "merged"}[node["pullState"]],
            "draft": node["isDraft"],
            "base": node["baseRefName"],
            "merge_commit": (node["mergeCommit"] or {}).get("oid"),
        }
    return facts | {
        "type": "issue",
        "state": {"OPEN": "open", "CLOSED": "closed"}[node["state"]],
        "state_reason": node["stateReason"] and node["stateReason"].lower(),
        "closers": _closers(node),
    }


def _closers(issue: Json) -> list[str]:
    """The pull request that closed it; failing that, those linked to close it."""
    found = []
    for event in issue["timelineItems"]["nodes"]:
        if closer := event.get("closer"):
            found += closer.get("associatedPullRequests", {"nodes": [closer]})["nodes"]
    found = found or issue["closedByPullRequestsReferences"]["nodes"]
    return [parse_ref(pull_request["url"]) for pull_request in found if pull_request]
