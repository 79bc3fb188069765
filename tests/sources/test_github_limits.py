"""A GitHub that is slow, overloaded or out of requests, and what is still read from it."""

import json
import re
import socket
import threading
from contextlib import suppress

import pytest

from support import github as replies

SPENT = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 4102444800}
WAIT = {"Retry-After": 60}
RATE_LIMITED = {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}
SECONDARY = {"message": "You have exceeded a secondary rate limit."}
NONE = {"nodes": [], "totalCount": 0}


def numbers_in(request):
    return re.findall(r"number: (\d+)", json.loads(request.body)["query"])


def rows(numbers):
    def row(number):
        return {
            "__typename": "Issue",
            "url": f"https://github.example/a/b/issues/{number}",
            "title": "By GraphQL",
            "state": "OPEN",
            "createdAt": "2026-01-01T10:00:00Z",
            "repository": {"isPrivate": False},
            **dict.fromkeys(("closedAt", "stateReason")),
            **dict.fromkeys(("labels", "comments", "thumbsUp", "timelineItems"), NONE),
            "closedByPullRequestsReferences": NONE,
        }

    return {"data": {f"r{i}": {"issueOrPullRequest": row(n)} for i, n in enumerate(numbers)}}


def answer(request):
    return 200, {}, rows(numbers_in(request))


@pytest.fixture
def watching(workspace, github):
    """Verifies a watch list of that length, and says what was done about it."""
    workspace.env["GITHUB_TOKEN"] = "a-token"
    github.routes["/repos/a/b"] = 200, {}, {"private": False}
    github.fallback = lambda r: (200, {}, replies.issue("a/b#" + r.path.rpartition("/")[2]))

    def verify(length, claims=None):
        workspace.claims(claims or {}, watch=[{"issue": f"a/b#{n + 1}"} for n in range(length)])
        return workspace.json("verify", code=0)["issues"]

    return verify


def batch_sizes(github):
    return [len(numbers_in(r)) for r in github.requests if r.path == "/graphql"]


def test_a_slow_reply_is_waited_for(github, watching):
    github.routes["/graphql"] = lambda request: github.closing.wait(6.5) or answer(request)
    assert watching(3)["refreshed"] == 3 and len(github.requests) == 1


@pytest.mark.parametrize(
    "refusal",
    [(502, {}, b""), (200, {}, {"data": None, "errors": [{"message": "Something went wrong"}]})],
    ids=["502", "200"],
)
def test_a_batch_that_is_too_much_is_halved_and_stays_so(github, watching, refusal):
    github.routes["/graphql"] = lambda r: refusal if len(numbers_in(r)) > 30 else answer(r)
    assert watching(130)["refreshed"] == 130
    assert batch_sizes(github) == [100, 50, 25, 25, 25, 25, 25, 5] and len(github.requests) == 8


def test_rows_before_the_resource_limit_are_kept(github, watching):
    def first_five(request):
        numbers = numbers_in(request)
        errors = [
            {"type": "RESOURCE_LIMITS_EXCEEDED", "path": [f"r{n}"]} for n in range(5, len(numbers))
        ]
        return 200, {}, rows(numbers[:5]) | {"errors": errors}

    github.routes["/graphql"] = first_five
    assert watching(10)["refreshed"] == 10
    assert batch_sizes(github) == [10, 5] and len(github.requests) == 2


def test_when_halving_does_not_help_rest_takes_over(github, watching):
    github.routes["/graphql"] = 504, {}, b""
    assert watching(4)["refreshed"] == 4 and batch_sizes(github) == [4, 2, 1]


def test_a_query_that_is_never_answered_does_not_close_rest(github, watching):
    github.routes["/graphql"] = lambda request: github.closing.wait() and None
    assert watching(1)["refreshed"] == 1


@pytest.mark.parametrize(
    "reply", [(200, SPENT, RATE_LIMITED), (200, {}, RATE_LIMITED), (403, SPENT, {})], ids=str
)
def test_the_hourly_limit_of_graphql_leaves_rest_open(github, watching, reply):
    github.routes["/graphql"] = reply
    assert watching(3)["refreshed"] == 3 and batch_sizes(github) == [3]


def test_the_hourly_limit_of_rest_leaves_graphql_open(github, watching):
    github.routes["/graphql"] = answer
    github.fallback = 403, SPENT, {}
    claims = {f"c{n}": {"issue": f"a/b#{n}", "state": "open"} for n in (1, 2)}
    assert watching(3, claims)["refreshed"] == 3 and len(github.requests) == 2


@pytest.mark.parametrize(
    "reply",
    [
        (200, WAIT, {"errors": [{"message": "Slow down"}]}),
        (200, {}, {"errors": [SECONDARY]}),
        (403, {}, SECONDARY),
        (429, {}, {}),
    ],
    ids=["200-retry-after", "200-in-words", "403", "429"],
)
def test_a_secondary_limit_stops_every_request(github, watching, reply):
    github.routes["/graphql"] = reply
    skipped = watching(3)["skipped"]
    assert ["secondary rate limit" in item["reason"] for item in skipped] == [True] * 3
    assert len(github.requests) == 1


def test_the_rows_that_come_with_a_secondary_limit_are_kept(github, watching):
    github.routes["/graphql"] = lambda request: (200, WAIT, rows(numbers_in(request)))
    done = watching(101)
    assert (done["refreshed"], len(done["skipped"]), len(github.requests)) == (100, 1, 1)


def test_a_reply_that_drips_does_not_hold_the_run(workspace):
    def drip():
        with suppress(OSError), listener.accept()[0] as client:
            client.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n")
            while not finished.wait(0.2):
                client.sendall(b" ")

    finished = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=drip, daemon=True).start()
        workspace.env["GITHUB_API_URL"] = f"http://127.0.0.1:{listener.getsockname()[1]}"
        cases = {f"c{n}": ({"issue": f"a/b#{n}", "state": "open"}, "SKIPPED") for n in (1, 2)}
        results = workspace.expect(cases)
        finished.set()
    assert all("did not answer within" in result["reason"] for result in results.values())
