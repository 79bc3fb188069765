"""A repeated sweep runs only what is new, edited or retracted."""

import pytest

from support.story import Story

HAS_X = {"attribute": "demo.X"}


@pytest.fixture(scope="module")
def seen(story_workspace, story_index):
    workspace, index = story_workspace, story_index
    index.publish("demo", "1")
    index.publish("demo", "2", "X = 1")
    with Story() as seen:
        workspace.claims({"a": HAS_X, "b": {"attribute": "demo"}}, package="demo==1")
        seen["first"] = workspace.json("sweep", "*")
        seen["files at first"] = workspace.run_files()

        workspace.claims({"a": HAS_X, "b": {"attribute": "demo"}}, package="demo==2")
        seen["another pin"] = workspace.run("sweep", "*")
        seen["refreshed"] = workspace.json("sweep", "*", "--refresh")
        seen["files later"] = workspace.run_files()

        index.publish("demo", "3", "X = 1")
        workspace.run("retract", workspace.log("a")[0]["id"], "--reason", "Wrong.", code=0)
        seen["new and retracted"] = workspace.json("sweep", "a")

        workspace.claims({"a": HAS_X | {"equals": 2}}, package="demo")
        seen["edited"] = workspace.json("sweep", "a")
        seen["replay"] = workspace.run("replay", workspace.log("a")[-1]["id"])
    return seen


def test_the_first_sweep_runs_everything(seen):
    assert seen["first"]["ran"] == 4


def test_another_pin_runs_nothing(seen):
    assert seen["another pin"].returncode == 0
    assert "Ran 0 checks; 4 were in the history" in seen["another pin"].stdout


def test_refresh_runs_everything_and_records_nothing_unchanged(seen):
    assert seen["refreshed"]["ran"] == 4 and seen["files later"] == seen["files at first"]


def test_a_new_release_and_a_retracted_one_are_run(seen):
    assert seen["new and retracted"]["ran"] == 2


def test_an_edited_probe_is_run_on_every_release(seen):
    ranges = seen["edited"]["claims"][0]["ranges"]
    assert [(r["outcome"], r["first"], r["last"]) for r in ranges] == [("FAIL", "1", "3")]


def test_an_entry_of_a_sweep_replays(seen):
    assert seen["replay"].returncode == 0, seen["replay"].stdout
