"""A name is absent only when no ordinary way of importing reaches it."""

import subprocess
import sys
from textwrap import dedent

import pytest

from ledger.ecosystems.python.snippets import HELPERS

AWKWARD = {
    "demo/__init__.py": """
        import xml as markup
        from . import util, deleted
        from .inner import *
        from .proxy import proxy
        from .Thing import Thing
        from .tools import tools
        del deleted
        late = 1
    """,
    "demo/util.py": "def remove(path): ...\ndef both(real): ...\nSAME = 1",
    "demo/inner/__init__.py": "from . import util",
    "demo/inner/util.py": "def stray(): ...\ndef both(other): ...\nSAME = 1",
    "demo/deleted.py": "NAME = 1",
    "demo/late.py": "NAME = 1",
    "demo/proxy.py": """
        class Proxy:
            def __getattr__(self, name):
                if name != "dynamic":
                    raise AttributeError(name)
        proxy = Proxy()
    """,
    "demo/Thing.py": """
        class Thing:
            kind = None
            def __init__(self):
                self.size = 1
        class kind:
            DEEP = 1
    """,
    "demo/tools/__init__.py": "def tools(): ...",
    "demo/tools/saw.py": "NAME = 1",
    "demo/strict/__init__.py": "def __getattr__(name):\n    return {}[name]",
    "demo/strict/part.py": "NAME = 1",
    "demo/swapped/__init__.py": """
        import sys
        class StandIn:
            __path__, __spec__, __name__ = __path__, __spec__, __name__
        sys.modules[__name__] = StandIn()
    """,
    "demo/swapped/part.py": "NAME = 1",
}
REACHABLE = [
    *("demo.util.remove", "demo.util.stray", "demo.util.both", "demo.deleted.NAME"),
    *("demo.late.NAME", "demo.proxy.dynamic", "demo.proxy.Proxy", "demo.Thing.kind.DEEP"),
    *("demo.tools.saw.NAME", "demo.strict.part.NAME", "demo.swapped.part.NAME"),
    "demo.markup.dom.minidom.parse",
]
ABSENT = ["demo.util.gone", "demo.deleted.gone", "demo.tools.gone", "demo.Thing.kind.gone"]


def test_every_way_of_importing_is_tried(workspace, index):
    index.publish("demo", "1.0", AWKWARD)
    outcomes = dict.fromkeys(REACHABLE, "PASS") | dict.fromkeys(ABSENT, "FAIL")
    outcomes["demo.Thing.size"] = "INCONCLUSIVE"
    cases = {name.lower(): ({"attribute": name}, outcome) for name, outcome in outcomes.items()}
    cases["call"] = {"call": "demo.util.remove", "args": ["x"]}, "PASS"
    workspace.expect(cases, package="demo==1.0")


def test_namesakes_that_differ_decide_nothing(workspace, index):
    index.publish("demo", "1.0", AWKWARD)
    results = workspace.expect(
        {
            "differ": ({"parameter": "demo.util.both", "name": "real"}, "INCONCLUSIVE"),
            "called": ({"call": "demo.util.both", "kwargs": {"real": 1}}, "INCONCLUSIVE"),
            "agree": ({"attribute": "demo.util.SAME", "equals": 1}, "PASS"),
            "function-not-module": ({"call": "demo.tools"}, "PASS"),
        },
        package="demo==1.0",
    )
    assert "the attribute demo.util is not the module" in results["differ"]["reason"]


@pytest.mark.parametrize("name", REACHABLE + ABSENT)
def test_a_reproduction_finds_the_same_names(tmp_path, name):
    for path, text in AWKWARD.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(dedent(text))
    program = f"import sys\n{HELPERS['find']}\nfind({name!r})"
    run = subprocess.run(
        [sys.executable, "-S", "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    if name in REACHABLE:
        assert run.returncode == 0, run.stderr
    else:
        assert run.stderr.splitlines()[-1].startswith("AttributeError")
