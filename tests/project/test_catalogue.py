"""The shipped catalogue, against the real mempalace, mem0ai and memtrust."""

import re
import shutil

import pytest

from support.paths import PROJECT
from support.workspace import Workspace

KNOWN = {
    "mempalace-palace-class": "FAIL",
    "mempalace-palace-exceptions": "PASS",
    "mempalace-mcp-tools": "PASS",
    "mempalace-version": "PASS",
    "mempalace-search-drawer-id": "FAIL",
    "mempalace-search-authored-at": "FAIL",
    "mempalace-search-warnings": "FAIL",
    "mempalace-available-in-scope": "FAIL",
    "mempalace-chunked-delete": "FAIL",
    "mempalace-update-keeps-id": "PASS",
    "mempalace-kg-palace-path": "FAIL",
    "mempalace-wake-up-newest": "FAIL",
    "mempalace-readme-96-6": "PASS",
    "mempalace-readme-84-2": "FAIL",
    "mempalace-readme-100": "FAIL",
    "mempalace-recomputed-96-6": "PASS",
    "mempalace-recomputed-84-2": "UNCHECKED",
    "mempalace-readback": "PASS",
    "mempalace-pr-1005-merged": "SKIPPED",
    "mem0-add-user-id": "PASS",
    "mem0-search-user-id": "FAIL",
    "mem0-search-user-id-declared": "INCONCLUSIVE",
}


@pytest.mark.real_index
def test_the_catalogue_finds_the_known_answers_and_notices_a_new_release(workspace):
    for folder in ("claims", "probes"):
        shutil.copytree(PROJECT / folder, workspace.root / folder, dirs_exist_ok=True)
    for file in ("README.md", "pyproject.toml"):
        shutil.copy(PROJECT / file, workspace.root)
    # What follows the newest release is left out, so that a vendor's next one cannot fail this.
    (workspace.root / "claims/mempalace-newest.yaml").unlink()

    results = workspace.verify(code=0)

    assert {name: results[name]["outcome"] for name in KNOWN} == KNOWN
    assert sum(r["basis"] == "MEASURED" and bool(r["entry"]) for r in results.values()) >= 15
    assert results["mempalace-chunked-delete"]["quoted"] is True
    recomputed, stated = results["mempalace-recomputed-96-6"], results["mempalace-readme-96-6"]
    assert "483 of 500" in recomputed["reason"]
    assert (recomputed["basis"], stated["basis"]) == ("RECOMPUTED", "DOCUMENTED")
    assert "not published" in results["mempalace-recomputed-84-2"]["reason"]

    file, name = workspace.root / "claims/mempalace.yaml", "mempalace-search-drawer-id"
    pinned = file.read_text()
    file.write_text(pinned.replace("dependencies_as_of: release", "dependencies_as_of: 2026-12-24"))
    broken = workspace.verify(name, code=2)[name]
    assert broken["outcome"] == "ERROR" and "dependencies_as_of: release" in broken["reason"]
    assert workspace.status()[name]["verdict"] == "FAIL"

    file.write_text(pinned.replace("==3.5.0", "==3.7.0"))
    flip = workspace.verify(name, code=1)[name]
    assert (flip["outcome"], flip["causes"]) == ("PASS", ["subject"])


def test_the_shipped_history_is_whole_has_the_known_ranges_and_no_local_details(tmp_path):
    for folder in ("claims", "probes", "history"):
        shutil.copytree(PROJECT / folder, tmp_path / folder)
    shipped = Workspace(tmp_path)
    shipped.run("audit", code=0)
    assert not [name for name, status in shipped.status().items() if "edited" in status["flags"]]
    assert not re.search(
        r"(?<![\w.>~])/(home|root|tmp|work|Users)/|/simple/", shipped.history_text()
    )
    assert "PASS since 3.7.0" in shipped.run("show", "mempalace-search-drawer-id").stdout
    stale = shipped.json("show", "mempalace-chunked-delete")["sweep"]["stale"]
    assert stale == [{"first": "3.4.1", "last": "3.9.0"}]
