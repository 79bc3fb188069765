"""A failed command is the vendor's FAIL only when the failure is the vendor's."""

import shutil
from datetime import UTC, datetime, timedelta

import pytest

from ledger.model.error_output import complaint

DEMO = """
    import json, sys
    def parse(text): return json.loads(text)
    def main():
        print("started")
        if sys.argv[1:]: sys.exit("error: that went wrong\\nSee the manual.")
"""


@pytest.fixture
def demo(index):
    files = {
        "demo/__init__.py": DEMO,
        "demo/__main__.py": "import demo; demo.main()",
        "demo/rotten.py": "raise KeyError('gone')",
        "INFO/entry_points.txt": "[console_scripts]\ndemo = demo:main",
    }
    index.publish("demo", "1.0", files)
    return "demo==1.0"


def run(*argv, **matchers):
    return {"command": list(argv), **matchers}


def python(code, **matchers):
    return run("python", "-c", code, **matchers)


def test_running_out_of_a_resource_is_an_error_with_the_remedy(workspace):
    cases = {
        "disk": (run("cp", "/etc/passwd", "/dev/full"), "TMPDIR"),
        "judged": (run("cp", "/etc/passwd", "/dev/full", path="exit_code", equals=0), "TMPDIR"),
        "as-node-says": (python("exit('ENOSPC: no space left on device, write')"), "TMPDIR"),
        "size": (run("sh", "-c", "ulimit -f 1; head -c 9999 /dev/zero > big; exit $?"), "-f`"),
        "handles": (
            run("sh", "-c", "ulimit -n 20; python -c '[open(\"/dev/null\") for _ in range(99)]'"),
            "-n`",
        ),
        "memory": (python("bytearray(1 << 60)"), "`memory`"),
    }
    results = workspace.expect({name: (probe, "ERROR") for name, (probe, _) in cases.items()})
    for name, (_, remedy) in cases.items():
        assert remedy in results[name]["reason"], name


def test_a_hidden_workspace_file_is_an_error_with_the_remedy(workspace, demo):
    workspace.write("data/in.txt", "hello")
    workspace.write("build/left.txt", "over")
    workspace.write("tool.sh", "#!/bin/sh").chmod(0o755)
    hidden = {
        "argument": run("cat", "data/in.txt"),
        "silent": run("test", "-d", "data"),
        "own-program": run("demo", "--config=./data/in.txt", contains="hello"),
        "exit-code": run("grep", "-s", "hello", "data/in.txt", path="exit_code", equals=2),
        "in-a-shell": run("sh", "-c", "cat data/in.txt | wc -c", equals=5),
        "passed-over": run("sh", "-c", "grep -s hello data/in.txt; echo done", lacks="hello"),
        "not-an-argument": python("open('data' + '/in' + '.txt')"),
        "program": run("./tool.sh"),
    }
    others = {
        "really-absent": (run("demo", "absent.txt"), "FAIL"),
        "subcommand": (run("demo", "build"), "FAIL"),
        "only-a-word": (run("echo", "data", equals="data"), "PASS"),
    }
    results = workspace.expect({n: (p, "ERROR") for n, p in hidden.items()} | others, package=demo)
    assert [name for name in hidden if "needs: {workspace" not in results[name]["reason"]] == []


def test_a_failure_proves_words_there_but_not_missing(workspace, demo):
    other = "print('started'); raise KeyError('mine')"
    results = workspace.expect(
        {
            "there": (python(other, contains="started"), "PASS"),
            "refuted": (python(other, lacks="started"), "FAIL"),
            "lacks": (python(other, lacks="done"), "ERROR"),
            "lacks-by-path": (python(other, path="stdout", lacks="done"), "ERROR"),
            "lacks-beside": (python(other, contains="started", lacks="done"), "ERROR"),
            "contains": (python(other, contains="done"), "ERROR"),
            "matches": (python(other, matches="d.ne"), "ERROR"),
            "equals": (python(other, equals="done"), "ERROR"),
            "named": (python(other, contains="done", fails_on="LookupError"), "FAIL"),
            "own-lacks": (run("demo", "x", lacks="done"), "ERROR"),
            "own-program": (run("demo", "x", contains="done"), "FAIL"),
            "own-module": (run("python", "-m", "demo", "x", contains="done"), "FAIL"),
            "own-traceback": (python("import demo; demo.parse('{')", contains="done"), "FAIL"),
            "misused": (python("import demo; demo.parse()", contains="done"), "ERROR"),
            "own-import": (python("import demo.rotten", fails_on="Exception"), "FAIL"),
            "whole-json": (python("print([1]); exit(1)", path="json[0]", equals=2), "FAIL"),
            "plain": (run("demo", "x"), "FAIL"),
        },
        package=demo,
    )
    assert results["plain"]["reason"].endswith("code 1: error: that went wrong")
    assert "KeyError: 'mine'" in results["contains"]["reason"]


def test_equals_reads_the_output(workspace):
    workspace.expect(
        {
            "same": (run("echo", "hello", equals="hello"), "PASS"),
            "line-break": (run("echo", "hello", equals="hello\n"), "PASS"),
            "other": (run("echo", "hello there", equals="hello"), "FAIL"),
            "by-path": (run("echo", "hello", path="stdout", equals="hello"), "PASS"),
            "number": (run("echo", "3", equals=3), "PASS"),
            "stderr": (run("sh", "-c", "echo hello >&2", equals="hello"), "PASS"),
            "warned": (run("sh", "-c", "echo old >&2; echo hello", equals="hello"), "PASS"),
            "json": (run("echo", "[1,2]", equals=[1, 2]), "PASS"),
            "not-json": (run("echo", "True", equals=True), "INCONCLUSIVE"),
            "whole": (run("true", equals={"exit_code": 0, "stdout": "", "stderr": ""}), "PASS"),
        }
    )


@pytest.mark.skipif(not shutil.which("curl", path="/usr/bin:/bin"), reason="needs curl")
def test_a_service_that_is_down_unseats_no_verdict(workspace, server, demo):
    fetch, online = ("curl", "-fs", f"{server.url}/health"), {"network": True}
    workspace.claims(
        {
            "plain": {"needs": online, "probe": run(*fetch)},
            "code": {"needs": online, "probe": run(*fetch, path="exit_code", equals=0)},
            "unasked": run("curl", "-fs", f"{server.url}/absent"),
            "offline": run("demo"),
        },
        package=demo,
    )
    server.routes["/health"] = 200, {}, b"fine"
    assert "network: true" in workspace.verify()["unasked"]["reason"]
    server.routes["/health"] = 503, {}, b""

    results = workspace.verify()

    assert (results["plain"]["outcome"], results["code"]["outcome"]) == ("ERROR", "FAIL")
    later = workspace.status("--as-of", (datetime.now(UTC) + timedelta(days=40)).date())
    assert later["plain"]["verdict"] == "PASS"
    assert "stale" in later["plain"]["flags"] and "stale" not in later["offline"]["flags"]
    assert sorted(entry["causes"] for entry in workspace.log("code")) == [[], ["subject"]]


@pytest.mark.parametrize(
    ("output", "error"),
    [
        ("ls: cannot access 'x'\nTry 'ls --help'.\n", "ls: cannot access 'x'"),
        ("usage: t [--error]\nt: error: no input\n", "t: error: no input"),
        ("a.js:1\n  throw new Error(x)\nTypeError: x\n  at f\n\nNode.js v20\n", "TypeError: x"),
        ('Traceback (most recent call last):\n  File "a", line 1\nOops: a\nbye\n', "Oops: a"),
        ("it broke\nWARNING: a newer release exists\n", "it broke"),
        ("\n", ""),
    ],
)
def test_the_error_is_quoted_and_not_the_last_line(output, error):
    assert complaint(output) == error
