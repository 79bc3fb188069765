"""An issue's address has a host, and only the configured one is asked about it."""

import pytest

from ledger.model.issues import is_elsewhere
from support import github as replies

OURS, THEIRS = "https://git.example/a/b/issues/1", "https://forge.example/a/b/issues/1"


@pytest.fixture
def configured(workspace, github):
    workspace.env["GITHUB_SERVER_URL"] = "https://git.example"
    replies.serve_issue(github, "a/b#1")
    return github


@pytest.mark.parametrize(
    ("api", "server", "ours", "theirs"),
    [
        ("", "", "WWW.GitHub.com:443", "github.com.example"),
        ("", "", "me@github.com", "github.com@forge.example"),
        ("", "https://mirror.example", "github.com", "mirror.example"),
        ("https://api.github.com/", "https://mirror.example", "github.com", "mirror.example"),
        ("https://git.example/api/v3/", "", "git.example", "github.com"),
        ("https://api.acme.example", "/a/folder", "acme.example", "github.com"),
        ("http://proxy.example", "", "github.com", "forge.example"),
        ("http://proxy.example", "https://git.example:8443/", "git.example:8443", "git.example"),
    ],
)
def test_which_host_is_the_configured_one(monkeypatch, api, server, ours, theirs):
    monkeypatch.setenv("GITHUB_API_URL", api)
    monkeypatch.setenv("GITHUB_SERVER_URL", server)
    assert not is_elsewhere(f"https://{ours}/a/b/pull/1/files") and not is_elsewhere("a/b#1")
    assert is_elsewhere(f"https://{theirs}/a/b/pull/1/files")


def test_a_probe_of_another_host_is_an_error_of_that_claim_alone(workspace, configured):
    ours, theirs = ({"issue": address, "state": "open"} for address in (OURS, THEIRS))
    cases = {
        "ours": (ours, "PASS"),
        "theirs": (theirs, "ERROR"),
        "control": ({"probe": ours, "control": {"probe": theirs}}, "ERROR"),
    }
    assert "is on forge.example" in workspace.expect(cases)["theirs"]["reason"]
    assert [issue["claims"][0] for issue in workspace.json("issues")["issues"]] == ["ours"]


def test_a_watch_of_another_host_is_never_read(workspace, configured):
    fix = "https://forge.example/a/b/pull/2"
    workspace.claims({}, watch=[{"issue": THEIRS}, {"issue": OURS, "fix": fix}])
    skipped = workspace.json("verify", "--strict", code=2)["issues"]["skipped"]
    assert ["is on forge.example" in item["reason"] for item in skipped] == [True, True]
    assert [request.path for request in configured.requests] == ["/repos/a/b/issues/1"]
    states = {issue["ref"]: issue["state"] for issue in workspace.json("issues")["issues"]}
    assert states == {"https://forge.example/a/b#1": None, "a/b#1": "open"}
    workspace.run("audit", code=0)


def test_under_issues_another_host_is_a_link_whatever_was_cached(workspace, configured):
    workspace.claims({"idle": {"probe": None, "issues": [THEIRS]}})
    workspace.run("check", code=0)
    workspace.verify(code=0)
    assert not configured.requests and not workspace.json("issues")["issues"]
    workspace.env["GITHUB_SERVER_URL"] = "https://forge.example"
    assert [issue["ref"] for issue in workspace.json("issues")["issues"]] == ["a/b#1"]


def test_an_address_and_its_short_form_are_one_probe(workspace, configured):
    entries = set()
    for target in ("a/b#1", f"{OURS}#issuecomment-5"):
        workspace.claims({"one": {"issue": target, "state": "open"}})
        entries.add(workspace.verify(code=0)["one"]["entry"])
    assert len(entries) == 1


def test_nothing_is_posted_for_an_address_on_another_host(workspace, configured):
    workspace.write("README.md", "fast")
    workspace.claims({"one": {"readme": "README.md", "contains": "fast"}})
    workspace.verify(code=0)
    workspace.env["GITHUB_TOKEN"] = "a-token"
    refusal = workspace.run("cite", "one", "--post", THEIRS, "--yes", code=2).stderr
    assert "is on forge.example" in refusal and not configured.requests
    assert "post this on a/b#1" in workspace.run("cite", "one", "--post", OURS, code=0).stderr


def test_check_names_each_address_on_another_host(workspace, configured):
    probes = {name: {"issue": ref, "state": "open"} for name, ref in [("a", OURS), ("b", THEIRS)]}
    workspace.claims(probes, watch=[{"issue": THEIRS}])
    mistakes = workspace.run("check", code=2).stderr
    assert mistakes.count("claims/all.yaml:") == mistakes.count("is on forge.example") == 2
