"""Files and folders that a claim brings along."""

import os
import subprocess

from ledger.model.claim import Claim
from ledger.model.evidence import RecordedEnvironment
from ledger.probes.reproduction import reproduction
from ledger.system.workspace_files import MOST_MEGABYTES

CAT = {"command": ["cat", "data/in.txt"], "equals": "hello"}


def bringing(*paths, probe=CAT):
    return {"needs": {"workspace": list(paths)}, "probe": probe}


def test_every_kind_gets_its_own_copy(workspace, sandbox):
    original = workspace.write("data/in.txt", "hello")
    workspace.write("data/__pycache__/x.pyc", "cached")
    workspace.write("other/in.txt", "goodbye")
    workspace.write("probes/blob.bin", b"\xff\x00\r\n\x81")
    workspace.write("probes/p.py", "def f(): return open('probes/blob.bin', 'rb').read().hex()")
    workspace.write("tool.sh", "#!/bin/sh\necho ran").chmod(0o755)
    (workspace.root / "data/link").symlink_to("../other")
    cases = {
        "file": bringing("./data/in.txt"),
        "folder": bringing("data/", probe={"command": ["ls", "data"], "equals": "in.txt\nlink"}),
        "link": bringing("data", probe={"command": ["cat", "data/link/in.txt"]}),
        "call": bringing(
            "data", probe={"call": "os.path.getsize", "args": ["data/in.txt"], "equals": 5}
        ),
        "script": bringing("probes", probe={"script": "probes/p.py::f", "equals": "ff000d0a81"}),
        "binary": bringing("probes/blob.bin", probe={"command": ["wc", "probes/blob.bin"]}),
        "program": bringing("tool.sh", probe={"command": ["./tool.sh"], "equals": "ran"}),
        "edits": bringing("data", probe={"command": ["sh", "-c", "echo x > data/in.txt"]}),
        "control": bringing("data", probe={"command": ["grep", "-rq", "hello", "."]})
        | {"control": {"needs": {"workspace": ["other"]}}},
    }
    workspace.expect({name: (claim, "PASS") for name, claim in cases.items()})
    assert original.read_text() == "hello"


def test_content_is_part_of_the_probe_and_caches_are_not(workspace):
    workspace.write("data/in.txt", "hello")
    workspace.expect({"one": (bringing("data"), "PASS")})
    [entry] = workspace.log()
    workspace.write("data/.git/HEAD", "main")
    workspace.write("data/env/pyvenv.cfg", "")
    assert workspace.status()["one"]["flags"] == []
    workspace.run("replay", entry["id"], code=0)

    workspace.write("data/in.txt", "goodbye")

    assert workspace.status()["one"]["flags"] == ["edited"]
    assert "data is not what it was" in workspace.run("replay", entry["id"]).stdout
    assert workspace.verify()["one"]["outcome"] == "FAIL"
    assert sorted(entry["causes"] for entry in workspace.log()) == [[], ["probe"]]


def test_a_sweep_runs_again_only_for_other_content(workspace, index):
    index.publish("demo", "1.0")
    workspace.write("data/in.txt", "hello")
    workspace.claims({"one": bringing("data")}, package="demo==1.0")
    assert [workspace.json("sweep", "one")["ran"] for _ in range(2)] == [1, 0]
    workspace.write("data/in.txt", "goodbye")
    assert workspace.json("sweep", "one")["ran"] == 1


def test_what_cannot_be_brought_stops_only_its_claim(workspace, tmp_path):
    workspace.write("data/in.txt", "hello")
    (tmp_path / "outside.txt").write_text("private")
    for folder in ("leaves", "loops", "pipe"):
        (workspace.root / folder).mkdir()
    (workspace.root / "leaves/link").symlink_to(tmp_path / "outside.txt")
    (workspace.root / "loops/link").symlink_to(".")
    (workspace.root / "through").symlink_to(tmp_path)
    os.mkfifo(workspace.root / "pipe/fifo")
    os.truncate(workspace.write("huge", ""), MOST_MEGABYTES * 1024 * 1024 + 1)
    faults = {
        "absent": "cannot read absent",
        "leaves": "leaves/link is a link that leaves",
        "through/outside.txt": "through/outside.txt is a link that leaves",
        "loops": "a folder that holds it",
        "pipe": "neither a file nor a folder",
        "huge": "more than 100 MB",
    }
    cases = {path.replace("/", "-"): (bringing(path), "ERROR") for path in faults}
    results = workspace.expect(cases | {"sound": (bringing("data"), "PASS")})
    reported = workspace.run("check", code=2).stderr
    for path, fault in faults.items():
        assert fault in results[path.replace("/", "-")]["reason"] and fault in reported


def test_the_reproduction_brings_the_files(workspace, tmp_path):
    workspace.write("data/in.txt", "hello")
    claim = Claim({"needs": {"workspace": ["data"]}, "probe": [CAT]})
    script = reproduction(claim, RecordedEnvironment(), {}).replace(
        "-m venv", "-m venv --without-pip"
    )
    env = os.environ | {"TMPDIR": str(tmp_path)}
    shown = subprocess.check_output(["sh", "-c", script], cwd=workspace.root, env=env, text=True)
    assert "hello" in shown
