"""`scan` on a project that links to its vendors' issues."""

from contextlib import closing

import pytest

from support import github as replies
from support import graphql_server
from support.emulator import from_npm
from support.repository import Repository
from support.server import Server
from support.story import Story
from support.workspace import document_of

PROJECT = """\
    [project]
    name = "app"
    dependencies = [
        "demo>=1.5",  # https://github.com/acme/demo-python/pull/1
        "plain>=1",
    ]
"""
# The state, the stage, the release with the fix, and whether the workaround can go.
EXPECTED = {
    "acme/demo-python#1": ("merged", "released", "1.1", True),
    # The floor is a higher version, from a branch without the fix.
    "acme/demo-python#2": ("merged", "released", "1.2", False),
    # The floor has a copy of the commit.
    "acme/demo-python#3": ("merged", "released", "1.2", None),
    "acme/demo-python#4": ("merged", "merged", None, False),
    "acme/demo-python#5": ("open", "reported", None, False),
    "acme/demo-python#6": ("closed", "reported", None, None),
    # The workspace names the fix of these two.
    "acme/demo-python#7": ("closed", "released", "1.1", True),
    "acme/demo-python#8": ("open", "released", "1.1", None),
    "acme/demo-python#404": (None, None, None, None),
    "acme/former-name#9": ("merged", "released", "1.1", True),
    # It has the dependency's name, whose URLs name another repository.
    "stranger/demo#1": ("merged", "released", "1.5", None),
    "acme/plain#1": ("merged", "released", "1.0", True),
}
WATCHED = [{"issue": f"acme/demo-python#{n}", "fix": "acme/demo-python#1"} for n in (7, 8)]


def make_vendors(hub, github, index):
    def merge(repository, ref):
        commit = repository.commit({f"fix{ref[-1]}": ref}, f"Mend {ref}")
        replies.serve_pull_request(github, ref, "merged", merge_commit_sha=commit)
        return commit

    demo = Repository(hub / "acme/demo-python")
    first = merge(demo, "acme/demo-python#1")
    demo.git("tag", "v1.1")
    merge(demo, "acme/demo-python#2")
    copied = merge(demo, "acme/demo-python#3")
    demo.git("tag", "v1.2")
    merge(demo, "acme/demo-python#4")
    demo.git("checkout", "-b", "stable", "v1.1")
    demo.git("cherry-pick", "-x", copied)
    demo.git("tag", "demo-1.5.0")
    for version in ("1.1", "1.2", "1.5"):
        index.publish("demo", version, urls=["https://github.com/Acme/demo-python"])
    for number, state in {5: "open", 6: "closed", 7: "closed", 8: "open"}.items():
        replies.serve_issue(github, f"acme/demo-python#{number}", state)
    moved = {"html_url": "https://github.com/acme/demo-python/pull/9", "merge_commit_sha": first}
    replies.serve_pull_request(github, "acme/former-name#9", "merged", **moved)
    replies.serve_issue(github, "us/former-name#1", html_url="https://github.com/us/app/issues/1")
    for name, tag in {"stranger/demo": "1.5", "acme/plain": "1.0"}.items():
        other = Repository(hub / name)
        merge(other, f"{name}#1")
        other.git("tag", tag)
    index.publish("plain", "1.0")


@pytest.fixture(scope="module")
def seen(story_workspace, story_index, tmp_path_factory):
    workspace, hub = story_workspace, tmp_path_factory.mktemp("hub")
    with closing(Server()) as github, Story() as seen:
        make_vendors(hub, github, story_index)
        Repository(workspace.root).git("remote", "add", "origin", "git@github.com:us/app.git")
        workspace.write("pyproject.toml", PROJECT)
        workspace.write("src/app.py", "import demo, plain\n")
        workspace.write("src/<b>.md", "\n".join([*EXPECTED, "us/app#1", "us/former-name#1"]))
        workspace.claims({}, watch=WATCHED)
        workspace.env |= {"GITHUB_API_URL": github.url, "GITHUB_SERVER_URL": str(hub)}
        seen["json"] = workspace.run("scan", "src", "--json")
        seen["requests"] = [request.path for request in github.requests]
        seen["text"] = workspace.run("scan", "src", "--write", "claims/scanned.yaml").stdout
        seen["runs"] = list(workspace.run_files())
        seen["issues"] = workspace.json("issues", code=0)["issues"]
        seen["issues text"] = workspace.run("issues", code=0).stdout
        workspace.run("site", "build", "--no-explorer", code=0)
        seen["page"] = next(workspace.root.rglob("issues.html")).read_text()
        workspace.env["GITHUB_API_URL"] = "http://127.0.0.1:9"
        seen["without GitHub"] = workspace.run("scan", "src", "--json")
    return seen


def links(run):
    return document_of(run, code=0)["links"]


@pytest.mark.parametrize("ref", EXPECTED)
def test_a_workaround_can_go_when_the_floors_tag_has_the_fix(seen, ref):
    link = next(link for link in links(seen["json"]) if link["ref"] == ref)
    assert (link["state"], link["stage"], link["released_in"], link["removable"]) == EXPECTED[ref]


def test_the_projects_own_issues_are_left_out_under_any_name(seen):
    assert {link["ref"] for link in links(seen["json"])} == set(EXPECTED)


def test_an_issue_is_asked_for_once_however_often_it_is_named(seen):
    asked = [path for path in seen["requests"] if "demo-python" in path and path.endswith("/1")]
    assert asked == ["/repos/acme/demo-python/pulls/1"]


def test_the_report_leads_with_what_can_go(seen):
    first = seen["text"].partition("Workarounds\n")[2].splitlines()[0]
    assert first.startswith("removable") and "the floor, demo 1.5, has it" in first


def test_a_scan_records_nothing(seen):
    assert seen["runs"] == []


def test_saved_links_show_where_they_are_relied_on(seen):
    assert sorted(issue["ref"] for issue in seen["issues"]) == sorted(EXPECTED)
    first = next(issue for issue in seen["issues"] if issue["ref"] == "acme/demo-python#1")
    assert first["relied_on_at"] == ["src/<b>.md:1", "pyproject.toml:4"]
    assert "Relied on at src/<b>.md:1, pyproject.toml:4" in seen["issues text"]
    assert "<code>src/&lt;b&gt;.md:1</code>" in seen["page"]


def test_without_github_links_are_listed_as_not_read(seen):
    found = links(seen["without GitHub"])
    assert set(EXPECTED) <= {link["ref"] for link in found}
    assert {(link["state"], link["stage"], link["removable"]) for link in found} == {(None,) * 3}


def test_a_log_is_brought_in_once_with_no_project_and_no_github(workspace, tmp_path):
    workspace.env |= {"GITHUB_API_URL": "http://127.0.0.1:9", "GITHUB_SERVER_URL": str(tmp_path)}
    rows = (f"https://github.com/acme/demo/issues/{n},open\n" for n in range(1, 201))
    workspace.write("log.csv", "link,state\n" + "".join(rows))
    workspace.claims({}, watch=[{"issue": "Acme/Demo#7"}])
    command = "scan", "log.csv", "--write", "claims/log.yaml"
    assert "200 not read" in workspace.run(*command, code=0).stdout
    saved = (workspace.root / "claims/log.yaml").read_text()
    workspace.run(*command, code=0)
    assert (workspace.root / "claims/log.yaml").read_text() == saved
    issues = workspace.json("issues", code=0)["issues"]
    assert len(issues) == 200 and issues[-1]["relied_on_at"] == ["log.csv:201"]


def test_with_a_token_two_queries_find_the_issues_and_their_fixes(workspace, github, vendor):
    from_npm("@octokit/graphql-schema")
    fix = graphql_server.node("acme/demo#99", "PullRequest", "MERGED", merge_commit=vendor.commit())
    vendor.git("tag", "v3.0")
    refs = [f"acme/demo#{number}" for number in range(1, 31)]
    nodes = {ref: graphql_server.node(ref, state="CLOSED", closer=fix) for ref in refs}
    github.routes["/graphql"] = graphql_server.route(nodes | {"acme/demo#99": fix})
    workspace.env["GITHUB_TOKEN"] = "a-token"
    workspace.write("log.md", "\n".join(refs))
    found = links(workspace.run("scan", "log.md", "--json"))
    assert [link["released_in"] for link in found] == ["3.0"] * 30
    assert [request.path for request in github.requests] == ["/graphql"] * 2
