"""Calls, patches and handlers, weighed against a real package. A line says what FAILs on it."""

from textwrap import dedent

import pytest

from ledger.claims.workspace import Workspace
from ledger.engine.check_many import open_run
from ledger.engine.check_uses import check_uses
from ledger.model.progress import NoProgress
from ledger.uses.find import uses_in_text

DEMO = """
    import collections, dataclasses, functools, typing
    def send(text, urgent=False, *, retries=0): ...
    def first(items, /): ...
    def tagged(name, /, **tags): ...
    def many(*items): ...
    from math import sqrt
    def supplies_session(function):
        @functools.wraps(function)
        def wrapper(*args, **kwargs): return function("session", *args, **kwargs)
        return wrapper
    @supplies_session
    def query(session, text): ...
    @typing.overload
    def get(a): ...
    def get(a, b=None): ...
    class Client:
        def __init__(self, url): ...
        def post(self, text): ...
        @classmethod
        def parse(cls, text): ...
        @staticmethod
        def quote(text): ...
    class Meta(type):
        def __call__(cls, *anything): return super().__call__(1)
    class Made(metaclass=Meta):
        def __init__(self, one): ...
    class Proxy:
        def __getattr__(self, name): raise RuntimeError("outside of a request")
    current = Proxy()
    __build__, LIMITS, MODE, level = 0x0210, (1, "a"), "fast", 1
    Client.RETRIES = 1
    Point = collections.namedtuple("Point", "x y")
    @dataclasses.dataclass
    class Row:
        cells: list = dataclasses.field(default_factory=list)
"""


@pytest.fixture(scope="module")
def check(story_workspace, story_index):
    story_index.publish("demo", "1.0", DEMO)

    def checking(source):
        source = dedent(source)
        uses = uses_in_text(source).of(["demo"]).uses
        rows = check_uses({"package": "demo"}, uses, run, scrub).checked().values()
        for number, line in enumerate(source.splitlines(), 1):
            failed = [r.name for r in rows if (r.line, r.judgement.outcome) == (number, "FAIL")]
            assert "; ".join(failed) == line.partition("# FAIL ")[2], line
        return {row.name: row.judgement for row in rows}

    with pytest.MonkeyPatch.context() as patch:
        for name, value in story_workspace.env.items():
            patch.setenv(name, value)
        run, scrub = open_run(Workspace(story_workspace.root, ()), NoProgress())
        with run.skimming():
            yield checking


def test_a_call_fails_only_when_python_would_refuse_it(check):
    source = """\
        import demo
        from demo import send
        send(1, 2, 3)                 # FAIL demo.send(3 positional)
        send(1, 2, 3, *more)          # FAIL demo.send(3 positional)
        send()                        # FAIL demo.send(0 positional)
        send(1, text=2)               # FAIL demo.send(1 positional, text=)
        send(txt=1)                   # FAIL demo.send(txt=)
        demo.first(items=1)           # FAIL demo.first(0 positional, items=)
        demo.Client(1, 2)             # FAIL demo.Client(2 positional)
        demo.Point(1)                 # FAIL demo.Point(1 positional)
        send(*more); send(**more); send(text=1, retries=2); send(1, 2)
        demo.tagged(1, name=2); demo.many(1, 2, 3); demo.query(1); demo.get(1, 2)
        demo.Made(); demo.Row(); demo.Point(1, 2)
        client = demo.Client(1)
        client.post(1); client.parse(1); client.quote(1)
        demo.Client.post(client, 1); demo.Client.parse(1); demo.Client.quote(1)
        client.post(1, 2)             # FAIL demo.Client.post(2 positional)
        demo.Client.parse(1, 2)       # FAIL demo.Client.parse(2 positional)
    """
    check(source)


def test_a_patch_needs_its_target_unless_it_creates_it(check):
    source = """\
        import demo, requests
        from unittest import mock
        from unittest.mock import patch
        @patch("demo.gone")                           # FAIL demo.gone
        def test(monkeypatch, mocker):
            mock.patch.object(demo.Client, "put")     # FAIL demo.Client.put
            mocker.patch("demo.Client.head")          # FAIL demo.Client.head
            monkeypatch.setattr(demo, "a", 1)         # FAIL demo.a
            monkeypatch.setattr("demo.b", 1)          # FAIL demo.b
            patch.multiple("demo", c=1, spec=True)    # FAIL demo.c
            monkeypatch.setattr(demo, "d", 1, raising=False)
            patch("demo.open"); requests.patch("demo.example")
            with patch("demo.new", create=True), patch("demo.send"):
                demo.new(); demo.send(1, 2, 3); demo.send.assert_called_with(a=1)
                demo.other()                          # FAIL demo.other
    """
    check(source)


def test_a_handler_guards_only_what_it_catches(check):
    source = """\
        import contextlib, demo
        try: from demo import a                       # FAIL demo.a
        except ModuleNotFoundError: pass
        try: from demo.absent import b
        except ModuleNotFoundError: pass
        try: demo.c                                   # FAIL demo.c
        except (ImportError, TypeError): pass
        try: demo.send(1, d=1)                        # FAIL demo.send(d=)
        except AttributeError: pass
        try: demo.send(1, 2, 3)
        except TypeError: demo.older()
        try: from demo import e                       # FAIL demo.e
        except ImportError: raise
        with contextlib.suppress(KeyError): demo.f    # FAIL demo.f
        with contextlib.suppress(AttributeError): demo.g
        try:
            from demo import Fast
            demo.comes_with_fast()
        except ImportError: pass
        else: Fast.start()
        try:
            from demo import Client
            Client.h                                  # FAIL demo.Client.h
        except ImportError: pass
        demo.accepted()  # ledger: ignore never called
    """
    last = check(source)["demo.accepted"]
    assert last.outcome == "INCONCLUSIVE"
    assert last.reason.endswith("a comment accepts it: never called")


def test_a_proxy_is_undecided_and_no_reason_has_advice_for_claims(check):
    source = """\
        import demo
        demo.current.config
        demo.tagged(1, colour=2)
        demo.gone                                     # FAIL demo.gone
    """
    uses = check(source)
    assert uses["demo.current.config"].outcome == "INCONCLUSIVE"
    assert uses["demo.tagged(colour=)"].reason.endswith("but takes any keyword")


def test_a_called_method_that_became_a_property_does_not_pass(check, story_workspace, story_index):
    story_index.publish("shapes", "1.0", "class Box:\n    size = area = lambda self: 1")
    story_index.publish("shapes", "2.0", "class Box:\n    size = area = property()")
    uses = uses_in_text("from shapes import Box\nBox().size()\nBox().area").uses
    run, scrub = open_run(Workspace(story_workspace.root, ()), NoProgress())
    old, new = (check_uses({"package": f"shapes=={v}"}, uses, run, scrub) for v in ("1.0", "2.0"))
    rows = [row for row in new.checked([old]).values() if row.name.startswith("shapes.Box.")]
    assert [(row.line, row.judgement.outcome) for row in rows] == [(2, "INCONCLUSIVE"), (3, "PASS")]


def test_a_comparison_of_a_constant_is_worked_out_from_its_value(check):
    source = """\
        import demo
        from demo import LIMITS
        WANTED = "slow"
        if demo.__build__ < 0x0200: demo.a
        else: demo.b                         # FAIL demo.b
        if 0x0200 < demo.__build__: demo.c   # FAIL demo.c
        if LIMITS != (1, "a"): demo.d
        if demo.MODE in ("slow", "safe"): demo.e
        if demo.MODE == WANTED: demo.f       # FAIL demo.f
        if demo.level == 2: demo.g           # FAIL demo.g
        if demo.Client.RETRIES == 2: demo.h  # FAIL demo.h
    """
    check(source)
    check("import demo\ndemo.MODE = 'slow'\nif demo.MODE == 'slow': demo.a  # FAIL demo.a")


def test_a_fallback_runs_if_another_package_is_there_and_lacks_the_name(
    check, story_workspace, story_index
):
    story_index.publish("other", "1.0", "kept = 1")
    imports = ("other import gone", "other import kept", "absent import gone")
    source = "".join(f"try: from {i}\nexcept ImportError: from demo import old\n" for i in imports)
    run, scrub = open_run(Workspace(story_workspace.root, ()), NoProgress())
    uses = uses_in_text(source).of(["demo"]).uses
    rows = check_uses({"package": "demo", "with": ["other"]}, uses, run, scrub).checked().values()
    assert [(row.judgement.outcome, row.guarded) for row in rows] == [
        ("FAIL", False),
        ("INCONCLUSIVE", True),
        ("INCONCLUSIVE", False),
    ]


def test_a_positional_only_parameter_does_not_pass_as_a_keyword(check):
    judgements = check("import demo\ndemo.sqrt(x=4)")
    assert judgements["demo.sqrt(x=)"].outcome == "INCONCLUSIVE"


def test_an_import_needs_a_module_and_not_an_attribute(check, story_workspace, story_index):
    files = {
        "leaky/__init__.py": "from .parts import *\nfrom .run import run",
        "leaky/parts/__init__.py": "from . import clock",
        "leaky/parts/clock.py": "Fast = 1",
        "leaky/run.py": "def run(): ...",
        "leaky/old.py": "import sys, os as moves\nsys.modules['leaky.old.moves'] = moves",
    }
    story_index.publish("leaky", "1.0", files)
    lines = {
        "from leaky.clock import Fast": "FAIL",
        "from leaky.clock import *": "FAIL",
        "import leaky.clock as c": "FAIL",
        "from leaky import clock; clock.Fast": "PASS",
        "from leaky.parts.clock import Fast": "PASS",
        "from leaky.run import run": "PASS",
        "from leaky.old.moves import sep": "PASS",
        "from leaky.run.run import __name__": "INCONCLUSIVE",
        "with suppress(ModuleNotFoundError): from leaky.clock import Fast": "INCONCLUSIVE",
    }
    uses = uses_in_text("\n".join([*lines, "from contextlib import suppress"])).of(["leaky"]).uses
    run, scrub = open_run(Workspace(story_workspace.root, ()), NoProgress())
    rows = check_uses({"package": "leaky"}, uses, run, scrub).checked().values()
    assert {row.line: row.judgement.outcome for row in rows} == dict(enumerate(lines.values(), 1))
