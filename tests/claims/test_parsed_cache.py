"""Claim files are parsed once, and again whenever they or the tool change."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ledger
from ledger.claims.workspace import load_workspace

CLAIMS = """
claims:
- {id: scripted, says: It is é., probe: {script: "probes/a.py::f", equals: é}}
- {id: exact, says: It is long., probe: {call: os.getpid, equals: [1234567890123456789012345, 1.0]}}
watch: [{issue: "a/b#1", fix: "a/b#2"}]
"""


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("LEDGER_CACHE_DIR", str(tmp_path / "cache"))
    for name, text in {"claims/a.yaml": CLAIMS, "probes/a.py": "def f(): return 'é'\n"}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


def printed_by(code, folder):
    return subprocess.check_output([sys.executable, "-c", code], cwd=folder, text=True)


def digests(workspace):
    return [claim.digests for claim in workspace.claims]


def test_a_cached_workspace_equals_a_freshly_read_one(root):
    fresh, cached = load_workspace(root), load_workspace(root)
    assert repr(cached) == repr(fresh)
    assert digests(cached) == digests(fresh)


def test_editing_a_script_changes_only_its_cached_claim(root):
    before = digests(load_workspace(root))
    (root / "probes/a.py").write_text("def f(): return 'è'\n", encoding="utf-16")
    after = load_workspace(root)
    assert after.claims[0].scripts == {"probes/a.py": "def f(): return 'è'\n"}
    assert digests(after)[0] != before[0]
    assert digests(after)[1] == before[1]


def test_an_unchanged_workspace_loads_without_the_slow_imports(root):
    code = (
        "import pathlib, sys; from ledger.claims.workspace import load_workspace; "
        "load_workspace(pathlib.Path.cwd()); "
        "print(*sorted({'charset_normalizer', 'ledger.probes', 'yaml'} & sys.modules.keys()))"
    )
    assert printed_by(code, root).split() == ["charset_normalizer", "ledger.probes", "yaml"]
    assert printed_by(code, root).split() == []


def test_the_stamp_changes_with_code_in_a_subfolder(tmp_path):
    shutil.copytree(Path(ledger.__file__).parent, tmp_path / "ledger")
    code = "from ledger.claims.parsed import tool_stamp; print(tool_stamp())"
    before = printed_by(code, tmp_path)
    assert printed_by(code, tmp_path) == before
    with (tmp_path / "ledger/probes/kinds/call.py").open("a") as file:
        file.write("\n")
    assert printed_by(code, tmp_path) != before
