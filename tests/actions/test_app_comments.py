"""Posting with an App's token, which may not ask `/user` who it is."""

import json

import pytest

from support import github as replies

APP = "ledger-app[bot]"


class Thread:
    """The comments on a/b#1. As on GitHub, a token that may write can edit anybody's."""

    def __init__(self, workspace, server):
        self._workspace, self._server, self.comments = workspace, server, []
        replies.serve_issue(server, "a/b#1")
        server.routes["/user"] = 403, {}, {"message": "Resource not accessible by integration"}
        server.routes["/repos/a/b/issues/1/comments"] = self._list_or_add

    def _list_or_add(self, request):
        if request.method == "GET":
            return 200, {}, self.comments
        return 201, {}, self.add(APP, json.loads(request.body)["body"])

    def add(self, login, body):
        def edit(request):
            comment.update(json.loads(request.body))
            return 200, {}, comment

        number = len(self.comments) + 1
        address = f"{self._server.url}/a/b/issues/1#issuecomment-{number}"
        comment = {"id": number, "user": {"login": login}, "body": body, "html_url": address}
        self._server.routes[f"/repos/a/b/issues/comments/{number}"] = edit
        self.comments.append(comment)
        return comment

    def cite(self, code=0):
        return self._workspace.run("cite", "one", "--post", "a/b#1", "--yes", code=code)

    def verdicts(self):
        return [(c["user"]["login"], "**FAIL" in c["body"]) for c in self.comments]


@pytest.fixture
def thread(workspace, github, tmp_path):
    workspace.env |= {"GITHUB_TOKEN": "an-app-token", "LEDGER_CACHE_DIR": str(tmp_path / "cache")}
    workspace.claims({"one": {"readme": "README.md", "contains": "fast"}})
    verify_readme(workspace, "fast")
    return Thread(workspace, github)


def verify_readme(workspace, text):
    workspace.write("README.md", text)
    workspace.verify()


@pytest.mark.parametrize(("login", "in_actions"), [(APP, "true"), ("ledger-app", "")])
def test_an_app_edits_its_own_comment_from_any_machine_and_nobody_elses(
    workspace, github, thread, tmp_path, login, in_actions
):
    github.routes["/graphql"] = 200, {}, {"data": {"viewer": {"login": login}}}
    workspace.env["GITHUB_ACTIONS"] = in_actions
    strangers = ["ledger-app", "other-app[bot]", "github-actions[bot]"]
    citation = workspace.run("cite", "one", code=0).stdout
    for stranger in strangers:
        thread.add(stranger, citation)

    assert "posted" in thread.cite().stdout
    workspace.env["LEDGER_CACHE_DIR"] = str(tmp_path / "another-machine")
    verify_readme(workspace, "slow")
    assert "edited" in thread.cite().stdout
    assert thread.verdicts() == [*((stranger, False) for stranger in strangers), (APP, True)]


def test_an_app_with_no_name_edits_only_what_this_machine_posted(workspace, thread, tmp_path):
    workspace.env["GITHUB_ACTIONS"] = "true"
    assert "posted" in thread.cite().stdout and "unchanged" in thread.cite().stdout
    verify_readme(workspace, "slow")
    assert "edited" in thread.cite().stdout

    workspace.env["LEDGER_CACHE_DIR"] = str(tmp_path / "another-machine")
    verify_readme(workspace, "fast")
    assert "Nothing was sent" in thread.cite(code=2).stderr
    assert thread.verdicts() == [(APP, True)]


def test_nothing_is_asked_after_a_post_meets_a_secondary_limit(github, thread):
    github.routes["/user"] = 200, {}, {"login": "reporter"}
    github.routes["/repos/a/b/issues/1/comments"] = lambda request: (
        (200, {}, []) if request.method == "GET" else (403, {"Retry-After": 60}, {})
    )
    assert "rate limit" in thread.cite(code=2).stderr
    assert github.requests[-1].method == "POST"
