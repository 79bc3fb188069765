"""One claim, swept over releases that are in turn sound, broken, yanked and without a wheel."""

import pytest

from support.story import Story
from support.workspace import document_of


@pytest.fixture(scope="module")
def seen(story_workspace, story_index):
    workspace, index = story_workspace, story_index
    stale = '"""X is here."""'
    for version, code in [("0.9", ""), ("0.10", f"{stale}\nX = 1"), ("1.0", stale), ("1.1", stale)]:
        index.publish("demo", version, code)
    index.publish("demo", "1.0.5", "X = 1", yanked=True)
    index.publish("demo", "2.0rc1", "X = 1")
    index.publish("demo", "2.0", "X = 1")
    index.publish("demo", "2.1", "import absent_module")
    index.publish("demo", "2.2", "X = 1")
    index.publish("demo", "2.3", None, source={})
    index.publish("demo", "3.0", "X = 1")
    source = {"docstring": "demo", "quote": "X is here"}
    workspace.claims(
        {"one": {"probe": {"attribute": "demo.X"}, "source": source}}, package="demo==1.0"
    )

    with Story() as seen:
        seen["sweep"] = workspace.run("sweep", "one", "--json")
        seen["status"] = workspace.status()["one"]
        seen["report"] = workspace.run("show", "one", code=0).stdout
        seen["wider sweep"] = workspace.json(
            "sweep", "one", "--pre", "--yanked", "--releases", ">=1,<=2"
        )
        seen["later report"] = workspace.run("show", "one", code=0).stdout
    return seen


@pytest.fixture
def swept(seen):
    return document_of(seen["sweep"], code=0)["claims"][0]


def test_every_release_is_tried_and_no_range_bridges_a_gap(swept):
    assert [(r["outcome"], r["first"], r["last"]) for r in swept["ranges"]] == [
        ("FAIL", "0.9", "0.9"),
        ("PASS", "0.10", "0.10"),
        ("FAIL", "1.0", "1.1"),
        ("PASS", "2.0", "2.0"),
        ("PASS", "2.2", "2.2"),
        ("PASS", "3.0", "3.0"),
    ]


def test_each_release_that_is_left_out_has_its_reason(swept):
    left_out = {item["version"]: item["reason"] for item in swept["left_out"]}
    assert left_out == {"1.0.5": "yanked", "2.0rc1": "pre-release", "2.3": "no wheel"}


def test_a_docstring_that_outlived_the_behaviour_is_stale(swept):
    assert swept["stale"] == [{"first": "1.0", "last": "1.1"}]


def test_a_sweep_gives_the_claim_itself_no_verdict(seen):
    assert seen["status"]["verdict"] is None


def test_show_has_the_ranges(seen):
    assert (
        "FAIL 1.0 to 1.1, PASS in 2.0, PASS in 2.2, PASS since 3.0 or earlier "
        "(no verdict between 2.0 and 2.2)"
    ) in seen["report"]


def test_json_says_which_ends_are_open(swept):
    edges = [(r["open_start"], r["open_end"]) for r in swept["ranges"]]
    assert edges == [(False, False)] * 3 + [(False, True), (True, True), (True, False)]
    assert "PASS since 3.0 or earlier" in swept["summary"]


def test_yanked_and_pre_releases_are_added_on_request(seen):
    ranges = seen["wider sweep"]["claims"][0]["ranges"]
    assert [r["outcome"] for r in ranges] == ["FAIL", "PASS", "FAIL", "PASS"]
    assert seen["wider sweep"]["ran"] == 2


def test_a_narrower_sweep_forgets_no_error(seen):
    assert "ERROR in 2.1" in seen["later report"]
