"""The shipped catalogue, against the real mempalace, mem0ai and memtrust."""

import shutil

import pytest

from support.paths import PROJECT
from support.story import Story
from support.workspace import claims_of

pytestmark = pytest.mark.real_index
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
    "mem0.embeddings.base.embeddingbase.embed-memory_action-default-b755f5": "FAIL",
    "mempalace.entity_detector.detect_entities-languages-default": "PASS",
    "rich.traceback.traceback-locals_overflow-bc9e8f": "FAIL",
}


DRAWER = "mempalace-search-drawer-id"


@pytest.fixture(scope="module")
def seen(story_workspace):
    workspace = story_workspace
    for folder in ("claims", "probes"):
        shutil.copytree(PROJECT / folder, workspace.root / folder, dirs_exist_ok=True)
    for file in ("README.md", "pyproject.toml"):
        shutil.copy(PROJECT / file, workspace.root)
    # What follows the newest release is left out, so that a vendor's next one cannot fail this.
    (workspace.root / "claims/mempalace-newest.yaml").unlink()
    # Timed claims run one at a time, and a busy machine would only make them slow.
    (workspace.root / "claims/latency.yaml").unlink()
    # Hindsight's server installs as nearly a gigabyte, which nothing else here needs.
    (workspace.root / "claims/hindsight-server.yaml").unlink()
    # Drafted claims are kept where they share an environment with the rest, and for rich.
    for drafted in workspace.root.glob("claims/*-docstrings.yaml"):
        if drafted.name.split("-")[0] not in ("mem0", "mempalace", "pygithub", "rich"):
            drafted.unlink()

    file = workspace.root / "claims/mempalace.yaml"
    pinned = file.read_text()
    with Story() as seen:
        seen["as shipped"] = workspace.run("verify", "--json")

        file.write_text(pinned.replace("as_of: release", "as_of: 2026-12-24"))
        seen["newer dependencies"] = workspace.run("verify", DRAWER, "--json")
        seen["status"] = workspace.status()[DRAWER]

        file.write_text(pinned.replace("==3.5.0", "==3.7.0"))
        seen["newer release"] = workspace.run("verify", DRAWER, "--json")
    return seen


@pytest.fixture
def results(seen):
    return claims_of(seen["as shipped"])


@pytest.mark.parametrize("name", KNOWN)
def test_a_claim_has_its_known_answer(results, name):
    assert results[name]["outcome"] == KNOWN[name], results[name]["reason"]


def test_every_verdict_is_the_expected_one_and_most_are_measured(seen):
    results = claims_of(seen["as shipped"], code=0)
    assert sum(r["basis"] == "MEASURED" and bool(r["entry"]) for r in results.values()) >= 15


def test_the_stale_docstring_is_still_there(results):
    assert results["mempalace-chunked-delete"]["quoted"] is True


def test_a_recomputed_figure_is_told_from_a_stated_one(results):
    recomputed, stated = results["mempalace-recomputed-96-6"], results["mempalace-readme-96-6"]
    assert "483 of 500" in recomputed["reason"]
    assert (recomputed["basis"], stated["basis"]) == ("RECOMPUTED", "DOCUMENTED")
    assert "not published" in results["mempalace-recomputed-84-2"]["reason"]


def test_dependencies_that_break_the_release_leave_its_verdict_standing(seen):
    broken = claims_of(seen["newer dependencies"], code=2)[DRAWER]
    assert broken["outcome"] == "ERROR" and "dependencies_as_of: release" in broken["reason"]
    assert seen["status"]["verdict"] == "FAIL"


def test_a_new_release_is_noticed(seen):
    flip = claims_of(seen["newer release"], code=1)[DRAWER]
    assert (flip["outcome"], flip["causes"]) == ("PASS", ["subject"])
