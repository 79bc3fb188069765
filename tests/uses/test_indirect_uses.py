"""Uses that do not spell the vendor's name beside the argument: subclasses, dicts and strings."""

import pytest

from ledger.uses.conditions import ALWAYS
from ledger.uses.find import uses_in_files, uses_in_text

MINE = "class Mine(demo.C): pass\n"
FORWARDS = "class Mine(demo.C):\n def __init__(self, a=1, **rest):\n  "
INIT = " def __init__(self, a=1): "


def read(source):
    found = uses_in_text(f"import demo, functools, typing\n{source}")
    assert not found.unread
    return found.of(["demo"]).uses


def keywords(uses):
    return [f"{use.dotted}({use.keyword}=)" for use in uses if use.keyword]


def is_open(use):
    return not use.guard and use.condition == ALWAYS


@pytest.mark.parametrize(
    "source",
    [
        MINE + "Mine(k=1)",
        FORWARDS + "super().__init__(**rest)\nMine(a=1, k=1)",
        MINE + "class Child(Mine): pass\nChild(**{'k': 1})",
        MINE + "functools.partial(Mine, k=1)",
        "class Mixin(object): pass\nclass Mine(Mixin, demo.C): pass\nMine(k=1)",
        "class Mine(demo.C[T], typing.Generic[T]): pass\nMine(k=1)",
        "class Mine(demo.C):\n field: int\nMine(field=1, k=1)",
        f"class Mine(demo.C):\n{INIT}super().__init__(k=1)\nMine(a=1)",
        f"class Mine(demo.C):\n{INIT}super(Mine, self).__init__(k=1)",
    ],
)
def test_a_keyword_reaches_the_inherited_constructor(source):
    uses = [use for use in read(source) if use.inherited]
    assert keywords(uses) == ["demo.C(k=)"]


@pytest.mark.parametrize(
    "source",
    [
        f"class Mine(demo.C):\n{INIT}pass\nMine(k=1)",
        "class Mine(demo.C):\n def __new__(cls, k): pass\nMine(k=1)",
        FORWARDS + "rest.pop('k')\n  super().__init__(**rest)\nMine(k=1)",
        FORWARDS + "other(**rest)\nMine(k=1)",
        "@dataclass\nclass Mine(demo.C): pass\nMine(k=1)",
        "class Mine(demo.C, metaclass=Meta): pass\nMine(k=1)",
        "class Mine(demo.C, demo.D): pass\nMine(k=1)",
        "class Mine(unknown, demo.C): pass\nMine(k=1)",
        "class Mine(demo.make()): pass\nMine(k=1)",
        MINE + "Mine.__init__ = other\nMine(k=1)",
        f"class Mixin:\n{INIT}pass\nclass Mine(demo.C, Mixin): pass\nMine(k=1)",
        "class Mine(demo.C):\n def f(self): self(k=1)",
        f"class A(demo.C):\n{INIT}pass\nclass B(A):\n{INIT}super().__init__(k=1)",
        f"class A(demo.C):\n{INIT}super().__init__(k=1)\nclass B(A, demo.D): pass",
        f"class A(demo.C):\n{INIT}super(demo.C, self).__init__(k=1)",
    ],
)
def test_a_constructor_that_may_be_another_is_not_blamed_on_the_base(source):
    assert not [use for use in read(source) if use.inherited and use.keyword]


def test_a_subclass_is_followed_into_other_files(tmp_path):
    (tmp_path / "base.py").write_text(f"import demo\n{MINE}")
    (tmp_path / "main.py").write_text(
        "import base\nfrom base import Mine\nMine(a=1)\nbase.Mine(b=1)"
    )
    assert keywords(uses_in_files([str(tmp_path)]).uses) == ["demo.C(a=)", "demo.C(b=)"]


@pytest.mark.parametrize(
    ("source", "names", "is_partial"),
    [
        ("demo.f(**{'a': 1, **dict(b=2)})", "ab", False),
        ("demo.f(**{'a': 1, key: 2})", "a", True),
        ("demo.f(**({'a': 1} if x else {}))", "a", True),
        ("o = {'a': 1}\nprint(o['a'], 'a' in o, o.get('a'))\ndemo.f(**o)", "a", False),
        ("o = {'a': 1}\ndef f(): demo.f(**o | {'b': 2})", "ab", False),
        ("o = {'a': 1}\nif x: o['b'] = 2\no.update(c=3)\ndemo.f(**o)", "abc", True),
        ("def f(**o):\n o.setdefault('a', 1)\n demo.f(**o)", "a", True),
        ("o = {}\ndemo.f(**o)\no['a'] = 1", "", True),
        ("o = {}\nif x: o['a'] = 1; g(**o)\nelse: demo.f(**o)", "", True),
        ("o = {'a': 1}\no.pop('a')\ndemo.f(**o)", "", True),
        ("o = {'a': 1}\ndel o['a']\ndemo.f(**o)", "", True),
        ("o = {'a': 1}\nadapt(o)\ndemo.f(**o)", "", True),
        ("o = {'a': 1}\no = {}\ndemo.f(**o)", "", True),
        ("o = {'a': 1}\ndef g(): o.clear()\ndemo.f(**o)", "", True),
        ("o = {**o}\ndemo.f(**o)", "", True),
        ("functools.partial(demo.f, a=1)", "a", True),
    ],
)
def test_the_keys_of_a_dict_are_keywords_unless_one_may_be_removed(source, names, is_partial):
    uses = read(source)
    assert keywords(uses) == [f"demo.f({name}=)" for name in names]
    [arguments] = [use.arguments for use in uses if use.arguments]
    assert (arguments.positional, arguments.partial) == (0, is_partial)


def test_a_dict_that_another_file_can_change_is_not_read(tmp_path):
    (tmp_path / "a.py").write_text("import demo\no = {'a': 1}\ndef f(): demo.f(**o)")
    (tmp_path / "b.py").write_text("from a import o\no.clear()")
    assert keywords(uses_in_files([str(tmp_path)]).uses) == []


@pytest.mark.parametrize(
    "source",
    [
        "o = {}\nif demo.__version__ < '2': o['k'] = 1\ndemo.f(**o)",
        "demo.f(**({'k': 1} if demo.__version__ < '2' else {}))",
        f"if demo.__version__ < '2':\n {MINE}Mine(k=1)",
    ],
)
def test_a_keyword_keeps_the_guard_of_the_place_that_it_comes_from(source):
    [use] = [use for use in read(source) if use.keyword]
    assert not is_open(use)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("def m(self, a: int, b=1, *c, d, e=2, **f): pass", ["a, b=..., *c, d, e=..., **f"]),
        ("async def m(self, a, /, b): pass", ["a, /, b"]),
        ("@typing.override\n def m(self): pass", [""]),
        ("@adapted\n def m(self): pass", []),
        ("@property\n def m(self): pass", []),
        ("def __init__(self): pass", []),
        ("def m(self): pass\n m = adapted(m)", []),
    ],
)
def test_a_method_of_a_subclass_may_be_an_override(method, expected):
    uses = read(f"{MINE}class Child(Mine):\n {method}")
    found = [(use.dotted, use.line, use.override) for use in uses if use.override is not None]
    line = 4 + method.startswith("@")
    assert found == [("demo.C.m", line, signature) for signature in expected]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("class A(demo.C):\n a = 1\nclass B(A):\n def b(self): pass\nB()", [("a", "b")]),
        (MINE + "Mine()", [()]),
        (MINE, []),
        ("class Mine(demo.C, other.Mixin): pass\nMine()", []),
    ],
)
def test_making_an_instance_says_what_the_subclass_defines(source, expected):
    assert [use.defines for use in read(source) if use.defines is not None] == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("PLUGINS = ['demo.a', 'demo', 'demo.b c']", ["demo.a"]),
        ("run(worker='demo.a:B', setup={'class': 'demo.C'})", ["demo.a.B", "demo.C"]),
        ("logging.getLogger('demo.a')\nLOGGERS = {'demo.a': {}}", []),
        ("name in ('demo.a', 'demo.b')\nname.startswith('demo.a')\nmodules['demo.a']", []),
        ("def f(a: 'demo.A') -> 'demo.B': f'demo.a{b}'", []),
        ("run('demo.__main__', 'demo.toml')", []),
        ("from unittest import mock\nmock.patch('demo.a')", []),
        ("A = 'demo.a'\ntry: import_string(A)\nexcept ImportError: pass", []),
    ],
)
def test_a_string_that_may_be_loaded_is_a_use(source, expected):
    assert [use.dotted for use in read(source) if use.in_string and is_open(use)] == expected


def test_a_star_import_is_followed_through_the_projects_own_module(tmp_path):
    (tmp_path / "fields.py").write_text("from demo.fields import *\nclass Own: ...")
    (tmp_path / "app.py").write_text("import fields\nfields.Str(k=1)\nfields.Own(k=1)")
    assert keywords(uses_in_files([str(tmp_path)]).uses) == ["demo.fields.Str(k=)"]
