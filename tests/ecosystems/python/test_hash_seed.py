"""The pinned hash seed."""

import os
import subprocess
import sys

SCRIPT = """
    import subprocess, sys, warnings
    def child(): return subprocess.check_output([sys.executable, "-c", "print(hash('a'))"])
    def children_agree(): return child() == child()
    def hashes():
        warnings.warn("going", DeprecationWarning)
        return f"hash {hash('a')}, children agree: {children_agree()}"
"""


def test_children_share_the_seed_only_if_the_claim_sets_it(workspace):
    workspace.write("probes/s.py", SCRIPT)
    probe = {"script": "probes/s.py::children_agree"}
    chosen = {"probe": probe, "env": {"PYTHONHASHSEED": "7"}}
    workspace.expect({"pinned": (probe, "FAIL"), "chosen": (chosen, "PASS")})
    seeds = [workspace.json("show", n)["environment"]["hash_seed"] for n in ("pinned", "chosen")]
    assert seeds == ["0", "7"]


def test_the_reproduction_shows_the_same_hashes_and_warnings(workspace, tmp_path):
    workspace.write("probes/s.py", SCRIPT)
    probe = {"script": "probes/s.py::hashes", "warns": "DeprecationWarning"}
    workspace.expect({"one": (probe, "PASS")})
    [finding] = workspace.json("show", "one")["evidence"]["probes"]
    steps = workspace.json("cite", "one")["reproduction"]
    # Nothing is installed, and setting pip up would take most of this test's time.
    steps = steps.replace("-m venv", "-m venv --without-pip")
    env = {"PATH": os.defpath, "PYTHON": sys._base_executable, "TMPDIR": str(tmp_path)}
    env |= {"PYTHONHASHSEED": "5", "PYTHONWARNINGS": "ignore"}
    output = subprocess.check_output(["sh", "-c", steps], env=env, text=True)
    assert finding["observed"] in output and "DeprecationWarning: going" in output
