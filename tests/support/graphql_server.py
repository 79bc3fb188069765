"""Answers queries by executing them against GitHub's published schema."""

import json
from functools import cache
from pathlib import Path

import graphql

SCHEMA = Path(__file__).parent.parent.parent / "node_modules/@octokit/graphql-schema/schema.graphql"


@cache
def schema():
    return graphql.build_schema(SCHEMA.read_text(), assume_valid=True)


def node(ref, kind="Issue", state="OPEN", closer=None, merge_commit=None):
    def listing(*nodes):
        return {"nodes": list(nodes), "totalCount": len(nodes)}

    return {
        "__typename": kind,
        "url": "https://github.example/" + ref.replace("#", "/issues/"),
        "title": "A title",
        "state": state,
        "createdAt": "2026-01-01T10:00:00Z",
        "repository": {"isPrivate": False},
        "isDraft": False,
        "baseRefName": "main",
        "mergeCommit": merge_commit and {"oid": merge_commit},
        "timelineItems": listing({"__typename": "ClosedEvent", "closer": closer}),
        **dict.fromkeys(
            ("labels", "comments", "reactions", "closedByPullRequestsReferences"), listing()
        ),
    }


def route(nodes):
    """A query that does not validate gets no data, as on GitHub. A missing ref is an error."""
    # Building it takes seconds, which the client would count against the first reply.
    built = schema()

    def repository(_, owner, name, **defaults):
        return {"issueOrPullRequest": lambda _, number: nodes[f"{owner}/{name}#{number}"]}

    def answer(request):
        query = json.loads(request.body)["query"]
        return 200, {}, graphql.graphql_sync(built, query, {"repository": repository}).formatted

    return answer
