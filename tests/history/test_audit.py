import json
import shutil
import subprocess

import pytest

from ledger.history.store.journal import seal_of, sealed
from support.repository import Repository
from support.workspace import Workspace

README = {"readme": "README.md", "contains": "fast"}


@pytest.fixture
def recorded(workspace):
    workspace.claims({"one": README, "two": README})
    for text in ("fast", "slow"):
        workspace.write("README.md", text)
        workspace.verify()
    by_time = sorted(workspace.run_files(), key=lambda path: lines(path)[0]["recorded_at"])
    return Repository(workspace.root), *by_time


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def resealed(record, **changes):
    return sealed({key: value for key, value in (record | changes).items() if key != "id"})


def forge_run(path):
    run, *entries = lines(path)
    entries[0] = resealed(entries[0], verdict="PARTIAL")
    write(path, [resealed(run, entries=seal_of(entries)), *entries])


DAMAGE = {
    "edited": lambda path: path.write_text(path.read_text().replace("PASS", "FAIL")),
    "entry-removed": lambda path: write(path, lines(path)[:-1]),
    "truncated": lambda path: path.write_bytes(path.read_bytes()[:-40]),
    "emptied": lambda path: path.write_text(""),
    "entry-forged": lambda path: write(
        path, [*lines(path)[:-1], resealed(lines(path)[-1], verdict="FAIL")]
    ),
    "run-forged": forge_run,
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.slow
def test_damage_is_named_stops_other_commands_and_can_be_undone(workspace, recorded, damage):
    repository, first, _ = recorded
    repository.commit()
    DAMAGE[damage](first)
    repository.commit()

    [problem] = workspace.json("audit", code=1)["problems"]
    assert problem["path"].endswith(first.name)
    workspace.run("audit", "--accept-gaps", "--reason", "Never mind.", code=1)
    for command in ("status", "verify"):
        assert "ledger audit" in workspace.run(command, code=2).stderr
    subprocess.run(problem["remedy"].split(), cwd=workspace.root, check=True)
    workspace.run("audit", code=0)
    assert workspace.status()["one"]["verdict"] == "FAIL"


def test_a_run_forged_under_a_new_name_cannot_be_accepted_as_a_gap(workspace, recorded):
    repository, first, _ = recorded
    repository.commit()
    forge_run(first)
    first.rename(first.with_name(f"{first.name[:-18]}{lines(first)[0]['id'][:12]}.jsonl"))
    refused = workspace.run("audit", "--accept-gaps", "--reason", "Never mind.", code=1).stdout
    assert "rewritten as" in refused and "Nothing was accepted" in refused


def test_git_shows_a_last_run_that_a_commit_dropped(workspace, recorded):
    repository, _, last = recorded
    repository.commit()
    last.unlink()
    assert "are gone" in workspace.run("status", code=0).stderr
    dropping = repository.commit()
    assert f"commit {dropping[:8]} dropped it" in workspace.run("audit", code=1).stdout


def test_a_run_that_a_merge_dropped_is_found_below_the_repository_root(tmp_path, workspace):
    repository = Repository(tmp_path)
    workspace.claims({"one": {"attribute": "os.sep"}})
    repository.commit()
    repository.git("switch", "-c", "side")
    workspace.verify()
    repository.commit()
    repository.git("switch", "main")
    repository.git("merge", "--no-ff", "-s", "ours", "side", "-m", "Merge")
    assert "git restore" in workspace.run("audit", code=1).stdout


def test_blobs_and_removed_runs_are_checked_without_git(workspace, recorded):
    _, first, _ = recorded
    shutil.rmtree(workspace.root / ".git")
    blob = next(workspace.root.glob(f"history/blobs/*/{lines(first)[1]['blobs']['evidence']}.json"))
    blob.write_text(blob.read_text().replace("fast", "slow"))
    assert "does not match its name" in workspace.run("audit", code=1).stdout
    assert "damaged" in workspace.run("show", lines(first)[1]["id"], code=2).stderr
    first.unlink()
    assert first.name[-18:] in workspace.run("audit", code=1).stdout


@pytest.mark.slow
def test_branches_merge_in_either_order_and_survive_crlf_and_shallow_clones(workspace, tmp_path):
    repository = Repository(workspace.root)
    workspace.write(
        "probes/p.py", "import os\ndef f():\n    return os.environ['ANSWER'] == 'truthful'\n"
    )
    workspace.claims({"one": {"script": "probes/p.py::f"}}, needs={"env": ["ANSWER"]})
    for branch, answer in [("main", "truthful"), ("left", "mistaken"), ("right", "truthful")]:
        if branch != "main":
            repository.git("switch", "-c", branch, "main")
        workspace.env["ANSWER"] = answer
        workspace.verify()
        repository.commit()
    seen = []
    for ours, theirs in [("left", "right"), ("right", "left")]:
        repository.git("switch", "-c", f"{ours}-first", ours)
        workspace.status()
        repository.git("merge", theirs, "-m", "Merge")
        workspace.run("audit", code=0)
        seen.append(workspace.status())
    for name, options in [("crlf", ["-c", "core.autocrlf=true"]), ("shallow", ["--depth=1"])]:
        repository.git("clone", "-q", *options, workspace.root.as_uri(), tmp_path / name)
        clone = Workspace(tmp_path / name)
        clone.run("audit", code=0)
        seen.append(clone.status())
    assert b"\r\n" in Workspace(tmp_path / "crlf").run_files()[0].read_bytes()
    # The later branch only confirmed the old verdict, and that is still the latest observation.
    assert seen[0]["one"]["verdict"] == "PASS" and all(status == seen[0] for status in seen)
