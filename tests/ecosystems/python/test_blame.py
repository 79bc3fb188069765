"""Whose exception it is: an iterator's, a script's, an import's or the machine's."""

import os

import pytest

DEMO = """
    import errno, os, resource, sqlite3
    def lazy(): return map(int, ["1", "x"])
    def nested(): return {"rows": [lazy()]}
    def generator(): yield from lazy()
    def closed():
        with open(os.devnull) as file: return file
    def fills():
        try:
            with open("/dev/full", "w") as file: file.write("x")
        except OSError: raise ValueError("could not save") from None
    def opens():
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))
        files = [open(os.devnull) for _ in range(64)]
    def fills_a_database():
        database = sqlite3.connect("a.db")
        database.executescript("pragma max_page_count = 1; create table t (x)")
    def threads(): raise RuntimeError("can't start new thread")
    def forks():
        os.fork
        raise BlockingIOError(errno.EAGAIN, "Resource temporarily unavailable")
    def blocks(): raise BlockingIOError(errno.EAGAIN, "Resource temporarily unavailable")
"""


def publish(index, **modules):
    index.publish("helper", "1.0", "def fail(): raise KeyError('x')")
    files = {f"demo/{name}.py": text for name, text in {"__init__": DEMO, **modules}.items()}
    index.publish("demo", "1.0", files, requires=["helper"])


def test_an_iterator_that_raises_when_read_is_the_call_raising(workspace, index):
    publish(index)
    workspace.expect(
        {
            "map": ({"call": "demo.lazy"}, "FAIL"),
            "named": ({"call": "demo.lazy", "raises": "ValueError"}, "PASS"),
            "nested": ({"call": "demo.nested"}, "FAIL"),
            "generator": ({"call": "demo.generator", "raises": "ValueError"}, "PASS"),
            "closed-file": ({"call": "demo.closed"}, "PASS"),
        },
        package="demo==1.0",
    )


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_running_out_of_a_resource_is_an_error_with_its_remedy(workspace, index):
    publish(index)
    remedies = {
        "fills": "TMPDIR",
        "fills_a_database": "TMPDIR",
        "opens": "ulimit -n",
        "threads": "ulimit -u",
        "forks": "ulimit -u",
    }
    cases = {name: ({"call": f"demo.{name}", "raises": "Exception"}, "ERROR") for name in remedies}
    cases["blocks"] = {"call": "demo.blocks", "raises": "BlockingIOError"}, "PASS"
    results = workspace.expect(cases, package="demo==1.0")
    for name, remedy in remedies.items():
        assert remedy in results[name]["reason"]


def test_a_scripts_own_exception_is_not_blamed_on_a_dependency(workspace, index):
    publish(index)
    workspace.write("probes/s.py", "class Mine(Exception): ...\ndef f(): raise Mine\ndef g(): typo")
    workspace.write("probes/top.py", "typo")
    results = workspace.expect(
        {
            "own-class": ({"script": "probes/s.py::f"}, "ERROR"),
            "typo": ({"script": "probes/s.py::g", "fails_on": "Exception"}, "ERROR"),
            "top-level": ({"script": "probes/top.py::f"}, "ERROR"),
        },
        package="demo==1.0",
    )
    for result in results.values():
        assert "from the script" in result["reason"] and "dependency" not in result["reason"]


def test_any_exception_refutes_only_when_the_packages_own_import_raised(workspace, index):
    own = {"typed": "int[str]", "syntax": "def (", "gone": "from os import gone"}
    foreign = {
        "calls": "import helper; helper.fail()",
        "uses": "import helper; helper.removed",
        "takes": "from helper import removed",
        "passes": "import helper; helper.fail(1)",
    }
    publish(index, **own, **foreign)
    cases = {
        name: ({"attribute": f"demo.{name}", "fails_on": "Exception"}, outcome)
        for names, outcome in ((own, "FAIL"), (foreign, "ERROR"))
        for name in names
    }
    cases["call"] = {"call": "demo.typed.f", "fails_on": "Exception"}, "FAIL"
    cases["unnamed"] = {"call": "demo.typed.f"}, "ERROR"
    results = workspace.expect(cases, package="demo==1.0")
    assert "`fails_on: TypeError`" in results["unnamed"]["reason"]
