"""Readers ignore the keys and the kinds of entry that a later version adds."""

import json

import pytest

from ledger.history.store.journal import identify, seal_of, sealed


@pytest.fixture
def records(workspace):
    """Those of one run, whose file is then removed for the test to write again."""
    workspace.write("README.md", "fast")
    workspace.claims({"one": {"readme": "README.md", "contains": "fast"}})
    workspace.verify()
    [path] = workspace.run_files()
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    path.unlink()
    return [{key: value for key, value in line.items() if key != "id"} for line in lines]


def write_run(workspace, run, verdict, *others, in_the_roll=None):
    entries = [sealed(entry) for entry in (verdict, *others)]
    roll = {"one": run["checked"]["set"]["one"] | {"entry": entries[0]["id"]} | (in_the_roll or {})}
    checked = run["checked"] | {"set": roll, "sha256": identify({"roll": roll})}
    lines = [sealed(run | {"entries": seal_of(entries), "checked": checked}), *entries]
    workspace.write("history/runs/later.jsonl", "".join(json.dumps(line) + "\n" for line in lines))


def test_an_unknown_kind_is_listed_and_changes_nothing(workspace, records):
    run, verdict = records
    shared = {key: verdict[key] for key in ("claim", "recorded_at", "actor", "previous")}
    write_run(workspace, run, verdict, {"kind": "signature", **shared, "key": ["k"]})
    assert [entry["kind"] for entry in workspace.json("log")["entries"]] == ["verdict", "signature"]
    assert workspace.status()["one"]["verdict"] == "PASS"
    workspace.run("audit", code=0)


def test_unknown_keys_are_kept_and_count_in_the_hashes(workspace, records):
    run, verdict = records
    write_run(workspace, run | {"new": 1}, verdict | {"new": 2}, in_the_roll={"new": 3})
    assert workspace.json("show", "one")["entry"]["new"] == 2
    workspace.verify()
    assert len(workspace.json("log")["entries"]) == 1
    workspace.run("audit", code=0)


def test_a_known_key_of_the_wrong_type_is_damage_that_names_its_file(workspace, records):
    run, verdict = records
    write_run(workspace, run, verdict | {"digests": None})
    assert "later.jsonl" in workspace.run("status", code=2).stderr
    assert "later.jsonl" in workspace.run("audit", code=1).stdout
