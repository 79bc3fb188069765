import graphql
import pytest

from ledger.sources.github.graphql_nodes import batch_query
from support import github as replies
from support import graphql_server
from support.emulator import from_npm

FIXED = {"fixed": {"probe": {"attribute": "demo.FIXED"}, "expect": "FAIL"}}
WATCH = [{"issue": "acme/demo#1", "fix": "acme/demo#2", "fixed_when": "fixed"}]


def refreshed(workspace):
    workspace.verify()
    first = workspace.json("issues", code=0)["issues"][0]
    return first["stage"], first["released_in"], first["alerts"]


def test_a_higher_release_from_a_branch_without_the_fix_says_nothing(
    workspace, github, index, vendor
):
    vendor.commit()
    vendor.git("branch", "old")
    fix = vendor.commit(message="The fix")
    for tag in ("demo-1.10.0", "v1.9.1rc1", "v1.11", "other-0.1", "nightly"):
        vendor.git("tag", tag)
    vendor.git("tag", "v2.0", "old")
    for version, code in [("1.10", "FIXED = 1"), ("1.11", "FIXED = 1"), ("2.0", "")]:
        index.publish("demo", version, code)
    replies.serve_issue(github, "acme/demo#1", "closed")
    replies.serve_pull_request(github, "acme/demo#2", "merged", merge_commit_sha=fix)
    workspace.claims(FIXED, package="demo", watch=WATCH)
    assert refreshed(workspace) == ("verified", "1.10", [])


def test_a_merge_is_called_unreleased_only_by_tags_that_are_recognised(workspace, github, vendor):
    def alerts():
        return refreshed(workspace)[2]

    before, fix = vendor.commit(), vendor.commit(message="The fix")
    replies.serve_pull_request(github, "acme/demo#2", "merged", merge_commit_sha=fix)
    workspace.claims({}, watch=[{"issue": "acme/demo#2"}])
    vendor.git("tag", "py-1.1.0", before)
    assert alerts() == []

    vendor.git("tag", "v1.0", before)
    vendor.git("tag", "nightly")
    assert alerts() == ["merged-unreleased"]

    vendor.git("tag", "py-1.2.0")
    assert refreshed(workspace) == ("merged", None, [])
    assert "release unknown" in workspace.run("issues", code=0).stdout


def test_without_git_a_merge_is_not_called_unreleased(workspace, github):
    replies.serve_pull_request(github, "acme/demo#2", "merged")
    replies.serve_pull_request(github, "acme/demo#3", "closed")
    workspace.claims(
        {}, watch=[{"issue": "acme/demo#2"}, {"issue": "acme/demo#3", "triage": "deferred"}]
    )
    assert refreshed(workspace) == ("merged", None, [])
    workspace.run("verify", "--strict", code=2)
    [deferred] = workspace.json("issues", "--triage=deferred", "--vendor=ACME")["issues"]
    assert deferred["alerts"] == ["closed-unmerged"]


@pytest.mark.parametrize(
    ("day", "alerts"), [("2025-12-01", []), ("2026-02-01", ["closed-but-reproduces"])]
)
def test_with_no_known_fix_only_a_release_after_the_closing_counts(
    workspace, github, index, day, alerts
):
    index.publish("demo", "1", day=day)
    replies.serve_issue(github, "acme/demo#1", "closed")
    workspace.claims(FIXED, package="demo", watch=[{"issue": "acme/demo#1", "fixed_when": "fixed"}])
    assert refreshed(workspace) == ("reported", None, alerts)


def test_changes_are_recorded_counts_at_most_daily_and_moves_followed(workspace, github):
    workspace.claims({"idle": {"probe": None, "issues": ["Acme/demo#1"]}})
    for changes in ({}, {"comments": 9}, {"comments": 9, "labels": []}):
        replies.serve_issue(github, "Acme/demo#1", **changes)
        workspace.verify(code=0)
    assert len(workspace.log("Acme/demo#1")) == 2

    github.routes["/repos/Acme/demo/issues/1"] = (
        301,
        {"Location": f"{github.url}/repos/acme/new/issues/5"},
        {},
    )
    replies.serve_issue(github, "acme/new#5", "closed")
    workspace.verify(code=0)
    github.close()
    workspace.verify(code=0)
    report = workspace.run("issues", code=0).stdout
    assert "closed as completed; now acme/new#5" in report and "The oldest data was read" in report


def test_rest_revalidates_with_etags(workspace, github):
    def conditional(request):
        unchanged = request.headers["If-None-Match"] == '"1"'
        return (304, {}, b"") if unchanged else (200, {"ETag": '"1"'}, replies.issue("etag/b#1"))

    github.routes["/repos/etag/b/issues/1"] = conditional
    workspace.claims({"one": {"issue": "etag/b#1", "state": "open"}})
    assert [workspace.verify(code=0)["one"]["outcome"] for _ in range(2)] == ["PASS", "PASS"]
    assert [request.headers["If-None-Match"] for request in github.requests] == [None, '"1"']


def test_when_the_limit_runs_out_the_oldest_go_first_next_time(workspace, github):
    def limited(request):
        if len(github.requests) > 2:
            return 403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 4102444800}, {}
        return 200, {}, replies.issue("a/b#" + request.path.rpartition("/")[2])

    github.fallback = limited
    workspace.claims({}, watch=[{"issue": f"a/b#{n}"} for n in range(1, 6)])
    asked = []
    for _ in range(3):
        assert "until 2100-01-01" in workspace.run("verify", code=0).stdout
        asked.append([request.path[-1] for request in github.requests[:2]])
        github.requests.clear()
    assert asked == [["1", "2"], ["3", "4"], ["5", "1"]]


def test_the_query_validates_against_githubs_schema():
    from_npm("@octokit/graphql-schema")
    query = graphql.parse(batch_query(["a/b#1", "c/d.js#2"]))
    assert graphql.validate(graphql_server.schema(), query) == []


def test_graphql_keeps_the_good_rows_and_finds_the_closing_pull_request(workspace, github, vendor):
    from_npm("@octokit/graphql-schema")
    fix = graphql_server.node("acme/demo#9", "PullRequest", "MERGED", merge_commit=vendor.commit())
    vendor.git("tag", "v3.0")
    closed = graphql_server.node("acme/demo#1", state="CLOSED", closer=fix)
    github.routes["/graphql"] = graphql_server.route({"acme/demo#1": closed, "acme/demo#9": fix})
    workspace.env["GITHUB_TOKEN"] = "a-token"
    workspace.claims({}, watch=[{"issue": "acme/demo#1"}, {"issue": "acme/demo#404"}])

    assert refreshed(workspace) == ("released", "3.0", [])
    assert all(r.path == "/graphql" or r.path.endswith("/404") for r in github.requests)
    assert "404" in workspace.json("issues")["issues"][1]["problem"]

    github.routes["/graphql"] = 200, {"Retry-After": 60}, {"errors": [{"type": "RATE_LIMITED"}]}
    assert "rate limit" in workspace.run("verify", code=0).stdout
    assert refreshed(workspace) == ("released", "3.0", [])
