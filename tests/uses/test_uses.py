"""What reading the syntax tree finds, before any release is asked."""

import pytest

from ledger.uses.find import uses_in_files, uses_in_text
from ledger.uses.records import Guard

COMPAT = """
import demo
from demo import Client
major, minor = map(int, demo.__version__.split(".")[:2])
OLD = major < 2
DEBUG = False
demo.added = 1
def modern(): return not OLD
def load():
    import demo.tools as tools
    return tools
try:
    from demo import Fast
    QUICK = True
except ImportError:
    Fast, QUICK = None, False
try:
    import demo as optional
except ImportError:
    optional = None
"""


@pytest.fixture
def read(tmp_path):
    def read(source):
        package = tmp_path / "src" / "app"
        package.mkdir(parents=True)
        (package / "__init__.py").touch()
        (package / "compat.py").write_text(COMPAT)
        (package / "main.py").write_text(source)
        found = uses_in_files([str(tmp_path)]).of(["demo"])
        assert not found.unread
        found.uses = [use for use in found.uses if use.file.endswith("main.py")]
        found.unfollowed = [place for place in found.unfollowed if place.file.endswith("main.py")]
        return found

    return read


def names(found):
    uses = [use for use in found.uses if not use.arguments]
    return [f"{use.dotted} {use.keyword or ''}".strip() for use in uses]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import demo as d\nd.a.b(k=1)", ["demo", "demo.a.b", "demo.a.b k"]),
        ("from demo.sub import f as g\ng(k=1, **more)", ["demo.sub.f", "demo.sub.f k"]),
        ("def f():\n import demo\n demo.a\ndemo.b", ["demo", "demo.a"]),
        ("import demo\ndef f(demo): demo.a\nlambda: [demo.b for demo in x]", ["demo"]),
        ("import demo\ndef f():\n demo.a\n demo = other", ["demo"]),
        ("import demo\ndef f():\n global demo\n demo = other\ndemo.a", ["demo"]),
        ("import demo\nclass C:\n demo = 1\n def f(self): demo.a", ["demo", "demo.a"]),
        ("import demo\nwith x as demo: pass\ndemo.a", ["demo"]),
        ("import demo\nimport other as demo\ndemo.a", ["demo"]),
        ("from .demo import a\nfrom . import demo\ndemo.b", []),
        ("import demo\ngetattr(demo, 'a')", ["demo", "demo.a"]),
        ("import demo\nc = demo.C()\nc.m(k=1)", ["demo", "demo.C", "demo.C.m", "demo.C.m k"]),
    ],
)
def test_names_are_followed_through_aliases_and_not_through_shadows(source, expected):
    assert names(uses_in_text(source).of(["demo"])) == expected


@pytest.mark.parametrize(
    "source",
    [
        "from .compat import load\nload().run()",
        "from app import compat\ntools = compat.load()\ntools.run()",
        "import app.compat\napp.compat.demo.tools.run()",
        "import importlib\nimportlib.import_module('demo.tools').run()",
        "from .compat import load\nclass A:\n def __init__(self): self.m = load()\n"
        "class B(A):\n def go(self): self.m.run()",
        "class A:\n m = None\n @property\n def tools(self):\n  if self.m is None:\n"
        "   from demo import tools\n   self.m = tools\n  return self.m\n"
        " def go(self): self.tools.run()",
        "from typing import cast\nclass A:\n def __init__(self, fake=None): self.m = fake\n"
        " def get(self):\n  if self.m is None:\n   import demo.tools as real\n"
        "   self.m = cast(Tools, real)\n  return self.m\n def go(self): self.get().run()",
        "from demo import tools\nclass A:\n def __init__(self, *, m=None): self.m = m or tools\n"
        " def go(self): self.m.run()",
        "m = None\ndef get():\n global m\n if not m:\n  import demo.tools\n  m = demo.tools\n"
        " return m\nget().run()",
    ],
)
def test_a_module_is_followed_through_the_projects_own_code(read, source):
    found = read(source)
    assert "demo.tools.run" in names(found)
    assert found.unfollowed == []


@pytest.mark.parametrize(
    ("source", "how"),
    [
        ("register(demo)", "passed on"),
        ("register(client=demo.Client())", "passed on"),
        ("def get(): return demo", "returned"),
        ("backends = {'a': demo}", "stored"),
        ("class A:\n def __init__(self, m): self.m = m or demo", "stored"),
        ("other.m = demo", "stored"),
        ("getattr(demo, f'tool_{name}')()", "read by a computed name"),
        ("from demo import *", "imported with *"),
        ("import importlib\nimportlib.import_module(f'demo.{x}')", "imported by a computed name"),
        ("__import__('demo')", "imported by a computed name"),
        ("import json as demo", "bound to a name that has other values too"),
        ("isinstance(x, demo.Client); f(demo.LIMIT); demo.run(demo.Client); m = demo", None),
    ],
)
def test_what_goes_out_of_sight_is_listed(read, source, how):
    found = read(f"import demo\n{source}")
    assert [place.how for place in found.unfollowed] == ([how] if how else [])


def test_a_name_that_another_of_the_projects_files_adds_is_guarded(read):
    assert read("import demo\ndemo.added").uses[-1].guard == Guard.ALL


def test_a_text_that_is_no_file_keeps_its_name_its_lines_and_its_guards():
    block = "import demo\ntry: demo.a\nexcept AttributeError: pass\ndemo.b  # ledger: ignore old"
    uses = uses_in_text(block, "README.md", first_line=20).uses
    assert [(use.file, use.line, use.dotted, use.guard, use.accepted) for use in uses] == [
        ("README.md", 20, "demo", Guard.NONE, None),
        ("README.md", 21, "demo.a", Guard.MISSING_ATTRIBUTE, None),
        ("README.md", 23, "demo.b", Guard.NONE, "old"),
    ]


@pytest.mark.parametrize(("text", "line"), [("import demo\n$ pip install", 21), ("\0", 1)])
def test_a_text_that_is_no_python_is_named_as_unread(text, line):
    found = uses_in_text(text, "README.md", first_line=20)
    assert (found.uses, found.unread[0].partition(" ")[0]) == ([], f"README.md:{line}:")


def test_only_a_real_comment_accepts(read):
    found = read(
        "import demo\n"
        "demo.a('# ledger: ignore')\n"
        "demo.b  # noqa  # ledger: ignore: sent upstream\n"
        "from demo import (  #ledger:ignore\n c,\n)\n"
        "from demo import (\n d,  # ledger: ignore\n e,\n)\n"
    )
    accepted = {use.dotted: use.accepted for use in found.uses if use.accepted is not None}
    assert accepted == {"demo.b": "sent upstream", "demo.c": "", "demo.d": ""}


def test_names_that_are_defined_by_each_other_are_unknown(read):
    source = "import demo\na = b\nb = a\nclass C(C): pass\ndef f(): return f()\nif a or f(): C.x.y"
    assert names(read(source)) == ["demo"]
