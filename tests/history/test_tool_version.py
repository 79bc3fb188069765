import re
import shutil
from pathlib import Path

import pytest

import ledger
from ledger.system.host import hash_of_code

TOOL = Path(ledger.__file__).parent


@pytest.fixture
def copy(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(TOOL, tmp_path / "build/ledger", ignore=ignored)


def add_comment(file):
    file.write_text(file.read_text() + ("#\n" if file.suffix == ".py" else "//\n"))


def test_the_hash_follows_the_code_and_not_its_place(copy):
    hashes = [hash_of_code(str(copy))]
    assert hashes == [hash_of_code(str(TOOL))]
    for pattern in ("*.py", "*.mjs"):
        add_comment(next((copy / "ecosystems").rglob(pattern)))
        hashes.append(hash_of_code(str(copy)))
    assert len(set(hashes)) == 3


def test_another_build_explains_a_change_and_adds_no_other_entry(workspace, copy):
    workspace.write("probes/p.py", "import os\ndef f(): return os.environ['COIN'] == 'heads'")
    coin = {"probe": {"script": "probes/p.py::f"}, "needs": {"env": ["COIN"]}}
    workspace.claims({"coin": coin, "steady": {"attribute": "os.sep"}})
    workspace.env["COIN"] = "heads"
    workspace.verify(code=0)

    add_comment(copy / "judge/verdicts.py")
    workspace.env |= {"COIN": "tails", "PYTHONPATH": str(copy.parent)}
    results = workspace.verify(code=1)
    assert results["coin"]["causes"] == ["tool"]
    assert not results["steady"]["changed"]
    shown = workspace.run("show", "coin", code=0).stdout
    assert re.search(rf"tool +{ledger.__version__}\+{hash_of_code(str(copy))}", shown)
