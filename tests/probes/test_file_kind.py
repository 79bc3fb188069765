"""`file` on real wheels, and `code` on type stubs."""

import os
import subprocess
import sys

from ledger.ecosystems.python.releases import ReleaseFile
from ledger.ecosystems.python.wheels import affordable
from support.packages import wheel

FILES = {
    "demo/__init__.py": "import a_dependency_that_is_not_there",
    "demo/py.typed": "",
    "demo/core.py": "def run(): ...",
    "demo/core.pyi": "def run() -> int: ...",
    "demo/_fast.pyi": "def hurry() -> None: ...",
    "demo/tests/test_it.py": "SECRET = 1",
    "demo-1.0.data/purelib/extra/moved.py": "MOVED = 1",
    "demo-1.0.data/scripts/tool": "#!/bin/sh",
    "demo-1.0.data/data/share/demo/kernel.json": "{}",
    "INFO/entry_points.txt": "[console_scripts]\ndemo = demo.core:run",
}


def test_a_file_is_found_where_it_is_installed(workspace, index):
    index.publish("demo", "1.0", FILES, requires=["not-on-the-index"])
    present = [
        *("demo/py.typed", "demo/*.pyi", "**/test_*.py", "demo/tests/", "extra/moved.py"),
        *("bin/tool", "bin/demo", "share/demo/kernel.json", "*.data/scripts/tool"),
        "*.dist-info/METADATA",
    ]
    absent = ["demo/gone.py", "demo/test_*.py", "./tests", "**/*.so", "demo/py"]
    workspace.expect(
        {
            **{f"present-{n}": ({"file": path}, "PASS") for n, path in enumerate(present)},
            **{f"absent-{n}": ({"file": path}, "FAIL") for n, path in enumerate(absent)},
            "unwanted": ({"file": "demo/tests", "exists": False}, "FAIL"),
            "bare-name": ({"file": "py.typed"}, "INCONCLUSIVE"),
            "text": ({"file": "demo/core.pyi", "contains": "-> int"}, "PASS"),
            "other-text": ({"file": "demo/core.py", "contains": "-> int"}, "FAIL"),
            "any-file": ({"file": "**/*.py", "contains": "MOVED"}, "PASS"),
            "every-file": ({"file": "**/*.py", "lacks": "SECRET"}, "FAIL"),
            "no-text": ({"file": "demo/gone.py", "lacks": "x"}, "INCONCLUSIVE"),
            "generated": ({"file": "bin/demo", "contains": "run"}, "INCONCLUSIVE"),
        },
        package="demo==1.0",
    )


def test_a_release_without_a_wheel_gives_no_verdict(workspace, index):
    index.publish("demo", "1.0", None, source={"demo/py.typed": ""})
    workspace.expect({"typed": ({"file": "demo/py.typed"}, "ERROR")}, package="demo==1.0")


def test_wheels_that_differ_decide_nothing(workspace, tmp_path):
    builds = {
        "cp311-cp311-manylinux2014_x86_64": {"demo/fast.so": "", "demo/os.txt": "linux"},
        "cp311-cp311-win_amd64": {"demo/fast.pyd": "", "demo/os.txt": "windows"},
        "cp312-cp312-win_amd64": {"demo/new.txt": "", "demo/os.txt": "windows"},
        "py2-none-any": {},
    }
    for tag, files in builds.items():
        data = wheel("demo", "1.0", files, "Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n")
        (tmp_path / f"demo-1.0-{tag}.whl").write_bytes(data)
    workspace.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path)}
    results = workspace.expect(
        {
            "in-all": ({"file": "demo/os.txt"}, "PASS"),
            "in-none": ({"file": "demo/py.typed"}, "FAIL"),
            "in-one": ({"file": "demo/fast.pyd"}, "INCONCLUSIVE"),
            "texts-differ": ({"file": "demo/os.txt", "contains": "linux"}, "INCONCLUSIVE"),
            "texts-agree": ({"file": "demo/os.txt", "lacks": "macos"}, "PASS"),
            "narrowed": ({"python": "3.12", "probe": {"file": "demo/new.txt"}}, "PASS"),
        },
        package="demo==1.0",
    )
    assert "PASS in demo-1.0-cp311-cp311-win_amd64.whl" in results["in-one"]["reason"]


def test_of_very_large_wheels_one_is_read_for_each_system():
    platforms = ["manylinux2014_x86_64", "musllinux_1_2_x86_64", "win32", "macosx_11_0_arm64"]
    large = [ReleaseFile(f"d-1-cp311-cp311-{p}.whl", "", size=10**8) for p in platforms]
    assert set(affordable(large)) == {large[0], large[2], large[3]}
    assert set(affordable(large[:2])) == set(large[:2])


def test_the_reproduction_shows_the_same_files(workspace, index):
    index.publish("demo", "1.0", FILES)
    probes = [{"file": "extra/*.py", "contains": "MOVED"}, {"file": "demo/gone", "exists": False}]
    workspace.expect({"both": ({"probe": probes}, "PASS")}, package="demo==1.0")
    citation = workspace.run("cite", "both", code=0).stdout
    script = citation[citation.index("(set -e") : citation.index("\n)\n") + 2]
    env = os.environ | workspace.env | {"PIP_INDEX_URL": index.address, "PYTHON": sys.executable}
    run = subprocess.run(["sh", "-c", script], env=env, capture_output=True, text=True)
    assert "installs ['extra/moved.py']" in run.stdout, run.stderr
    assert "moved.py:1: MOVED = 1" in run.stdout
    assert "installs no demo/gone" in run.stdout


def test_code_reads_type_stubs(workspace, index):
    index.publish("demo", "1.0", FILES)
    workspace.expect(
        {
            "package": ({"code": "demo", "contains": "def hurry()"}, "PASS"),
            "module": ({"code": "demo.core", "contains": "-> int"}, "PASS"),
            "compiled": ({"code": "demo._fast", "contains": "def hurry()"}, "PASS"),
            "compiled-body": ({"code": "demo._fast", "lacks": "malloc"}, "INCONCLUSIVE"),
        },
        package="demo==1.0",
    )
