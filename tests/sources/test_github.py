"""Pull requests and issues, through real PyGithub over loopback."""

import json
import os
from pathlib import Path

import pytest

from support import github as replies

REF = "acme/tool#7"
PULLS, ISSUES = replies.path(REF, "pulls"), replies.path(REF, "issues")
NOT_MERGED = {"pull_request": REF, "state": "closed"}


@pytest.fixture
def recorded(github):
    folder = os.environ.get("LEDGER_TEST_GITHUB_RESPONSES")
    if not folder:
        pytest.skip("set LEDGER_TEST_GITHUB_RESPONSES to a folder of recorded GitHub replies")

    def load(name):
        text = Path(folder, f"{name}.json").read_text()
        reply = json.loads(text.replace("https://api.github.com", github.url))
        return reply["status"], reply["headers"], reply["body"]

    return load


def test_recorded_replies(workspace, github, recorded):
    cases = {
        "pr-merged": ({"state": "merged"}, "PASS"),
        "pr-closed-unmerged": ({"state": "merged"}, "FAIL"),
        "pr-open": ({"path": "merge_commit", "equals": None}, "PASS"),
        "pr-draft": ({"path": "draft", "equals": True}, "PASS"),
        "issue-open": ({"state": "open"}, "PASS"),
        "issue-not-planned": ({"path": "state_reason", "equals": "not_planned"}, "PASS"),
        "issue-completed-with-reactions": ({"path": "state_reason", "equals": "completed"}, "PASS"),
        "issue-reopened-with-reactions": ({"path": "reactions.total_count", "at_least": 1}, "PASS"),
        "issue-that-is-a-pr": ({"has_field": "state"}, "PASS"),
        "not-found-404": ({"state": "closed"}, "ERROR"),
    }
    for number, (name, (matchers, outcome)) in enumerate(cases.items(), 1):
        kind, collection = ("issue", "issues") if "issue" in name else ("pull_request", "pulls")
        github.routes[f"/repos/a/b/{collection}/{number}"] = recorded(name)
        cases[name] = {kind: f"a/b#{number}", **matchers}, outcome
    workspace.expect(cases)
    assert {r.headers["X-GitHub-Api-Version"] for r in github.requests} == {"2022-11-28"}


@pytest.mark.parametrize("name", ["rate-limit-primary-403", "rate-limit-secondary-403"])
def test_a_recorded_rate_limit_skips_the_rest_without_asking(workspace, github, recorded, name):
    github.fallback = recorded(name)
    cases = {
        f"pr-{n}": ({"pull_request": f"a/b#{n}", "state": "open"}, "SKIPPED") for n in (1, 2, 3)
    }
    assert "rate limit" in workspace.expect(cases)["pr-3"]["reason"]
    assert len(github.requests) == 1


def test_closed_unmerged_and_who_closed_it(workspace, github):
    replies.serve_pull_request(github, REF, "closed")
    facts = {
        "state": "closed",
        "closed_by": "maintainer",
        "minutes_open": 6.5,
        "merge_commit": None,
    }
    probes = {
        k.replace("_", "-"): {"pull_request": REF, "path": k, "equals": v} for k, v in facts.items()
    }
    workspace.expect({name: (probe, "PASS") for name, probe in probes.items()})
    assert len(github.requests) == 2

    replies.serve_pull_request(github, REF, "merged")
    assert workspace.verify("state", code=1)["state"]["causes"] == ["subject"]


def test_a_moved_issue_is_followed_and_said_to_have_moved(workspace, github):
    github.routes[ISSUES] = 301, {"Location": f"{github.url}/repos/acme/new/issues/9"}, {}
    replies.serve_issue(github, "acme/new#9", "closed")
    result = workspace.expect({"one": ({"issue": REF, "state": "closed"}, "PASS")})["one"]
    assert "now acme/new#9" in result["reason"]


WHOLE = json.dumps(replies.pull_request(REF, "closed")).encode()
FAULTS = {
    "401": ((401, {}, {"message": "Bad credentials"}), "SKIPPED"),
    "403": ((403, {}, {"message": "Blocked"}), "ERROR"),
    "403-limit": (
        (403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 4102444800}, {}),
        "SKIPPED",
    ),
    "404": ((404, {}, {}), "ERROR"),
    "410": ((410, {}, {}), "ERROR"),
    "429": ((429, {"Retry-After": 3000}, {}), "SKIPPED"),
    "500": ((500, {}, b"oops"), "ERROR"),
    "html": ((200, {"Content-Type": "text/html"}, b"<html>Sign in</html>"), "ERROR"),
    "cut-off": ((200, {"Content-Length": len(WHOLE)}, WHOLE[:99]), "ERROR"),
    "no-merged-key": ((200, {}, replies.issue(REF, "closed")), "ERROR"),
    "a-list": ((200, {}, []), "ERROR"),
    "301-elsewhere": ((301, {"Location": "https://elsewhere.invalid/x"}, {}), "ERROR"),
    "endless-202": ((202, {}, {}), "SKIPPED"),
    "silence": (None, "SKIPPED"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_no_fault_gives_a_verdict(workspace, github, fault):
    reply, outcome = FAULTS[fault]
    github.routes[PULLS] = reply or (lambda request: github.closing.wait() and None)
    workspace.expect({"one": (NOT_MERGED, outcome), "two": (NOT_MERGED, outcome)})
    assert not any(entry["verdict"] for entry in workspace.log())
    assert fault == "endless-202" or sum(r.path == PULLS for r in github.requests) == 1


def test_without_github_the_report_says_that_nothing_was_verified(workspace):
    workspace.claims({"one": NOT_MERGED})
    report = workspace.run("verify", code=0).stdout
    assert "GitHub cannot be reached" in report and "Nothing was verified" in report
