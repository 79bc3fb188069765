"""Which code shelters a use of `demo.old`, a name that demo 2.0 does not have."""

import ast
import json
import sys
from pathlib import Path

import pytest

from ledger.claims.workspace import Workspace
from ledger.engine.check_many import open_run
from ledger.engine.check_uses import check_uses
from ledger.model.progress import NoProgress
from ledger.uses.bindings import Meaning
from ledger.uses.conditions import ALWAYS, Installed, Unclear
from ledger.uses.find import uses_in_files
from ledger.uses.sources import Sources, parse

PROGRAMS = json.loads(Path(__file__).with_name("guards.json").read_text())
IMPORTS = """
import demo, other, os, platform, sys, inspect, pytest, unittest, contextlib, importlib.util
from importlib.metadata import version
from packaging.specifiers import SpecifierSet
from packaging.version import Version, parse
from typing import TYPE_CHECKING
from . import compat
from .compat import OLD, DEBUG, HAS_OLD, HAS_KEEP, RELEASE, Old, is_new, at_least, die, only_old
"""
COMPAT = """
import demo, sys, pytest
from importlib import metadata
from packaging import version
RELEASE = version.parse(metadata.version("Demo"))
major, minor = map(int, demo.__version__.split(".")[:2])
OLD = major < 2
BUILT_LATE = demo.__build__ >= 0x021000
DEBUG = False
only_old = pytest.mark.skipif(not OLD, reason="")
def is_new():
    if OLD:
        return False
    return True
def at_least(wanted): return RELEASE >= version.parse(wanted)
def die(message): sys.exit(message)
try:
    from demo import old as Old
    HAS_OLD = True
except ImportError:
    Old, HAS_OLD = None, False
HAS_KEEP = False
try:
    from demo import keep
    HAS_KEEP = True
except ImportError:
    pass
"""
HERE = repr(sys.platform)


@pytest.fixture
def reached(tmp_path):
    """Whether the last use of `demo.old` is reached with demo 2.0, or None if that is unclear."""
    pins = ["demo==2.0", "other==1.5"]
    installed = Installed.of(pins, "Python 3.12.1", "2.0", [], {"demo", "demo.keep"})

    def reached(source):
        (tmp_path / "__init__.py").touch()
        (tmp_path / "compat.py").write_text(COMPAT)
        (tmp_path / "main.py").write_text(source if "__future__" in source else IMPORTS + source)
        found = uses_in_files([str(tmp_path)])
        assert not found.unread
        uses = [use for use in found.uses if use.file.endswith("main.py")]
        use = [use for use in uses if use.dotted == "demo.old"][-1]
        return not use.guard and installed.holds(use.condition)

    return reached


@pytest.mark.parametrize(
    ("test", "value"),
    [
        ("demo.__version__ < '2'", False),
        ("demo.__version__ < '10'", False),
        ("'1' <= demo.__version__ < '3'", True),
        ("demo.__version__.startswith(('0.', '1.'))", False),
        ("demo.__version__[0] == '2'", True),
        ("demo.__version__.split('.')[0] != '2'", False),
        ("int(demo.__version__.split('.')[0]) in (1, 2)", True),
        ("tuple(int(n) for n in version('demo').split('.')[:2]) >= (2, 1)", False),
        ("demo.VERSION >= (1, 11)", True),
        ("demo.VERSION[:2] == (2, 0)", True),
        ("demo.VERSION > (2, 0)", None),
        ("Version(version('demo')) < Version('10')", True),
        ("parse(demo.__version__).major == 1", False),
        ("RELEASE.release < (1, 9)", False),
        ("RELEASE in SpecifierSet('>=1,<2')", False),
        ("SpecifierSet('>=2').contains(RELEASE)", True),
        ("OLD", False),
        ("compat.OLD is False", True),
        ("is_new()", True),
        ("at_least('2')", None),
        ("demo.__build__ >= 0x021000", None),
        ("compat.BUILT_LATE", None),
        ("compare(demo.__version__, '2') < 0", None),
        ("'key' in inspect.signature(demo.keep).parameters", None),
        ("other.__version__ < '2'", True),
        ("sys.version_info < (3, 8)", False),
        ("sys.version_info.major == 3", True),
        (f"sys.platform == {HERE}", True),
        ("sys.platform.startswith('win')", False),
        ("platform.system().lower() in ('windows', 'java')", False),
        ("os.name == 'nt' or OLD", False),
        ("hasattr(os, 'fork')", True),
        ("hasattr(demo, 'keep')", True),
        ("'old' in dir(demo)", False),
        ("importlib.util.find_spec('demo.old')", False),
        ("HAS_KEEP", True),
        ("TYPE_CHECKING", False),
    ],
)
def test_a_test_of_the_environment_is_worked_out(reached, test, value):
    assert reached(f"if {test}: demo.old") is value
    assert reached(f"if {test}: pass\nelse: demo.old") is (None if value is None else not value)


@pytest.mark.parametrize(
    "test",
    [
        "DEBUG",
        "api_version > 2",
        "request.version == '1'",
        "fetch(demo.__version__)",
        "version('absent') < '2'",
        "hasattr(path, 'read')",
    ],
)
def test_a_test_of_something_else_shelters_neither_branch(reached, test):
    assert reached(f"if {test}: demo.old") is True
    assert reached(f"if {test}: pass\nelse: demo.old") is True


@pytest.mark.parametrize(
    "source",
    [
        "OLD and demo.old",
        "demo.old if HAS_OLD else None",
        "[demo.old for _ in rows if OLD]",
        "if OLD and wanted: demo.old",
        "def f():\n if a: return\n elif is_new(): return\n demo.old",
        "def f():\n if not OLD: raise NotImplementedError\n demo.old",
        "if sys.platform != 'win32': raise ImportError\ndemo.old",
        "try: from demo import keep\nexcept ImportError: from demo import old",
        "try: demo.old\nexcept AttributeError: raise unittest.SkipTest",
        "def f():\n try: demo.old\n except AttributeError:\n  if quiet: return\n  raise",
        "pytest.importorskip('demo', minversion='3')\ndemo.old",
        "def test():\n if is_new(): pytest.skip()\n demo.old",
        "@pytest.mark.skipif(is_new(), reason='')\ndef test(): demo.old",
        "@unittest.skipUnless(hasattr(demo, 'old'), '')\nclass T:\n def test(self): demo.old",
        "@only_old\ndef test(): demo.old",
        "pytestmark = [only_old]\ndef test(): demo.old",
        "from __future__ import annotations\nimport demo\ndef f(x: demo.old): ...",
        "def f():\n x: demo.old = 1",
    ],
)
def test_what_this_release_does_not_reach_is_sheltered(reached, source):
    assert reached(source) is False


@pytest.mark.parametrize(
    "source",
    [
        "if OLD or wanted: demo.old",
        "if not HAS_OLD: demo.old",
        "def is_old():\n if OLD: return True\nif not is_old(): demo.old",
        "if Old is None: demo.old",
        "def f():\n demo.old\n if is_new(): return",
        "def f():\n if is_new(): log()\n demo.old",
        "def f():\n if is_new(): return\ndemo.old",
        "def f():\n if wanted:\n  if is_new(): return\n demo.old",
        "if is_new(): sys.exit()\ndemo.old",
        "try: from demo import new\nexcept ImportError: from demo import old",
        "try: demo.old\nexcept AttributeError: die('too new')",
        "try: demo.old\nexcept Exception:\n if loud: log()\n raise",
        "try:\n def f(): demo.old\nexcept Exception: pass",
        "try: r = demo.keep()\nexcept Exception: r = None\nif r: demo.old",
        "try: import demo as d\nexcept ImportError: d = None\nif d is not None: demo.old",
        "pytest.importorskip('demo', '1.0')\ndemo.old",
        "@pytest.mark.skipif(OLD, reason='')\ndef test(): demo.old",
        "class Row:\n x: demo.old",
        "def f() -> demo.old: ...",
    ],
)
def test_what_this_release_reaches_is_not(reached, source):
    assert reached(source) is True


def test_a_test_of_an_object_bears_only_on_that_object():
    source = "if hasattr(client, 'new'): pass\nelse: client.old; other.old; other.new"
    [file] = Sources([parse(source, Path("main.py"))], []).files
    conditions = {
        ast.unparse(node): file.use(node, Meaning(f"demo.Client.{node.attr}")).condition
        for node in ast.walk(file.tree)
        if isinstance(node, ast.Attribute)
    }
    assert conditions == {"client.old": Unclear(), "other.old": ALWAYS, "other.new": Unclear()}


def test_a_program_fails_only_if_it_breaks(story_workspace, story_index, tmp_path, monkeypatch):
    story_index.publish("demo", "2.0", "__version__ = '2.0'\ndef keep(): ...")
    for name, value in story_workspace.env.items():
        monkeypatch.setenv(name, value)
    for name, program in PROGRAMS.items():
        (tmp_path / f"{name}.py").write_text(f"import sys, demo\n{program['code']}")
    uses = uses_in_files([str(tmp_path / f"{name}.py") for name in PROGRAMS]).of(["demo"]).uses
    run, scrub = open_run(Workspace(story_workspace.root, ()), NoProgress())
    with run.skimming():
        checked = check_uses({"package": "demo"}, uses, run, scrub).checked()
    failed = {Path(use.file).stem for use in checked if checked[use].judgement.outcome == "FAIL"}
    assert failed == {name for name, program in PROGRAMS.items() if program["exit"]}
