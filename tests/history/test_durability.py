"""Nothing that was recorded is ever lost."""

import json
import random
import resource
import shutil
import signal
import subprocess
import sys

import pytest

import ledger
from ledger.actions.retract import retract
from ledger.claims.workspace import load_workspace
from ledger.history import run_writer
from ledger.history.reading import open_history
from ledger.history.store.audit import Auditor
from ledger.history.store.journal import Journal
from support.paths import FROZEN
from support.workspace import Workspace

README = {"readme": "README.md", "contains": "fast"}
KILLER = """
import os, sys
from ledger.cli import main
left = int(sys.argv.pop())
def kill_at_a_write(event, args):
    global left
    if event == "os.rename" or event == "sqlite3.connect" or (event == "open" and args[1] == "w"):
        left -= 1
        if left < 0: os.kill(os.getpid(), 9)
sys.addaudithook(kill_at_a_write)
main(["verify"])
"""


def is_whole(root):
    return Auditor(Journal(root)).audit().problems == []


@pytest.mark.slow
def test_kill_9_at_every_write(workspace):
    workspace.claims({"one": {"probe": README, "expect": "any"}})
    known, moment = [], 0
    while True:
        workspace.write("README.md", ["fast", "slow"][len(known) % 2] + str(moment))
        run = subprocess.run([sys.executable, "-c", KILLER, str(moment)], cwd=workspace.root)
        with open_history(workspace.root) as history:
            entries = [entry.id for entry in history.entries()]
        assert entries[: len(known)] == known and is_whole(workspace.root)
        if run.returncode != -signal.SIGKILL:
            break
        known, moment = entries, moment + 1
    assert run.returncode == 0 and moment > 5 and len(entries) > len(known)


@pytest.mark.parametrize("room", [20, 300, 1000])
def test_a_full_disk(workspace, room):
    workspace.claims({"one": README})
    workspace.write("README.md", "fast")
    workspace.verify()
    workspace.write("README.md", "slow")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    workspace.env["PYTHONDONTWRITEBYTECODE"] = "1"
    assert "cannot write to history/" in workspace.run("verify", code=2, preexec_fn=limit).stderr
    assert workspace.status()["one"]["verdict"] == "PASS" and is_whole(workspace.root)
    assert workspace.verify(code=1)["one"]["changed"]


def test_a_deleted_corrupt_or_doctored_index(workspace, tmp_path):
    workspace.env["LEDGER_CACHE_DIR"] = str(tmp_path / "cache")
    workspace.claims({"one": README})
    workspace.write("README.md", "fast")
    workspace.verify()
    before = workspace.status()
    [index] = (tmp_path / "cache/indexes").glob("*.db")
    sound = index.read_bytes()
    for spoiled in (b"rubbish", sound[:5000], sound.replace(b"PASS", b"FAIL")):
        index.write_bytes(spoiled)
        assert workspace.status() == before
    shutil.rmtree(tmp_path / "cache")
    assert workspace.status() == before


def test_a_clock_set_back(workspace, monkeypatch):
    workspace.claims({"one": README})
    for text, year in [("fast", 2026), ("slow", 2001)]:
        monkeypatch.setattr(run_writer, "now", lambda year=year: f"{year}-01-01T00:00:00.000000Z")
        workspace.write("README.md", text)
        ledger.verify(workspace.root)
    assert [entry["verdict"] for entry in workspace.log()] == ["PASS", "FAIL"]
    assert workspace.status()["one"]["verdict"] == "FAIL"


def test_a_long_run_keeps_its_early_parts_when_killed(workspace, monkeypatch):
    monkeypatch.setattr(run_writer.Parts, "EVERY_SECONDS", 0)
    workspace.write("README.md", "fast")
    workspace.claims({"one": README, "two": {"probe": README, "depends_on": "one"}})
    ledger.verify(workspace.root)
    *early, last = sorted(workspace.run_files(), key=lambda path: b'"checked"' in path.read_bytes())
    last.unlink()
    assert early and [s["verdict"] for s in workspace.status().values()] == ["PASS", "PASS"]


def snapshot(root):
    with open_history(root) as history:
        heads = {name: history.heads([name]) for name in history.latest}
        return [entry.id for entry in history.entries()], dict(history.latest), heads


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_the_index_equals_one_rebuilt_from_the_journal(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    branches = [Workspace(tmp_path / name) for name in ("left", "right")]
    words = dict.fromkeys("abcd", "a")
    ticks = iter(range(1000))
    # A clock that mostly goes forwards.
    monkeypatch.setattr(
        run_writer, "now", lambda: f"2026-01-01T00:00:00.{next(ticks) + chance.randrange(8):06}Z"
    )
    for step in range(40):
        ours, theirs = chance.sample(branches, 2)
        action = chance.choice(["verify", "verify", "edit", "retract", "merge"])
        if action == "edit":
            words[chance.choice("abcd")] = chance.choice("ab")
        ours.claims(
            {name: {"readme": f"{name}.txt", "contains": word} for name, word in words.items()}
        )
        if action == "verify":
            for name in words:
                ours.write(f"{name}.txt", chance.choice(["a", "a", "b", "\0\0\0"]))
            ledger.verify(ours.root, chance.sample(sorted(words), chance.randint(1, 4)))
        elif action == "retract":
            with open_history(ours.root) as history:
                valid = [
                    e.id for e in history.entries() if not history.corrections.retraction_of(e)
                ]
            if valid:
                retract(load_workspace(ours.root), [chance.choice(valid)], [], "Wrong.")
        elif action == "merge" and theirs.run_files():
            shutil.copytree(theirs.root / "history", ours.root / "history", dirs_exist_ok=True)
        kept = snapshot(ours.root)
        with monkeypatch.context() as fresh:
            fresh.setenv("LEDGER_CACHE_DIR", str(tmp_path / f"cache-{step}"))
            assert snapshot(ours.root) == kept
        assert is_whole(ours.root)


def test_the_frozen_sample_of_format_1_opens_whole(tmp_path):
    frozen = FROZEN / "format-1"
    sample = Workspace(shutil.copytree(frozen, tmp_path / "sample"))
    sample.run("audit", code=0)
    expected = json.loads((frozen / "expected.json").read_text())
    log = sample.log()
    assert [[e["id"], e["kind"], e["verdict"], e["retracted"]] for e in log] == expected["log"]
    assert {n: [s["verdict"], s["flags"]] for n, s in sample.status().items()} == expected["status"]
    assert "FAIL in 21.3, PASS in 22.0" in sample.run("show", "raises", code=0).stdout


@pytest.mark.slow
def test_every_entry_of_the_frozen_sample_is_shown_as_it_was_stored(tmp_path):
    sample = Workspace(shutil.copytree(FROZEN / "format-1", tmp_path / "sample"))
    lines = (line for path in sample.run_files() for line in path.read_text().splitlines()[1:])
    stored = [json.loads(line) for line in lines]
    blobs = {p.stem: json.loads(p.read_text()) for p in sample.root.glob("history/blobs/*/*")}
    redacted = {entry["blob"] for entry in stored if entry["kind"] == "redaction"}
    assert stored and redacted

    for entry in stored:
        shown = sample.json("show", entry["id"], code=0)
        assert (shown["entry"]["id"], shown["entry"]["kind"]) == (entry["id"], entry["kind"])
        for part in entry.get("blobs", {}).keys() & {"definition", "evidence", "environment"}:
            if entry["blobs"][part] in redacted:
                assert shown[part]["redacted"] is True
            else:
                assert shown[part] == blobs[entry["blobs"][part]]
