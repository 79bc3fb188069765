"""A bump in a workspace: the claims that would flip, and the fixes that come with it."""

from contextlib import closing

import pytest

from support import github as replies
from support.repository import Repository
from support.server import Server
from support.story import Story
from support.workspace import document_of

CODE = {
    "1.0": "kept = gone = 1",
    "1.1": "kept = gone = 1",
    "1.2": "kept = mended = 1",
    # From a branch that left before 1.2.
    "1.5": "kept = gone = 1",
    "2.0": "kept = mended = 1",
}
CLAIMS = {
    "kept": {"attribute": "demo.kept"},
    "gone": {"attribute": "demo.gone"},
    "foreseen": {"probe": {"attribute": "demo.gone"}, "expect": "any"},
    "mended": {"probe": {"attribute": "demo.mended"}, "expect": "FAIL"},
    "never": {"probe": {"attribute": "demo.never"}, "expect": "FAIL"},
    "secret": {"probe": {"attribute": "demo.gone"}, "needs": {"env": ["DEMO_UNSET_KEY"]}},
    "saved": {"probe": {"attribute": "demo.gone"}, "tags": ["scanned"]},
}
WATCHED = [
    {"issue": "acme/demo#1"},
    {"issue": "acme/demo#2", "relied_on_at": ["docs/setup.md:3"]},
    {"issue": "acme/demo#3"},
    {"issue": "acme/demo#4", "fix": "acme/demo#2", "fixed_when": "never"},
    {"issue": "acme/demo#5", "fix": "acme/demo#2", "relied_on_at": ["app.py:1"]},
    {"issue": "stranger/demo#1"},
]


def make_vendor(hub, github, index):
    demo, stranger = Repository(hub / "acme/demo"), Repository(hub / "stranger/demo")
    for repository, ref, tag in [
        (demo, "acme/demo#1", "v1.1"),
        (demo, "acme/demo#2", "v1.2"),
        (demo, "acme/demo#3", "v2.0"),
        (stranger, "stranger/demo#1", "v1.2"),
    ]:
        commit = repository.commit({f"fix{ref[-1]}": ref}, f"Mend {ref}")
        replies.serve_pull_request(github, ref, "merged", merge_commit_sha=commit)
        repository.git("tag", tag)
    demo.git("tag", "v1.5", "v1.1")
    replies.serve_issue(github, "acme/demo#4", "closed")
    replies.serve_issue(github, "acme/demo#5", "open")
    for version, code in CODE.items():
        index.publish("demo", version, code, urls=["https://github.com/acme/demo"])


@pytest.fixture(scope="module")
def seen(story_workspace, story_index, tmp_path_factory):
    workspace, hub = story_workspace, tmp_path_factory.mktemp("hub")
    with closing(Server()) as github, Story() as seen:
        make_vendor(hub, github, story_index)
        workspace.write("requirements.txt", "demo==1.1\n")
        workspace.write("app.py", "import demo\ndemo.kept  # acme/demo#2\n")
        workspace.claims(CLAIMS, package="demo==1.0", watch=WATCHED)
        workspace.env |= {"GITHUB_API_URL": github.url, "GITHUB_SERVER_URL": str(hub)}
        workspace.run("verify")
        seen["history"] = workspace.history_text()
        # What follows is from the history alone.
        github.routes.clear()
        for version in ("1.2", "1.5"):
            seen[version] = workspace.run("scan", ".", f"--upgrade=demo=={version}", "--json")
        seen["history afterwards"] = workspace.history_text()
    return seen


def change(run, code):
    (moved,) = document_of(run, code)["changes"]
    return moved


def test_a_claim_that_would_turn_false_fails_the_bump(seen):
    flips = {each["claim"]: each for each in change(seen["1.2"], code=1)["flips"]}
    assert {name: (flip["from"], flip["to"], flip["fails"]) for name, flip in flips.items()} == {
        "gone": ("PASS", "FAIL", True),
        "foreseen": ("PASS", "FAIL", False),
        "mended": ("FAIL", "PASS", False),
        "secret": ("SKIPPED", "SKIPPED", False),
    }


def test_a_fix_is_named_with_its_workarounds_unless_it_may_not_have_worked(seen):
    fixes = change(seen["1.2"], code=1)["fixes"]
    assert {fix["ref"]: (fix["released_in"], fix["relied_on_at"]) for fix in fixes} == {
        "acme/demo#2": ("1.2", ["docs/setup.md:3", "app.py:2"]),
        "acme/demo#5": ("1.2", []),
    }


def test_a_higher_release_from_an_older_branch_brings_no_fix(seen):
    moved = change(seen["1.5"], code=0)
    assert moved["fixes"] == []
    assert [flip["claim"] for flip in moved["flips"]] == ["secret"]


def test_nothing_is_recorded(seen):
    assert seen["history afterwards"] == seen["history"]
