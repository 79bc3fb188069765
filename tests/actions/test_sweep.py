from itertools import pairwise

import pytest

HAS_X = {"attribute": "demo.X"}


def ranges(document, number=0):
    return [(r["outcome"], r["first"], r["last"]) for r in document["claims"][number]["ranges"]]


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
