import os
import pty
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from support.workspace import Workspace

MIXED = {
    "good": {"attribute": "os.sep"},
    "bad": {"attribute": "os.sep", "equals": "50%\n::warning::<&>\x1b"},
    "broken": {"readme": "gone.md", "contains": "x"},
    "idle": {"probe": None},
}


@pytest.mark.slow
def test_four_shards_put_together_equal_one_run(workspace, tmp_path):
    probes = [{"attribute": "os.sep"}, {"attribute": "json.gone"}]
    claims = {
        f"c{n}": {"probe": probes[n % 2], "dependencies_as_of": f"2025-01-{n + 1:02}"}
        for n in range(12)
    }
    claims["c5"]["depends_on"] = ["c0", "c2", "c4"]
    workspace.claims(claims)
    merged, ran = Workspace(shutil.copytree(workspace.root, tmp_path / "merged")), []
    for number in range(1, 5):
        shard = Workspace(shutil.copytree(workspace.root, tmp_path / str(number)))
        ran.append(list(shard.verify(f"--shard={number}/4")))
        if ran[-1]:
            shutil.copytree(shard.root / "history", merged.root / "history", dirs_exist_ok=True)
    workspace.verify()
    assert sorted(name for names in ran for name in names) == sorted(claims)
    assert sum(map(bool, ran)) > 1
    verdicts = [
        {name: s["verdict"] for name, s in each.status().items()} for each in (merged, workspace)
    ]
    assert verdicts[0] == verdicts[1]
    merged.run("audit", code=0)
    assert "empty" in workspace.run("verify", "--shard=7/1000", code=0).stdout
    workspace.run("verify", "--shard=0/4", code=2)


def test_junit_says_how_long_each_claim_took(workspace):
    workspace.claims({"slow": {"call": "time.sleep", "args": [0.3], "equals": None}, **MIXED})
    workspace.run("verify", "--junit", "junit.xml")

    [suite] = ElementTree.parse(workspace.root / "junit.xml").getroot()
    times = {case.get("name"): float(case.attrib["time"]) for case in suite}
    assert times["slow"] >= 0.3 and times["idle"] < times["slow"]
    assert float(suite.attrib["time"]) == pytest.approx(sum(times.values()), abs=0.01)


@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_only_on_a_terminal_that_wants_it(workspace, variables, coloured):
    workspace.claims({"good": MIXED["good"]})
    assert "\x1b" not in workspace.run("verify", code=0).stdout
    ours, theirs = pty.openpty()
    argv = [sys.executable, "-m", "ledger", "status"]
    subprocess.run(argv, cwd=workspace.root, env=os.environ | variables, stdout=theirs, check=True)
    assert (b"\x1b[" in os.read(ours, 4096)) is coloured
    os.close(ours)
    os.close(theirs)


def test_the_shell_completes_claim_ids(workspace):
    workspace.claims(MIXED)
    workspace.env |= {
        "_LEDGER_COMPLETE": "bash_complete",
        "COMP_WORDS": "ledger cite b",
        "COMP_CWORD": "2",
    }
    assert workspace.run(code=0).stdout.split() == ["plain,bad", "plain,broken"]


def test_init_overwrites_nothing_and_its_workflow_passes_actionlint(workspace):
    workspace.write("Makefile", "mine")
    assert workspace.json("init", "--github", code=0)["kept"] == ["Makefile"]
    assert workspace.json("init", "--github", code=0)["created"] == []
    assert (workspace.root / "Makefile").read_text() == "mine"
    if not shutil.which("actionlint"):
        pytest.skip("needs actionlint on PATH")
    subprocess.run(["actionlint", ".github/workflows/ledger.yml"], cwd=workspace.root, check=True)
