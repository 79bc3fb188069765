"""Ordinary git life takes runs and blobs away. Nothing stops, and no old verdict comes back."""

import random
import shutil
import subprocess

import pytest

import ledger
from ledger.actions.audit import accept, audit
from ledger.claims.workspace import load_workspace
from ledger.history import run_writer
from ledger.history.reading import open_history
from ledger.history.standing import standings
from support.repository import Repository

ACCEPT = ("audit", "--accept-gaps", "--reason", "The branch was deleted.")


def record(workspace, *only, **texts):
    """Writes each claim's file, and checks the claims. Returns the new run's file."""
    before = set(workspace.run_files())
    for name, text in texts.items():
        workspace.write(f"{name}.txt", text)
    ledger.verify(workspace.root, list(only))
    [run] = set(workspace.run_files()) - before
    return run


def verdicts(workspace):
    claims = load_workspace(workspace.root).claims
    with open_history(workspace.root) as history:
        return {standing.claim.id: standing.verdict for standing in standings(claims, history)}


@pytest.fixture
def repository(workspace):
    """Both claims pass on main, and the work goes on in the branch `side`."""
    workspace.claims({name: {"readme": f"{name}.txt", "contains": "fast"} for name in "ab"})
    workspace.write(".gitignore", "*.txt\nsite/\n")
    record(workspace, a="fast", b="fast")
    repository = Repository(workspace.root)
    repository.commit()
    repository.git("switch", "-c", "side")
    return repository


@pytest.fixture
def picked(workspace, repository):
    """Of three commits on a branch that is now deleted, main has the last."""
    for texts in ({"a": "slow"}, {"b": "fast enough"}, {"b": "slow too"}):
        record(workspace, **texts)
        last = repository.commit()
    repository.git("switch", "main")
    repository.git("cherry-pick", last)
    repository.git("branch", "-D", "side")
    return repository


def test_after_a_cherry_pick_commands_warn_and_the_hidden_claim_has_no_verdict(workspace, picked):
    assert "ledger audit" in workspace.run("status", code=0).stderr
    status = workspace.status()
    assert (status["a"]["verdict"], status["a"]["flags"]) == (None, ["gap"])
    assert status["b"]["verdict"] == "FAIL"
    workspace.run("site", "build", "--no-explorer", code=0)
    workspace.run("cite", "a", code=2)
    assert "is missing from" in workspace.run("cite", workspace.log("a")[0]["id"], code=0).stdout
    assert list(workspace.verify("--stale", code=1)) == ["a"]
    assert verdicts(workspace) == {"a": "FAIL", "b": "FAIL"}


def test_one_audit_lists_all_that_a_restore_needs(workspace, picked):
    problems = workspace.json("audit", code=1)["problems"]
    assert sorted({problem["path"].split("/")[1] for problem in problems}) == ["blobs", "runs"]
    assert verdicts(workspace)["a"] is None
    for problem in problems:
        subprocess.run(problem["remedy"].split(), cwd=workspace.root, check=True)
    workspace.run("audit", code=0)
    assert verdicts(workspace) == {"a": "FAIL", "b": "FAIL"}


def test_accepted_gaps_pass_the_audit_and_are_still_listed(workspace, picked):
    workspace.run("audit", "--accept-gaps", code=2)
    workspace.run(*ACCEPT, code=0)
    assert "The branch was deleted." in workspace.run("audit", code=0).stdout
    assert workspace.run("status", code=0).stderr == ""
    assert verdicts(workspace) == {"a": None, "b": "FAIL"}
    workspace.run("site", "build", "--no-explorer", code=0)
    workspace.run("retract", workspace.log()[-1]["id"], "--reason", "Found a copy.", code=0)
    workspace.run("audit", code=1)


def test_a_reverted_last_run_does_not_bring_the_older_verdict_back(workspace, repository):
    record(workspace, a="slow")
    repository.git("revert", "--no-edit", repository.commit())
    assert not accept(load_workspace(workspace.root), "Reverted.").problems
    assert verdicts(workspace) == {"a": None, "b": None}
    record(workspace)
    assert verdicts(workspace) == {"a": "FAIL", "b": "PASS"}


def test_switching_branches_with_a_run_uncommitted(workspace, repository):
    workspace.claims({name: {"readme": f"{name}.txt", "contains": "fast"} for name in "abc"})
    record(workspace, a="slow", c="fast")
    repository.commit()
    record(workspace, a="fast again", c="slow")
    repository.git("switch", "main")
    # The last entry of `c` is here, but its definition stayed on the branch.
    assert workspace.status()["c"]["flags"] == ["missing"]
    for command in ("show c", "log", "site build --no-explorer", "verify"):
        workspace.run(*command.split(), code=0)
    assert "cannot be reproduced" in workspace.run("cite", "c", code=0).stdout
    repository.commit()
    repository.git("merge", "side", "-m", "Merge")
    assert audit(workspace.root).problems == []


def test_a_verdict_whose_blobs_are_gone_for_good_is_recorded_afresh(workspace, repository):
    shutil.rmtree(workspace.root / "history/blobs")
    assert "missing" in workspace.run("show", "a", code=0).stderr
    workspace.run(*ACCEPT, code=0)
    record(workspace)
    assert "cannot be reproduced" not in workspace.run("cite", "a", code=0).stdout


def test_the_past_before_a_gap_is_still_known(workspace, repository):
    record(workspace, a="slow")
    lost = record(workspace, a="fast")
    record(workspace, "b")
    lost.unlink()
    first, _, second = workspace.log()
    assert workspace.status("--as-of", first["recorded_at"])["a"]["verdict"] == "PASS"
    assert workspace.status("--as-of", second["recorded_at"])["a"]["verdict"] is None


@pytest.mark.parametrize("seed", range(8))
def test_whichever_runs_go_a_verdict_is_the_true_one_or_none(workspace, monkeypatch, seed):
    chance, ticks = random.Random(seed), iter(range(1000))
    # A clock that mostly goes forwards.
    monkeypatch.setattr(
        run_writer, "now", lambda: f"2026-01-01T00:00:00.{next(ticks) + chance.randrange(5):06}Z"
    )
    workspace.claims({name: {"readme": f"{name}.txt", "contains": "fast"} for name in "abcd"})
    runs = []
    for _ in range(10):
        texts = {name: chance.choice(["fast", "fast", "slow", "\0\0\0"]) for name in "abcd"}
        runs.append(record(workspace, *chance.sample("abcd", chance.randint(1, 4)), **texts))
    truth, contents = verdicts(workspace), {run: run.read_bytes() for run in runs}

    for _ in range(8):
        # Nothing names the last run, so nothing in the files could show that it went.
        for run in chance.sample(runs[:-1], chance.randint(1, 5)):
            run.unlink()
        assert all(found in (None, truth[name]) for name, found in verdicts(workspace).items())
        problems = audit(workspace.root).problems
        assert problems and all(problem.missing for problem in problems)
        for run in runs:
            if not run.exists():
                run.write_bytes(contents[run])
        assert verdicts(workspace) == truth

    for run in chance.sample(runs, 4):
        run.unlink()
    record(workspace, a="fast", b="slow", c="fast", d="slow")
    assert list(verdicts(workspace).values()) == ["PASS", "FAIL", "PASS", "FAIL"]
    assert accept(load_workspace(workspace.root), "Lost.").problems == []
