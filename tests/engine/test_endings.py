"""Whatever ends a run, what was finished is recorded and no child survives."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
import uuid

import pytest

import ledger
from ledger.engine import check_claim
from ledger.engine.check_many import in_parallel
from ledger.engine.run_context import RunContext
from ledger.history.recording import Recorder
from ledger.history.sweep_recording import SweepRecorder
from support.processes import processes_with

README = {"readme": "README.md", "contains": "fast"}
LINGERS = """
import subprocess, sys, time
def lingers(mark):
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)", mark],
                     start_new_session=True, env={})
    time.sleep(600)
"""


@pytest.fixture
def mark(workspace):
    workspace.write("README.md", "fast")
    workspace.write("probes/p.py", LINGERS)
    return uuid.uuid4().hex


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def stop(run, mark, *signals):
    until(lambda: processes_with(mark))
    # Long enough for a child that detaches with an empty environment to be seen.
    time.sleep(0.3)
    for number in signals:
        run.send_signal(number)
        time.sleep(0.003)
    run.communicate(timeout=60)
    until(lambda: not processes_with(mark))
    return run.returncode


@pytest.mark.parametrize(
    "signals",
    [[signal.SIGHUP], [signal.SIGTERM, signal.SIGINT] * 8],
    ids=["a closed terminal", "many signals at once"],
)
def test_a_stopped_verify_keeps_what_was_finished(workspace, sandbox, mark, signals):
    slow = {"script": "probes/p.py::lingers", "args": [mark]}
    workspace.claims({"quick": README, "slow": {"probe": slow, "depends_on": "quick"}})
    stop(workspace.start("verify"), mark, *signals)
    assert [s["last_outcome"] for s in workspace.status().values()] == ["PASS", None]


def test_a_stopped_draft_reports_what_was_finished(workspace, index, mark):
    docstring = f"Waits.\n\n>>> lingers({mark!r})\n\n:param mark: It."
    index.publish("demo", "1.0", f"{LINGERS}\nlingers.__doc__ = {docstring!r}")
    run = workspace.start(
        "draft", "demo", "--examples", "--json", "--write", "claims/a.yaml", "--all"
    )
    until(lambda: processes_with(mark))
    run.send_signal(signal.SIGINT)
    report = json.loads(run.communicate(timeout=60)[0])
    outcomes = {claim["kind"]: claim["outcome"] for claim in report["claims"]}
    assert outcomes == {"parameter": "PASS", "export": "PASS", "example": "SKIPPED"}
    assert (run.returncode, report["interrupted"]) == (130, True)
    assert set(workspace.status()) == {"import-demo", "demo.lingers-mark"}


def test_a_stopped_sweep_keeps_what_was_finished(workspace, index, mark):
    index.publish("demo", "1.0")
    probe = {"script": "probes/p.py::lingers", "args": [mark]}
    workspace.claims({"a-quick": {"attribute": "demo"}, "slow": probe}, package="demo")
    run = workspace.start("sweep", "*")
    assert stop(run, mark, signal.SIGHUP) == 130
    assert workspace.json("sweep", "a-quick")["known"] == 1


def test_git_does_not_outlive_a_stopped_run(workspace, mark):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}/{mark}.git"
        workspace.claims({"one": {"readme": "git:README.md", "contains": "x"}}, repo=address)
        assert stop(workspace.start("verify"), mark, signal.SIGTERM) == 130


def test_a_closed_pipe_changes_neither_the_record_nor_the_exit_code(workspace, mark):
    workspace.claims({"one": README, "two": {"probe": README, "depends_on": "one"}})
    always_shows_progress = (
        "from ledger.publish.terminal import progress; progress._LOGGED_EVERY = 0\n"
        "from ledger.cli import main; main(['verify', '--junit', 'report.xml'])"
    )
    reading, writing = os.pipe()
    os.close(reading)
    argv = [sys.executable, "-c", always_shows_progress]
    run = subprocess.run(argv, cwd=workspace.root, stdout=writing, stderr=writing)
    os.close(writing)
    assert run.returncode == 0 and (workspace.root / "report.xml").exists()
    assert [s["verdict"] for s in workspace.status().values()] == ["PASS", "PASS"]


def breaks(*arguments):
    raise RuntimeError("a fault of ours")


def test_a_fault_in_the_run_keeps_what_was_finished(workspace, mark, monkeypatch):
    workspace.claims({"one": README})
    monkeypatch.setattr(Recorder, "tick", lambda recorder: recorder._waiting and breaks())
    with pytest.raises(RuntimeError):
        ledger.verify(workspace.root)
    assert workspace.status()["one"]["verdict"] == "PASS"


def test_a_fault_in_a_sweep_keeps_what_was_finished(workspace, index, monkeypatch):
    from click.testing import CliRunner

    from ledger.cli import ending, main

    index.publish("demo", "1.0")
    workspace.claims({"one": {"attribute": "demo"}}, package="demo")
    monkeypatch.setattr(SweepRecorder, "tick", lambda recorder: recorder._waiting and breaks())
    # These would stay with the test's own process.
    monkeypatch.setattr(ending, "prepare", lambda: None)
    monkeypatch.setattr(ending, "leave_no_children", lambda: None)
    run = CliRunner().invoke(main, ["-C", str(workspace.root), "sweep", "one"], env=workspace.env)
    assert run.exit_code == 2 and workspace.json("sweep", "one")["known"] == 1


def test_a_signal_while_recording_waits_for_the_record(workspace, mark, monkeypatch):
    workspace.claims({"one": README})
    finish = Recorder.finish
    monkeypatch.setattr(
        Recorder, "finish", lambda recorder: (signal.raise_signal(signal.SIGINT), finish(recorder))
    )
    with pytest.raises(KeyboardInterrupt):
        ledger.verify(workspace.root)
    assert workspace.status()["one"]["verdict"] == "PASS"


def test_a_fault_in_one_claim_is_its_error_alone(workspace, mark, monkeypatch):
    workspace.claims({"one": README, "two": README})
    is_quoted = check_claim.is_quoted
    monkeypatch.setattr(
        check_claim, "is_quoted", lambda s: breaks() if s.claim.id == "one" else is_quoted(s)
    )
    assert [c["outcome"] for c in ledger.verify(workspace.root)["claims"]] == ["ERROR", "PASS"]


def test_a_claim_whose_releases_cannot_be_listed_does_not_cost_the_sweep(workspace, index):
    index.publish("demo", "1.0")
    lost = {"probe": {"attribute": "x"}, "package": "absent"}
    workspace.claims({"lost": lost, "sound": {"attribute": "demo"}}, package="demo")
    report = workspace.json("sweep", "*", code=2)
    assert report["ran"] == 1 and list(report["not_swept"]) == ["lost"]


def test_a_dying_workers_last_words_are_not_cut_through_a_secret(workspace, index):
    dies = "import os; print(os.environ['KEY'] + '.' * 140, flush=True); os._exit(3)"
    index.publish("demo", "1.0", {"demo/__init__.py": dies})
    workspace.env["KEY"] = "k3y-0123456789abcdefghijklmnopqrstuvwxyz"
    workspace.claims({"one": {"attribute": "demo.x"}}, package="demo", needs={"env": ["KEY"]})
    reason = workspace.verify(code=2)["one"]["reason"]
    assert "exited with code 3" in reason and "stuvwxyz" not in reason


def test_the_wait_for_results_still_ends_on_time_in_a_hail_of_signals(workspace):
    """Between two waits the run hears a request to stop, so none may last until the next result."""
    ticks, enough = [], threading.Event()

    def task():
        yield enough.wait(30)

    def tick():
        ticks.append(None)
        if len(ticks) == 20:
            enough.set()

    results, run = [], RunContext(workspace.root, print)
    before = signal.signal(signal.SIGALRM, lambda *_: None)
    signal.setitimer(signal.ITIMER_REAL, 0.0001, 0.0001)
    try:
        in_parallel([task], run, 1, results.append, tick)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
    assert results == [True]
