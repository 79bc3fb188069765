"""Many issues and pull requests in one GraphQL query, which shrinks until GitHub can answer it."""

from collections.abc import Sequence
from contextlib import suppress

from ledger.model.errors import CannotCheck
from ledger.model.refs import short_ref, split_ref
from ledger.model.values import Json, Record
from ledger.subjects.github import moved_to
from ledger.subjects.github_api import GitHubApi, ServerFailure, TooSlow
from ledger.subjects.github_replies import Reply

BATCH = 100
# Each failure may take ten seconds, so there are few before REST takes over.
_MOST_HALVINGS = 4
_MOST_SILENCES = 2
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


class Batches:
    def __init__(self, api: GitHubApi) -> None:
        self._api = api
        self._is_usable = api.has_token
        self._size = BATCH
        self._halvings = self._silences = 0

    def read(self, refs: Sequence[str]) -> dict[str, Record]:
        """The facts of those that GraphQL could tell of."""
        found: dict[str, Record] = {}
        waiting = list(refs)
        while waiting and self._is_usable:
            batch = waiting[: self._size]
            try:
                reply = self._api.graphql(batch_query(batch))
            except TooSlow:
                self._silences += 1
                self._halve(len(batch))
            except ServerFailure:
                self._halve(len(batch))
            except CannotCheck:
                self._is_usable = False
            else:
                found |= _good_rows(batch, reply)
                if any(map(_is_overload, reply.errors)):
                    self._halve(len(batch))
                    waiting = [ref for ref in waiting if ref not in found]
                else:
                    waiting = waiting[len(batch) :]
        return found

    def _halve(self, failed_size: int) -> None:
        self._size = failed_size // 2
        self._halvings += 1
        if not self._size or self._halvings > _MOST_HALVINGS or self._silences >= _MOST_SILENCES:
            self._is_usable = False


def _is_overload(error: Record) -> bool:
    """An error about one item has a path, and a smaller query would meet it again."""
    return not error.get("path") or error.get("type") == "RESOURCE_LIMITS_EXCEEDED"


def _good_rows(refs: Sequence[str], reply: Reply) -> dict[str, Record]:
    spoiled = {str((error.get("path") or [""])[0]) for error in reply.errors}
    found = {}
    for position, ref in enumerate(refs):
        if (alias := f"r{position}") not in spoiled:
            with suppress(KeyError, TypeError, ValueError, AttributeError):
                found[ref] = _from_graphql(ref, reply.body["data"][alias]["issueOrPullRequest"])
    return found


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
    return [short_ref(pull_request["url"]) for pull_request in found if pull_request]
