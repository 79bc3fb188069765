"""A probe's memory is limited, and running out is never a verdict."""

import shutil

import pytest

SCRIPT = """
import mmap, os, subprocess, sys, time
HOG = "import time; held = b'x' * (%d << 20); time.sleep(%s)"
def holds(megabytes, seconds):
    held = b"x" * (megabytes << 20)
    time.sleep(seconds)
    return True
def children(number, megabytes):
    argv = [sys.executable, "-c", HOG % (megabytes, 50)]
    started = [subprocess.Popen(argv, start_new_session=True) for _ in range(number)]
    return all(child.wait() == 0 for child in started)
def orphan():
    subprocess.run(["sh", "-c", 'setsid "$0" -c "$1" &', sys.executable, HOG % (120, 50)])
    time.sleep(50)
    return False
def forks():
    held = b"x" * (40 << 20)
    for _ in range(4):
        if os.fork() == 0:
            time.sleep(5)
            os._exit(0)
    time.sleep(0.3)
    return True
def reserves():
    space = mmap.mmap(-1, 3 << 30, flags=mmap.MAP_PRIVATE)
    time.sleep(0.2)
    return len(space) > 0
"""
HOG = "import time; held = b'x' * (120 << 20); time.sleep(50)"


def script(function, *args):
    return {"script": f"probes/p.py::{function}", "args": list(args)}


@pytest.fixture(autouse=True)
def scripts(workspace):
    workspace.write("probes/p.py", SCRIPT)


def test_running_out_is_an_error_with_the_remedy(workspace, sandbox):
    probes = {
        "itself": script("holds", 120, 50),
        "children-together": script("children", 3, 35),
        "orphan": script("orphan"),
        "command": {"command": ["python", "-c", HOG]},
        "refused": {"call": "builtins.bytearray", "args": [1 << 60], "fails_on": "MemoryError"},
        "refused-command": {"command": ["python", "-c", "bytearray(1 << 60)"]},
    }
    results = workspace.expect({n: (p, "ERROR") for n, p in probes.items()}, memory="90MB")
    assert all("raise `memory`" in result["reason"] for result in results.values()), results
    assert "more than 90 MB" in results["itself"]["reason"]


def test_only_memory_that_is_really_held_counts(workspace, sandbox):
    cases = {
        "reserved": (script("reserves"), "PASS"),
        "shared-with-forks": (script("forks"), "PASS"),
        "raised": ({"probe": script("holds", 120, 0.2), "memory": "1 gb"}, "PASS"),
    }
    if node := shutil.which("node", path="/usr/local/bin:/usr/bin"):
        cases["node"] = ({"command": [node, "-e", "setTimeout(() => {}, 200)"]}, "PASS")
    workspace.expect(cases, memory="90MB")


def test_an_import_that_runs_out_spares_claims_with_more(workspace, index):
    index.publish("demo", "1.0", {"demo/__init__.py": HOG.replace("50", "0.5")})
    probe = {"attribute": "demo.time"}
    cases = {"tight": ({"probe": probe, "memory": "60MB"}, "ERROR"), "usual": (probe, "PASS")}
    workspace.expect(cases, package="demo")


def test_changing_the_limit_voids_no_verdict(workspace):
    probe = {"call": "math.sqrt", "args": [4], "equals": 2}
    control = {"probe": probe | {"args": [9]}}
    workspace.claims({"one": {"probe": probe, "control": control}})
    workspace.verify(code=0)
    before = workspace.status()["one"]["flags"]
    roomy = {"memory": "4GB"}
    workspace.claims({"one": {"probe": probe, "control": control | roomy, **roomy}})
    assert workspace.status()["one"]["flags"] == before
    assert not workspace.verify(code=0)["one"]["changed"]


@pytest.mark.parametrize("amount", [4096, "0GB", "lots"])
def test_an_amount_needs_a_size_and_a_unit(workspace, amount):
    workspace.claims({"one": script("reserves")}, memory=amount)
    assert "such as 4GB" in workspace.run("check", code=2).stderr
