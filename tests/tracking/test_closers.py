"""Which pull requests count as an issue's fix, on replies made from GitHub's own schema."""

import graphql
import pytest

from ledger.model.issues import IssueRef
from ledger.sources.github.graphql_nodes import batch_query, facts_in_row
from support import graphql_server
from support.emulator import from_npm
from support.github import serve_issue

OLD = graphql_server.node("a/b#2", "PullRequest", "MERGED") | {"closedAt": "2026-02-01T00:00:00Z"}
NEW = graphql_server.node("a/b#3", "PullRequest")
PROJECT = {"__typename": "ProjectV2"}
REOPENED = {"__typename": "ReopenedEvent", "createdAt": "2026-03-01T00:00:00Z"}


def closed_by(closer):
    return {"__typename": "ClosedEvent", "closer": closer}


def commit_of(*pull_requests):
    return {"__typename": "Commit", "associatedPullRequests": {"nodes": pull_requests}}


@pytest.mark.parametrize(
    ("state", "events", "numbers"),
    [
        ("OPEN", [], [2, 3]),
        ("CLOSED", [closed_by(OLD)], [2]),
        ("CLOSED", [closed_by(commit_of(OLD))], [2]),
        ("CLOSED", [closed_by(commit_of())], [2, 3]),
        ("CLOSED", [closed_by(PROJECT)], [2, 3]),
        ("OPEN", [closed_by(OLD), REOPENED], [3]),
        ("OPEN", [closed_by(PROJECT), REOPENED], [3]),
        ("CLOSED", [REOPENED, closed_by(None)], [3]),
    ],
)
def test_the_fix_is_the_closer_or_what_is_linked_since_the_reopening(state, events, numbers):
    from_npm("@octokit/graphql-schema")
    issue = graphql_server.node("a/b#1", state=state)
    issue["timelineItems"] = {"nodes": events}
    issue["closedByPullRequestsReferences"] = {"nodes": [OLD, NEW]}
    root = {"repository": {"issueOrPullRequest": issue}}
    reply = graphql.graphql_sync(graphql_server.schema(), batch_query(["a/b#1"]), root)
    assert facts_in_row(IssueRef("a/b#1"), reply.data["r0"]).closers == [
        f"a/b#{number}" for number in numbers
    ]


def test_a_reopening_that_rest_sees_drops_the_old_closer(workspace, github):
    from_npm("@octokit/graphql-schema")
    fix = graphql_server.node("acme/demo#9", "PullRequest", "MERGED")
    closed = graphql_server.node("acme/demo#1", state="CLOSED", closer=fix)
    closed["closedAt"] = "2026-02-01T00:00:00Z"
    github.routes["/graphql"] = graphql_server.route({"acme/demo#1": closed, "acme/demo#9": fix})
    workspace.env["GITHUB_TOKEN"] = "a-token"
    workspace.claims({}, watch=[{"issue": "acme/demo#1"}])
    workspace.verify()
    assert workspace.json("issues")["issues"][0]["stage"] == "merged"

    del workspace.env["GITHUB_TOKEN"]
    serve_issue(github, "acme/demo#1", "open", state_reason="reopened")
    workspace.verify()
    assert workspace.json("issues")["issues"][0]["stage"] == "reported"
