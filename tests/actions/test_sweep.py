from itertools import pairwise

import pytest

HAS_X = {"attribute": "demo.X"}


def ranges(document, number=0):
    return [(r["outcome"], r["first"], r["last"]) for r in document["claims"][number]["ranges"]]


def test_every_release_is_tried_and_no_range_bridges_a_gap(workspace, index):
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
    workspace.claims({"one": {"probe": HAS_X, "source": source}}, package="demo==1.0")

    swept = workspace.json("sweep", "one", code=0)

    assert ranges(swept) == [
        ("FAIL", "0.9", "0.9"),
        ("PASS", "0.10", "0.10"),
        ("FAIL", "1.0", "1.1"),
        ("PASS", "2.0", "2.0"),
        ("PASS", "2.2", "2.2"),
        ("PASS", "3.0", "3.0"),
    ]
    left_out = {item["version"]: item["reason"] for item in swept["claims"][0]["left_out"]}
    assert left_out == {"1.0.5": "yanked", "2.0rc1": "pre-release", "2.3": "no wheel"}
    assert swept["claims"][0]["stale"] == [{"first": "1.0", "last": "1.1"}]
    assert workspace.status()["one"]["verdict"] is None
    report = workspace.run("show", "one", code=0).stdout
    assert "FAIL 1.0 to 1.1" in report and "PASS since 3.0" in report

    everything = workspace.json("sweep", "one", "--pre", "--yanked", "--releases", ">=1,<=2")
    assert [outcome for outcome, *_ in ranges(everything)] == ["FAIL", "PASS", "FAIL", "PASS"]
    assert everything["ran"] == 2
    assert "ERROR in 2.1" in workspace.run("show", "one", code=0).stdout


def test_a_repeated_sweep_runs_only_what_is_new_edited_or_retracted(workspace, index):
    index.publish("demo", "1")
    index.publish("demo", "2", "X = 1")
    workspace.claims({"a": HAS_X, "b": {"attribute": "demo"}}, package="demo==1")
    assert workspace.json("sweep", "*")["ran"] == 4
    files = workspace.run_files()

    workspace.claims({"a": HAS_X, "b": {"attribute": "demo"}}, package="demo==2")
    assert "Ran 0 checks; 4 were in the history" in workspace.run("sweep", "*", code=0).stdout
    assert workspace.json("sweep", "*", "--refresh")["ran"] == 4
    assert workspace.run_files() == files

    index.publish("demo", "3", "X = 1")
    workspace.run("retract", workspace.log("a")[0]["id"], "--reason", "Wrong.", code=0)
    assert workspace.json("sweep", "a")["ran"] == 2
    workspace.claims({"a": HAS_X | {"equals": 2}}, package="demo")
    assert ranges(workspace.json("sweep", "a")) == [("FAIL", "1", "3")]
    workspace.run("replay", workspace.log("a")[-1]["id"], code=0)


def test_a_sweep_that_judges_nothing_exits_with_2(workspace, index):
    index.publish("demo", "1", "import absent_module")
    workspace.claims({"a": HAS_X, "pr": {"pull_request": "a/b#1", "state": "open"}}, package="demo")
    assert "ERROR in 1" in workspace.run("sweep", "a", code=2).stdout
    assert "not about a `package`" in workspace.run("sweep", "pr", code=2).stderr


@pytest.mark.real_index
def test_real_releases(workspace):
    probe = {"call": "packaging.version.parse", "args": ["x"], "raises": "InvalidVersion"}
    workspace.claims({"one": probe}, package="packaging")
    swept = workspace.json("sweep", "one", "--releases", ">=21.2,<=23.0", code=0)
    assert ranges(swept) == [("FAIL", "21.2", "21.3"), ("PASS", "22.0", "23.0")]


def test_claims_share_environments_and_the_cache_can_be_pruned(workspace, index, tmp_path):
    workspace.env["LEDGER_CACHE_DIR"] = str(tmp_path / "cache")
    index.publish("demo", "1")
    index.publish("demo", "2", {"demo/__init__.py": "", "demo/large.txt": "x" * 25_000_000})
    workspace.claims({"a": HAS_X, "b": {"call": "demo.f"}}, package="demo")
    workspace.run("sweep", "*", code=0)
    (tmp_path / "cache/downloads").mkdir(exist_ok=True)
    (tmp_path / "cache/downloads/not-ours").write_text("")

    def environments(*command):
        parts = workspace.json("cache", *command, code=0)["parts"]
        return next(part["items"] for part in parts if part["name"] == "environments")

    assert [environments(), environments("prune"), environments("prune", "--all")] == [1, 1, 0]
    assert (tmp_path / "cache/downloads/not-ours").exists() and len(workspace.log()) == 4


def test_jobs_bounds_the_probes_that_run_at_once(workspace, index):
    for version in "1234":
        index.publish("demo", version)
    workspace.write(
        "probes/span.py",
        """
        import time
        def span():
            started = time.time()
            time.sleep(0.4)
            return [started, time.time()]
        """,
    )
    workspace.claims({"one": {"script": "probes/span.py::span", "lacks": 0}}, package="demo")

    workspace.run("sweep", "one", "--jobs=1", code=0)

    shown = [workspace.json("show", entry["id"]) for entry in workspace.log("one")]
    spans = sorted(entry["evidence"]["probes"][0]["observed"] for entry in shown)
    assert len(spans) == 4
    assert all(earlier[1] <= later[0] for earlier, later in pairwise(spans))
