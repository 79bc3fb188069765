"""What this machine or the setup lacks refutes no claim, even if the vendor's own code says so."""

from contextlib import closing

import pytest

from support.npm_registry import NpmRegistry, needs_node

PYTHON = """
import ctypes, locale, os, subprocess, sys
def program(): subprocess.run("no-such-program", shell=True, check=True)
def library(): ctypes.CDLL("libnosuch.so.1")
def key(): return os.environ["DEMO_API_KEY"]
def language(): locale.setlocale(locale.LC_ALL, "xx_XX.UTF-8")
def extra(): raise RuntimeError("numpy is required: pip install demo[fast]")
def asks(): return input()
def columns(): return os.get_terminal_size()
def connect(): ...
def main(): sys.exit("Please install ffmpeg" if sys.argv[1:] == ["convert"] else "no such command")
"""
LACKING = ["program", "library", "key", "language", "extra", "asks", "columns"]
JAVASCRIPT = """
const { execFileSync, execSync } = require("child_process");
exports.peer = () => {
  try { require("sqlite3"); } catch (error) { throw new Error(`No driver. ${error.message}`); }
};
exports.browser = () => document.title;
exports.program = () => execFileSync("no-such-program");
exports.shell = () => execSync("no-such-program");
exports.own = () => { throw new RangeError("too far"); };
"""


def test_python(workspace, index):
    files = {"demo.py": PYTHON, "INFO/entry_points.txt": "[console_scripts]\ndemo = demo:main"}
    index.publish("demo", "1.0", files)
    convert = {"command": ["demo", "convert"]}
    results = workspace.expect(
        {
            **{name: ({"call": f"demo.{name}"}, "ERROR") for name in LACKING},
            "claimed": ({"call": "demo.key", "raises": "Exception", "message": "KEY"}, "PASS"),
            "refuting": ({"call": "demo.key", "fails_on": "KeyError"}, "FAIL"),
            "keyword": ({"call": "demo.connect", "kwargs": {"api_key": "x"}}, "FAIL"),
            "command": (convert, "ERROR"),
            "command-output": ({**convert, "contains": "converted"}, "ERROR"),
            "command-claimed": ({**convert, "contains": "ffmpeg"}, "PASS"),
            "command-code": ({**convert, "path": "exit_code", "equals": 0}, "FAIL"),
            "command-own": ({"command": ["demo", "other"]}, "FAIL"),
        },
        package="demo==1.0",
    )
    assert "environment variable" in results["key"]["reason"]
    assert "`fails_on: KeyError`" in results["key"]["reason"]


@pytest.fixture
def publish(workspace):
    with closing(NpmRegistry()) as registry:
        workspace.env |= registry.env
        yield lambda name, **keys: registry.publish(name, "1.0.0", {"index.js": JAVASCRIPT}, **keys)


def probe(kind, package, export, **keys):
    target = {kind: f"{package}#{export}", "load": "require", **keys}
    return {"package": f"npm:{package}@1.0.0", "probe": target}


@needs_node
def test_javascript(workspace, publish):
    publish("demo", engines={"node": ">=12"})
    publish("old", engines=["node >=0.4"])
    publish("young", engines={"node": ">=999"})
    publish("scripted", scripts={"postinstall": "true"})
    lacking = ["peer", "browser", "program", "shell"]
    results = workspace.expect(
        {
            **{name: (probe("call", "demo", name), "ERROR") for name in lacking},
            "own": (probe("call", "demo", "own"), "FAIL"),
            "old": (probe("call", "old", "own"), "FAIL"),
            "young": (probe("call", "young", "own"), "ERROR"),
            "young-claimed": (probe("call", "young", "own", raises="Error"), "PASS"),
            "young-absent": (probe("attribute", "young", "gone"), "INCONCLUSIVE"),
            "unbuilt": (probe("call", "scripted", "own"), "ERROR"),
            "unbuilt-absent": (probe("attribute", "scripted", "gone"), "INCONCLUSIVE"),
            "built": ({**probe("call", "scripted", "own"), "build": True}, "FAIL"),
        }
    )
    for name in ("young", "young-absent"):
        assert "asks for Node >=999" in results[name]["reason"]
    for name in ("unbuilt", "unbuilt-absent"):
        assert "`build: true`" in results[name]["reason"]


CONDITIONAL = """
import sys
from typing import TYPE_CHECKING
if sys.platform == "win32":
    def services(): local = 1
try:
    import absent_extra
except ImportError:
    HAS_EXTRA = False
else:
    HAS_EXTRA = True
    def accelerate(): ...
class Base:
    if HAS_EXTRA:
        def fast(self): ...
class Process(Base): ...
if TYPE_CHECKING:
    from typing import Iterator
if sys.version_info < (3,):
    text = unicode
elif sys.platform == "darwin":
    bundle = 1
if not HAS_EXTRA:
    scratch = 1
    del scratch
if __name__ == "__main__":
    parser = 1
"""


def test_a_name_for_another_system_or_an_extra_is_not_called_absent(workspace, index):
    index.publish("demo", "1.0", CONDITIONAL)
    outcomes = {
        **dict.fromkeys(["services", "accelerate", "Process.fast", "bundle"], "INCONCLUSIVE"),
        **dict.fromkeys(["local", "fast", "Iterator", "text", "scratch", "parser"], "FAIL"),
    }
    workspace.expect(
        {
            name.lower(): ({"attribute": f"demo.{name}"}, wanted)
            for name, wanted in outcomes.items()
        },
        package="demo==1.0",
    )
