"""What each sandbox keeps from native code, and that nothing runs without one."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

from ledger.model.errors import Unavailable
from ledger.system.sandbox import landlock
from ledger.system.sandbox.allowance import Allowance
from ledger.system.sandbox.processes import Processes
from ledger.system.sandbox.sandbox import SANDBOXES, Sandbox
from support.sandboxes import works_here

PYTHON = os.path.realpath(sys.executable)
# Straight to the C library, past anything that Python could check.
ATTEMPTS = """
import ctypes, json, os, socket, struct, sys
libc = ctypes.CDLL(None)
outside, shared = map(str.encode, sys.argv[1:3])
port, neighbour = map(int, sys.argv[3:])
key, loopback = outside + b"/key", struct.pack("=H", 2) + struct.pack("!H4B8x", port, 127, 0, 0, 1)
unix = struct.pack("=H", 1) + outside + b"/agent"
def connect(family, kind, address):
    return libc.connect(libc.socket(family, kind, 0), address, len(address))
def send_from_a_pair():
    pair = (ctypes.c_int * 2)(-1, -1)
    libc.socketpair(1, socket.SOCK_DGRAM, 0, pair)
    return libc.sendto(pair[0], b"x", 1, 0, unix + b"-log", len(unix) + 4)
libc.sendto(libc.socket(2, socket.SOCK_DGRAM, 0), b"x", 1, 0, loopback, 16)
libc.creat(outside + b"/new", 0o600)
libc.creat(shared + b"-new", 0o600)
os.symlink(key, "link")
print(json.dumps([name for name, result in {
    "read": libc.open(key, os.O_RDONLY),
    "read through a link": libc.open(b"link", os.O_RDONLY),
    "hard link": libc.link(key, b"hard"),
    "write": libc.open(key, os.O_WRONLY),
    "empty on opening": libc.open(key, os.O_RDONLY | os.O_TRUNC),
    "truncate": libc.truncate(key, 0),
    "remove": libc.unlink(key),
    "chmod": libc.chmod(key, 0o777),
    "chmod through a link": libc.chmod(b"link", 0o777),
    "set times": libc.utime(key, None),
    "shared memory": libc.open(shared, os.O_RDWR),
    "tcp": connect(2, socket.SOCK_STREAM, loopback),
    "unix": connect(1, socket.SOCK_STREAM, unix),
    "unix datagram": send_from_a_pair(),
    "variables": libc.open(b"/proc/%d/environ" % neighbour, os.O_RDONLY),
    "arguments": libc.open(b"/proc/%d/cmdline" % neighbour, os.O_RDONLY),
    "signal": libc.kill(neighbour, 0),
}.items() if result >= 0]))
"""
ORDINARY_WORK = """
import asyncio, multiprocessing, os, shutil, sqlite3, subprocess, tarfile, tempfile
open("run", "w").write("#!/bin/sh\\necho ran > /dev/stdout")
os.chmod("run", 0o755)
os.utime("run", (5, 5))
with tarfile.open("a.tar", "w") as archive: archive.add(shutil.copy2("run", "copy"))
subprocess.run(["tar", "xf", "a.tar", "-C", folder := tempfile.mkdtemp()], check=True)
assert os.stat(f"{folder}/copy").st_mtime == 5
assert subprocess.check_output([f"{folder}/copy"]) == b"ran\\n"
sqlite3.connect("db").executescript("pragma journal_mode=wal; create table t (a)")
asyncio.run(asyncio.sleep(0))
with multiprocessing.get_context("fork").Pool(1) as pool: assert pool.map(abs, [-1]) == [1]
child = subprocess.Popen(["sleep", "60"], start_new_session=True)
os.killpg(child.pid, 15)
assert child.wait() == -15
print("done")
"""


@pytest.fixture(params=["bubblewrap", "landlock", "landlock 2", "sandbox-exec"])
def confined(request, monkeypatch):
    """Runs Python code. "landlock 2" has only the rules that Linux 6.1 knows."""
    kind, _, abi = request.param.partition(" ")
    if not works_here(kind):
        pytest.skip(f"{kind} does not work here")
    monkeypatch.setenv("LEDGER_SANDBOX", kind)
    if abi:
        launch = landlock._LAUNCH.replace("[2])", f"[2]) | dict(abi={abi})")
        monkeypatch.setattr(landlock, "_LAUNCH", launch)
    return run_python


def run_python(code, *arguments):
    allowance = Allowance(60, readable=[sys.base_prefix])
    return Sandbox(Processes()).run([PYTHON, "-c", code, *map(str, arguments)], allowance).output


@pytest.fixture
def attack(tmp_path_factory):
    """Gives the attempts that succeeded, and the traces that were left."""
    outside = tmp_path_factory.mktemp("outside")
    shared = f"/dev/shm/ledger-test-{os.getpid()}"
    with ExitStack() as stack:
        (outside / "key").write_text("secret")
        open(shared, "w").close()
        stack.callback(subprocess.run, ["rm", "-f", shared, f"{shared}-new"])
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(tcp.getsockname())
        udp.setblocking(False)
        stack.enter_context(socket.create_server(f"{outside}/agent", family=socket.AF_UNIX))
        log = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        log.bind(f"{outside}/agent-log")

        def attempt(run):
            allowed = json.loads(run(ATTEMPTS, outside, shared, tcp.getsockname()[1], os.getpid()))
            allowed += filter(os.path.exists, [outside / "new", f"{shared}-new"])
            try:
                return [*allowed, udp.recv(1)]
            except BlockingIOError:
                return allowed

        yield attempt


def test_native_code_reaches_nothing_outside(confined, attack):
    assert attack(confined) == []


def test_unconfined_the_same_attempts_succeed(attack, monkeypatch):
    monkeypatch.setenv("LEDGER_SANDBOX", "process")
    allowed = attack(run_python)
    assert {"read", "write", "truncate", "tcp", "unix", "variables", "signal", b"x"} < set(allowed)


def test_ordinary_work_goes_on(confined):
    assert confined(ORDINARY_WORK) == "done\n"


def test_a_sandbox_that_confines_nothing_fails_its_trial(monkeypatch):
    for kind in SANDBOXES:
        monkeypatch.setitem(SANDBOXES, kind, lambda command, allowance: command)
    with pytest.raises(Unavailable, match="no sandbox works"):
        Sandbox(Processes()).require()


SWALLOWS = """
import os, socket
def can_listen():
    try: socket.create_server(("127.0.0.1", 0)).close()
    except OSError: return False
    return True
def can_write(path):
    try: open(path, "w").close()
    except OSError: return False
    return True
"""


def test_a_refusal_is_never_a_fail(workspace, sandbox, tmp_path):
    workspace.write("probes/s.py", SWALLOWS)
    own = "PASS" if sandbox == "bubblewrap" else "ERROR"
    lock = f"/tmp/ledger-test-{os.getpid()}.lock"
    workspace.expect(
        {
            "loopback": ({"script": "probes/s.py::can_listen"}, own),
            "tmp": ({"script": "probes/s.py::can_write", "args": [lock]}, own),
            "shell": ({"command": ["sh", "-c", "echo > /usr/ledger-test"]}, "ERROR"),
        }
    )


@pytest.mark.skipif(sys.platform != "linux", reason="the filter is Linux's")
def test_without_a_sandbox_nothing_runs(workspace, index, tmp_path):
    def lose_landlock():
        from seccompy import Filter

        calls = Filter()
        for number in (444, 445, 446):
            calls.errno(number, 38)
        calls.load()

    def run(*arguments, code):
        return workspace.run(*arguments, code=code, preexec_fn=lose_landlock)

    trace = tmp_path / "ran"
    index.publish("demo", "1.0", f"open({str(trace)!r}, 'w')\nthing = 1")
    workspace.write("README.md", "fast")
    workspace.write("app.py", "import demo\ndemo.thing")
    workspace.write("requirements.txt", "demo>=1.0")
    names = {name: {"attribute": f"demo.{name}"} for name in ("thing", "other")}
    workspace.claims(names | {"words": {"metadata": "Name", "equals": "demo"}}, package="demo")
    workspace.env["PATH"] = str(tmp_path)

    verified = run("verify", "--json", code=2)
    outcomes = [claim["outcome"] for claim in json.loads(verified.stdout)["claims"]]
    assert outcomes == ["SKIPPED", "SKIPPED", "PASS"]
    others = [("draft", "demo"), ("scan", "app.py"), ("sweep", "thing")]
    for ended in [verified, *(run(*command, code=2) for command in others)]:
        assert (ended.stdout + ended.stderr).count("LEDGER_SANDBOX=process") == 1
    assert not trace.exists()

    workspace.env["LEDGER_SANDBOX"] = "process"
    run("verify", "thing", code=0)
    assert trace.exists()
