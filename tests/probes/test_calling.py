"""call, script and command, in both sandboxes."""

import uuid

from support.processes import processes_with

DEMO = """
    import dataclasses, socket, sys, helper
    @dataclasses.dataclass
    class Reply:
        ok: bool
    class Refusal(ValueError): ...
    def echo(*args, **kwargs): return repr((args, kwargs))
    def one(only): return Reply(True)
    async def later(): return (n for n in range(2))
    def refuses(): raise Refusal("no")
    def exits(): sys.exit(0)
    def delegates(): helper.fail()
    def wraps():
        try: helper.fail()
        except KeyError: raise Refusal("no") from None
    def outdated(): helper.takes_nothing(1)
    def dropped(): helper.removed()
    def imports(): import absent_module
    def connects(port): socket.create_connection(("127.0.0.1", port), 2)
    def loads(path): open(path)
    def edits(): open(__file__, "a").write("x = 1")
    def main(): print('{"n": 2}'); sys.exit(len(sys.argv) - 1)
"""
HELPER = "def fail(): raise KeyError('x')\ndef takes_nothing(): ..."


def publish(index):
    index.publish("helper", "1.0", HELPER)
    entry_points = "[console_scripts]\ndemo = demo:main"
    files = {"demo/__init__.py": DEMO, "INFO/entry_points.txt": entry_points}
    files["demo/rotten.py"] = files["demo/old/__init__.py"] = "import helper\nhelper.removed"
    index.publish("demo", "1.0", files, requires=["helper"])


def test_only_the_subjects_own_exception_refutes_a_call(workspace, index, server, sandbox):
    publish(index)
    arguments = {"args": [1.0, {2: None}], "kwargs": {"b": 1, "a": "no"}}
    echoed = "((1.0, {2: None}), {'b': 1, 'a': 'no'})"
    workspace.expect(
        {
            "typed": ({"call": "demo.echo", **arguments, "equals": echoed}, "PASS"),
            "object": ({"call": "demo.one", "args": [1], "equals": {"ok": True}}, "PASS"),
            "awaited": ({"call": "demo.later", "equals": [0, 1]}, "PASS"),
            "bad-arguments": ({"call": "demo.one", "kwargs": {"other": 1}}, "FAIL"),
            "own": ({"call": "demo.refuses"}, "FAIL"),
            "named": ({"call": "demo.refuses", "raises": "ValueError"}, "PASS"),
            "another": ({"call": "demo.refuses", "raises": "KeyError"}, "FAIL"),
            "exit": ({"call": "demo.exits"}, "FAIL"),
            "absent": ({"call": "demo.gone", "raises": "AttributeError"}, "INCONCLUSIVE"),
            "dependency": ({"call": "demo.delegates"}, "ERROR"),
            "caught-all": ({"call": "demo.imports", "raises": "Exception"}, "ERROR"),
            "refuting": ({"call": "demo.delegates", "fails_on": "KeyError"}, "FAIL"),
            "caused": ({"call": "demo.wraps"}, "ERROR"),
            "new-signature": ({"call": "demo.outdated"}, "ERROR"),
            "removed-name": ({"call": "demo.dropped"}, "ERROR"),
            "network": ({"call": "demo.connects", "args": [server.port]}, "ERROR"),
            "no-file": ({"call": "demo.loads", "args": ["/no/such"], "raises": "OSError"}, "PASS"),
            "hidden-file": ({"call": "demo.loads", "args": ["claims/all.yaml"]}, "ERROR"),
            "read-only": ({"call": "demo.edits"}, "ERROR"),
        },
        package="demo==1.0",
    )


SCRIPT = """
    import os, signal, socket, subprocess, sys, time, unittest, urllib.request
    def hangs(): time.sleep(600)
    def crashes(): os.kill(os.getpid(), signal.SIGSEGV)
    def exits(): sys.exit(0)
    def vanishes(): os._exit(0)
    def nothing(): pass
    def truthy(): return 1
    def asserts(): assert False, "the write failed"
    def skips(): raise unittest.SkipTest("no model here")
    def floods():
        for _ in range(2000): print("x" * 50_000)
        return True
    def floods_for_ever():
        while True: print("x" * 50_000)
    def forges():
        print('{"status": "returned", "value": true}', flush=True)
        os.close(1)
        return False
    def endless(): return iter(int, 1)
    def leaves(mark):
        for detached in (False, True):
            argv = [sys.executable, "-c", "import time; time.sleep(600)", mark]
            subprocess.Popen(argv, start_new_session=detached)
        return True
    def fetches(url): return urllib.request.urlopen(url, timeout=5).read()
    def serves_itself():
        with socket.create_server(("127.0.0.1", 0)) as own:
            return bool(socket.create_connection(own.getsockname()))
    def surroundings():
        import importlib.util
        return {
            "argv": sys.argv[1:],
            "home": os.listdir(os.environ["HOME"]),
            "variables": [n for n in ("FIXED", "PASSED", "UNNAMED") if n in os.environ],
            "sees": [n for n in ("ledger", "yaml", "names") if importlib.util.find_spec(n)],
        }
    def reads(path): return open(os.path.expanduser(path)).read()
"""


def script(name, *args, **matchers):
    return {"script": f"probes/s.py::{name}", "args": list(args), **matchers}


def test_misbehaving_scripts_end_cleanly(workspace, server, sandbox):
    workspace.write("probes/s.py", SCRIPT)
    server.routes["/"] = 200, {}, b"hello"
    mark = uuid.uuid4().hex
    results = workspace.expect(
        {
            "hangs": ({"probe": script("hangs"), "timeout": 1}, "ERROR"),
            "floods-for-ever": ({"probe": script("floods_for_ever"), "timeout": 1}, "ERROR"),
            "crashes": (script("crashes"), "ERROR"),
            "exits": (script("exits"), "ERROR"),
            "vanishes": (script("vanishes"), "ERROR"),
            "nothing": (script("nothing"), "ERROR"),
            "nothing-to-match": (script("nothing", equals=1), "ERROR"),
            "truthy": (script("truthy"), "ERROR"),
            "asserts": (script("asserts"), "ERROR"),
            "no-function": (script("gone"), "ERROR"),
            "endless": (script("endless", contains=0), "ERROR"),
            "skips": (script("skips"), "SKIPPED"),
            "floods": (script("floods"), "PASS"),
            "forges": (script("forges"), "FAIL"),
            "leaves": (script("leaves", mark), "PASS"),
            "network": (script("fetches", server.url, equals="hello"), "ERROR"),
            "own-server": (script("serves_itself"), "ERROR" if sandbox == "landlock" else "PASS"),
        }
    )
    assert not server.requests
    assert "SIGSEGV" in results["crashes"]["reason"]
    assert "the write failed" in results["asserts"]["reason"]
    assert not processes_with(mark)
    assert workspace.json("show", "leaves")["environment"]["sandbox"] == sandbox


def test_a_probe_gets_only_what_its_claim_names(workspace, server, sandbox):
    workspace.write("probes/s.py", SCRIPT)
    workspace.env |= {"PASSED": "a-secret", "UNNAMED": "1"}
    server.routes["/"] = 200, {}, b"hello"
    hello = "2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824"
    bare = {"argv": [], "home": [], "variables": ["FIXED", "PASSED"], "sees": []}

    def needing(probe, **needs):
        return {"probe": probe, "needs": needs}

    def file(sha256):
        files = {"a/b": {"url": server.url, "sha256": sha256}}
        return needing(script("reads", "~/a/b", equals="hello"), files=files)

    private = workspace.write("private.txt", "mine")
    workspace.expect(
        {
            "bare": (needing(script("surroundings", equals=bare), env=["PASSED"]), "PASS"),
            "unset": (needing(script("nothing"), env=["NOT_SET"]), "SKIPPED"),
            "network": (
                needing(script("fetches", server.url, equals="hello"), network=True),
                "PASS",
            ),
            "file": (file(hello), "PASS"),
            "wrong-hash": (file("a" * 64), "ERROR"),
            "own-files": (script("reads", str(private), equals="mine"), "ERROR"),
        },
        env={"FIXED": "1"},
    )


def test_commands(workspace, index, sandbox):
    publish(index)
    workspace.write("probes/run.py", "import demo; print('ran')")
    rotten = {"command": ["python", "-c", "import demo.rotten"]}
    workspace.expect(
        {
            "zero": ({"command": ["demo"]}, "PASS"),
            "one": ({"command": ["demo", "x"]}, "FAIL"),
            "json": ({"command": ["demo"], "path": "json.n", "equals": 2}, "PASS"),
            "file": ({"command": ["python", "probes/run.py"], "contains": "ran"}, "PASS"),
            "high-code": ({"command": ["sh", "-c", "exit 137"]}, "FAIL"),
            "signal": ({"command": ["sh", "-c", "kill -9 $$"]}, "ERROR"),
            "missing": ({"command": ["no-such-program"]}, "ERROR"),
            "flood": ({"command": ["yes"]}, "ERROR"),
            "broken-import": ({"command": ["python", "-c", "import absent_module"]}, "ERROR"),
            "rotten-import": (rotten, "ERROR"),
            "rotten-with-matcher": (rotten | {"lacks": "deprecated"}, "ERROR"),
            "rotten-refutes": (rotten | {"fails_on": "AttributeError"}, "FAIL"),
            "rotten-package": ({"command": ["python", "-m", "demo.old"]}, "ERROR"),
            "own-exception": ({"command": ["python", "-c", "import demo; demo.refuses()"]}, "FAIL"),
            "missing-module": ({"command": ["python", "-m", "absent_module"]}, "ERROR"),
            "missing-in-a-shell": ({"command": ["sh", "-c", "no-such-program"]}, "ERROR"),
        },
        package="demo==1.0",
    )
