"""attribute, parameter, field, docstring, code and metadata, on small real wheels."""

DEMO = {
    "demo/__init__.py": '''
        import dataclasses, enum, functools, typing
        from .shadow import shadow
        try:
            from absent_extra import Fast
        except ImportError:
            pass
        MODE = "plain"
        class Colour(enum.Enum):
            RED = "red"
        class Base:
            def __init__(self):
                self.late = 1
        class Client(Base):
            """Talks to
            the service."""
            noted: int
            def send(self, text, retries=3, *, colour=Colour.RED): ...
            @property
            def size(self): return 1
        class Dynamic:
            def __getattr__(self, name): ...
        @dataclasses.dataclass
        class Point:
            x: int
            LIMIT: typing.ClassVar[int] = 3
        class Pair(typing.NamedTuple):
            left: int
        class Options(typing.TypedDict):
            depth: int
        class Slotted:
            __slots__ = ("only",)
        def loose(**options): ...
        @functools.cache
        def cached(key): ...
        def __getattr__(name):
            if name == "lazy":
                from . import rotten
            raise AttributeError(name)
    ''',
    "demo/shadow.py": "def shadow(): ...\nHELPER = 1",
    "demo/patch.py": "import demo\ndemo.MODE = 'patched'\ndemo.EXTRA = 1\nNAME = 1",
    "demo/other.py": "import demo\nSAW = demo.MODE",
    "demo/broken.py": "import absent_dependency",
    "demo/rotten.py": "import os\nos.removed_long_ago",
    "demo/crash.py": "import os\nos.abort()",
    "demo/quits.py": "import os\nos._exit(0)",
    "demo/hangs.py": "import time\ntime.sleep(600)",
}


def test_attributes(workspace, index):
    index.publish("demo", "1.0", DEMO)
    results = workspace.expect(
        {
            "there": ({"attribute": "demo.Client.send"}, "PASS"),
            "absent": ({"attribute": "demo.Clients"}, "FAIL"),
            "absent-parent": ({"attribute": "demo.gone.Thing"}, "FAIL"),
            "absent-member": ({"attribute": "demo.Client.gone"}, "FAIL"),
            "enum": ({"attribute": "demo.Colour.RED", "equals": "red"}, "PASS"),
            "hidden-module": ({"attribute": "demo.shadow.HELPER"}, "PASS"),
            "instance": ({"attribute": "demo.Client.late"}, "INCONCLUSIVE"),
            "annotation": ({"attribute": "demo.Client.noted", "exists": False}, "INCONCLUSIVE"),
            "field": ({"attribute": "demo.Point.x"}, "INCONCLUSIVE"),
            "getattr": ({"attribute": "demo.Dynamic.any"}, "INCONCLUSIVE"),
            "property-value": ({"attribute": "demo.Client.size", "equals": 1}, "INCONCLUSIVE"),
            "past-property": ({"attribute": "demo.Client.size.real"}, "INCONCLUSIVE"),
            "optional": ({"attribute": "demo.Fast"}, "INCONCLUSIVE"),
            "wrong-top": ({"attribute": "pydemo.Client"}, "INCONCLUSIVE"),
            "broken": ({"attribute": "demo.broken.X", "exists": False}, "ERROR"),
            "broken-lazily": ({"attribute": "demo.lazy"}, "ERROR"),
            "refuted": ({"attribute": "demo.broken", "fails_on": "ImportError"}, "FAIL"),
        },
        package="demo==1.0",
    )
    assert "similar: Client" in results["absent"]["reason"]
    assert "it ships demo" in results["wrong-top"]["reason"]


def test_no_outcome_depends_on_the_claims_beside_it(workspace, index):
    index.publish("demo", "1.0", DEMO)
    cases = {
        "patch": ({"attribute": "demo.patch.NAME"}, "PASS"),
        "crash": ({"attribute": "demo.crash.X"}, "ERROR"),
        "mode": ({"attribute": "demo.MODE", "equals": "plain"}, "PASS"),
        "quits": ({"attribute": "demo.quits.X"}, "ERROR"),
        "extra": ({"attribute": "demo.EXTRA"}, "FAIL"),
        "hangs": ({"attribute": "demo.hangs.X"}, "ERROR"),
        "other": ({"attribute": "demo.other.SAW", "equals": "plain"}, "PASS"),
    }
    for order in (cases, dict(reversed(cases.items()))):
        workspace.expect(order, package="demo==1.0", timeout=4)


def test_parameters_fields_and_texts(workspace, index):
    index.publish("demo", "1.0", DEMO, python=">=3.8")
    send = {"parameter": "demo.Client.send"}
    results = workspace.expect(
        {
            "default": (send | {"name": "retries", "equals": 3}, "PASS"),
            "enum-default": (send | {"name": "colour", "equals": "red"}, "PASS"),
            "no-default": (send | {"name": "text", "equals": None}, "FAIL"),
            "undeclared": (send | {"name": "gone"}, "FAIL"),
            "wrapped": ({"parameter": "demo.cached", "name": "key"}, "PASS"),
            "kwargs": ({"parameter": "demo.loose", "name": "a", "exists": False}, "INCONCLUSIVE"),
            "no-function": ({"parameter": "demo.gone", "name": "a"}, "INCONCLUSIVE"),
            "dataclass": ({"field": "demo.Point", "name": "x"}, "PASS"),
            "class-variable": ({"field": "demo.Point", "name": "LIMIT"}, "FAIL"),
            "tuple": ({"field": "demo.Pair", "name": "left"}, "PASS"),
            "typed-dict": ({"field": "demo.Options", "name": "depth"}, "PASS"),
            "slots": ({"field": "demo.Slotted", "name": "other"}, "FAIL"),
            "plain-class": ({"field": "demo.Client", "name": "late"}, "INCONCLUSIVE"),
            "words": ({"docstring": "demo.Client", "contains": "to the service"}, "PASS"),
            "no-docstring": ({"docstring": "demo.loose", "lacks": "x"}, "INCONCLUSIVE"),
            "constant": ({"docstring": "demo.MODE", "lacks": "zzz"}, "INCONCLUSIVE"),
            "code": ({"code": "demo", "contains": "os.abort()"}, "PASS"),
            "code-absent": ({"code": "demo.gone", "lacks": "x"}, "INCONCLUSIVE"),
            "header": ({"metadata": "requires-python", "equals": ">=3.8"}, "PASS"),
            "no-header": ({"metadata": "License", "lacks": "GPL"}, "INCONCLUSIVE"),
        },
        package="demo==1.0",
    )
    assert "demo/crash.py:2" in results["code"]["reason"]
    assert [results[name]["basis"] for name in ("words", "code")] == ["DOCUMENTED", "MEASURED"]


def test_a_quote_is_checked_and_never_alters_the_verdict(workspace, index):
    index.publish("demo", "1.0", DEMO, readme="It is **very** fast.")
    sources = {
        "stands": {"docstring": "demo.Client", "quote": "Talks to the service"},
        "gone": {"docstring": "demo.Client", "quote": "Never said"},
        "rendered": {"readme": "package", "quote": "is very fast"},
        "unreadable": {"docstring": "demo.broken", "quote": "Anything"},
    }
    probe = {"attribute": "demo.MODE"}
    cases = {name: ({"probe": probe, "source": s}, "PASS") for name, s in sources.items()}
    results = workspace.expect(cases, package="demo==1.0")
    assert [result["quoted"] for result in results.values()] == [True, False, True, None]


def test_arguments_and_modules_that_are_meant(workspace, index):
    index.publish("demo", "1.0", {**DEMO, "space/kept.py": ""})
    send = {"arguments": "demo.Client.send", "on_instance": True}
    workspace.expect(
        {
            "fits": ({**send, "positional": 1, "keywords": ["colour"]}, "PASS"),
            "too-many": ({**send, "positional": 3}, "FAIL"),
            "too-few": (send, "FAIL"),
            "more-may-follow": ({**send, "partial": True}, "PASS"),
            "no-function": ({"arguments": "demo.gone"}, "INCONCLUSIVE"),
            "no-signature": ({"arguments": "builtins.max"}, "INCONCLUSIVE"),
            "stated": ({"arguments": "math.sqrt", "positional": 1}, "PASS"),
            "only-stated": ({"arguments": "math.sqrt", "positional": 2}, "INCONCLUSIVE"),
            "misspelt": ({"attribute": "dmeo.Client"}, "INCONCLUSIVE"),
            "meant": ({"attribute": "dmeo.Client", "own_module": True}, "FAIL"),
            "meant-gone": ({"attribute": "dmeo", "own_module": True, "exists": False}, "PASS"),
            "namespace": ({"attribute": "space.gone"}, "INCONCLUSIVE"),
            "meant-in-namespace": ({"attribute": "space.gone.X", "own_module": True}, "FAIL"),
        },
        package="demo==1.0",
    )


def test_forwarded_keywords_overrides_and_subclasses(workspace, index):
    source = """
        import abc
        class Base(abc.ABC):
            def __init__(self, kept=1): ...
            @abc.abstractmethod
            def read(self, name, size): ...
            @classmethod
            def make(cls, name): ...
        class Leaf(Base):
            def __init__(self, **more): super().__init__(**more)
        def point(*numbers): x, y = numbers
        class Twig(Base):
            def __init__(self, *args, **more): super().__init__(*args, **more)
    """
    index.publish("demo", "1.0", {"demo/__init__.py": source})
    kept = {"parameter": "demo.Leaf", "name": "kept"}
    workspace.expect(
        {
            "taken": (kept, "PASS"),
            "no-default-here": ({**kept, "equals": 2}, "INCONCLUSIVE"),
            "not-declared-here": ({**kept, "exists": False}, "INCONCLUSIVE"),
            "refused": ({**kept, "name": "old"}, "FAIL"),
            "refused-call": ({"arguments": "demo.Leaf", "keywords": ["old"]}, "FAIL"),
            "counted": ({"arguments": "demo.point", "positional": 3}, "INCONCLUSIVE"),
            "whole-call": ({"arguments": "demo.Twig", "positional": 1}, "PASS"),
            "fits": ({"override": "demo.Base.read", "signature": "me, a, b"}, "PASS"),
            "too-few": ({"override": "demo.Base.read", "signature": "self, name"}, "FAIL"),
            "of-the-class": ({"override": "demo.Base.make", "signature": "cls, name"}, "PASS"),
            "free": ({"override": "demo.Base.__init__", "signature": "self"}, "INCONCLUSIVE"),
            "whole": ({"subclass": "demo.Base", "defines": ["read"]}, "PASS"),
            "abstract": ({"subclass": "demo.Leaf"}, "FAIL"),
            "no-class": ({"subclass": "demo.Base.read"}, "INCONCLUSIVE"),
        },
        package="demo==1.0",
    )
