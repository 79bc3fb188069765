"""The GraphQL query for many issues and pull requests, and the nodes that it answers with."""

from collections.abc import Sequence
from typing import Generic, Literal, TypeVar

import msgspec

from ledger.model.issues import Facts, IssueRef, decode_facts, short_ref
from ledger.model.values import Json
from ledger.sources.github.rest import Label, label_names, moved_to

T = TypeVar("T")

_COMMON = """url title createdAt closedAt repository { isPrivate }
  labels(first: 100) { nodes { name } } comments { totalCount }
  thumbsUp: reactions(content: THUMBS_UP) { totalCount }"""
_FRAGMENT = f"""
fragment Item on IssueOrPullRequest {{
  __typename
  ... on PullRequest {{ {_COMMON} pullState: state isDraft baseRefName mergeCommit {{ oid }} }}
  ... on Issue {{
    {_COMMON} state stateReason
    closedByPullRequestsReferences(first: 10, includeClosedPrs: true) {{ nodes {{ url closedAt }} }}
    timelineItems(last: 2, itemTypes: [CLOSED_EVENT, REOPENED_EVENT]) {{ nodes {{
      ... on ReopenedEvent {{ reopenedAt: createdAt }}
      ... on ClosedEvent {{ closer {{
        ... on PullRequest {{ url }}
        ... on Commit {{ associatedPullRequests(first: 1) {{ nodes {{ url }} }} }}
      }} }}
    }} }}
  }}
}}"""


def batch_query(refs: Sequence[str]) -> str:
    rows = []
    for position, ref in enumerate(map(IssueRef, refs)):
        owner, name = ref.repository.split("/")
        item = f"issueOrPullRequest(number: {ref.number}) {{ ...Item }}"
        rows.append(f'r{position}: repository(owner: "{owner}", name: "{name}") {{ {item} }}')
    return "query {\n" + "\n".join(rows) + "\n}" + _FRAGMENT


class _Node(msgspec.Struct, rename="camel"):
    pass


class _Connection(_Node, Generic[T]):
    nodes: list[T]


class _Count(_Node):
    total_count: int


class _Repository(_Node):
    is_private: bool


class _Commit(_Node):
    oid: str


class _Link(_Node):
    """A pull request has the first two fields, a commit the third, and a project none."""

    url: str | None = None
    closed_at: str | None = None
    associated_pull_requests: "_Connection[_Link | None] | None" = None


class _Event(_Node):
    """A closing or a reopening."""

    closer: _Link | None = None
    reopened_at: str | None = None


class _Item(_Node, tag_field="__typename"):
    url: str
    title: str
    created_at: str
    closed_at: str | None
    repository: _Repository
    labels: _Connection[Label]
    comments: _Count
    thumbs_up: _Count


class _PullRequest(_Item, tag="PullRequest"):
    pull_state: Literal["OPEN", "CLOSED", "MERGED"]
    is_draft: bool
    base_ref_name: str
    merge_commit: _Commit | None


class _Issue(_Item, tag="Issue"):
    state: Literal["OPEN", "CLOSED"]
    state_reason: str | None
    closed_by_pull_requests_references: _Connection[_Link | None]
    timeline_items: _Connection[_Event]


class _Row(_Node):
    issue_or_pull_request: _PullRequest | _Issue


def facts_in_row(ref: IssueRef, row: Json) -> Facts:
    """Raises ValueError for a row that is empty or malformed."""
    node = msgspec.convert(row, _Row).issue_or_pull_request
    facts = {
        "title": node.title,
        "labels": label_names(node.labels.nodes),
        "created_at": node.created_at,
        "closed_at": node.closed_at,
        "comments": node.comments.total_count,
        "thumbs_up": node.thumbs_up.total_count,
        "moved_to": moved_to(ref, node.url),
        "private": node.repository.is_private,
    }
    if isinstance(node, _PullRequest):
        facts |= {"type": "pull_request", "state": node.pull_state.lower(), "draft": node.is_draft}
        facts["base"] = node.base_ref_name
        facts["merge_commit"] = node.merge_commit.oid if node.merge_commit else None
    else:
        facts |= {"type": "issue", "state": node.state.lower(), "closers": _closers(node)}
        facts["state_reason"] = node.state_reason and node.state_reason.lower()
    return decode_facts(facts)


def _closers(issue: _Issue) -> list[str]:
    """The pull request that closed it; failing that, those linked to close it.

    What had ended before the issue was reopened is not its fix.
    """
    events = issue.timeline_items.nodes
    closer = events[-1].closer if events and issue.state == "CLOSED" else None
    if closer and closer.associated_pull_requests:
        closer = next(iter(closer.associated_pull_requests.nodes), None)
    if closer and closer.url:
        return [short_ref(closer.url)]
    reopened_at = max((event.reopened_at or "" for event in events), default="")
    return [
        short_ref(link.url)
        for link in issue.closed_by_pull_requests_references.nodes
        if link and link.url and (not link.closed_at or link.closed_at > reopened_at)
    ]
