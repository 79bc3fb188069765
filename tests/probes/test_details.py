"""What the worker reads from a vendor's source, held against what Python does when it is run."""

import contextlib
import importlib.util
import io
import sys
import textwrap
import warnings

import pytest

from ledger.ecosystems.python.snippets import program
from ledger.ecosystems.python.worker.absence import absence_of
from ledger.ecosystems.python.worker.details import details_of
from ledger.ecosystems.python.worker.names import resolve
from ledger.ecosystems.python.worker.questions import attribute, parameter
from ledger.probes.forwarding import reproduce_forwarding

VENDOR = '''
    import abc, functools, warnings
    def last(kept=1): ...
    def passes(**kw): return last(**kw)
    def pops_another(**kw):
        kw.pop("other", None)
        last(**kw)
    def pops(**kw):
        kw.pop("old", None)
        last(**kw)
    def cleans(**kw):
        dict.clear(kw)
        last(**kw)
    def sometimes(now=False, **kw):
        if now: last(**kw)
    def decorates(cls=None, **kw):
        if cls is None: cls = Base
        return lambda function: cls(**kw)
    def copies(**kw):
        own = kw.copy()
        maker = own.pop("cls", None) or Base
        return lambda function: maker(**own)
    def refuses(**kw):
        if "kept" in kw: raise TypeError
        last(**kw)
    def either(now=False, **kw): return last(**kw) if now else dict(**kw)
    def returns_first(now=False, **kw):
        if not now: return
        last(**kw)
    def catches(**kw):
        try: last(**kw)
        except TypeError: pass
    def shadows(last=dict, **kw): last(**kw)
    def by_locals(**kw):
        locals()["kw"].clear()
        last(**kw)
    def lazily(**kw):
        yield
        last(**kw)
    def decorate(function):
        @functools.wraps(function)
        def wrapper(*args, **kw): return function(*args, **kw)
        return wrapper
    decorated = decorate(passes)
    cached = functools.lru_cache(passes)
    class Base:
        def __init__(self, kept=1): ...
        @classmethod
        def make(cls, kept=1): ...
    class Middle(Base):
        def __init__(self, **kw): super().__init__(**kw)
        @classmethod
        def make(cls, **kw): super().make(**kw)
    class Leaf(Middle):
        def __init__(self, **kw): super(Leaf, self).__init__(**kw)
    class Session:
        def get(self, **kw): self.request(**kw)
        def request(self, kept=1): ...
    class Recorded(Base):
        def __new__(cls, *args, **kw): return object.__new__(cls)
    class Named(Base):
        def __init__(self, **kw): Base.__init__(self, **kw)
    class Takes(Base):
        def __init__(self, old=None, **kw): super().__init__(**kw)
    class Diamond(Middle, Takes): ...

    def warns(): warnings.warn("Use " + "last.", DeprecationWarning)
    def alias(new):
        def old(): warnings.warn(f"Use {new}.", category=DeprecationWarning)
        return old
    aliased = alias("last")
    wrapped = decorate(warns)
    def slow(): warnings.warn("This is slow.")
    def keywords(a=None, b=None, c=None, d=1, **kw):
        if a is not None: warnings.warn("No a.", DeprecationWarning)
        if b is None: warnings.warn("Give b.", DeprecationWarning)
        if c is not None and d: warnings.warn("Not both.", DeprecationWarning)
        if d is not None: warnings.warn("Give None.", DeprecationWarning)
        if "e" in kw: warnings.warn("No e.", DeprecationWarning)
    class Marked: __deprecated__ = "Use Base."
    class Heir(Marked): ...
    class Sized:
        @property
        def size(self): warnings.warn("Use len.", DeprecationWarning)
    def documented():
        """Does it.

        .. deprecated:: 2.0
            Use `last`.
        """
    def partly(old=None, mode=("a", 1), when=object()):
        """Does
        it.

        :param old: A thing.

            .. deprecated:: 2.0
        :param mode: Another.

            .. deprecated:: 2.0
                Passing a list is deprecated.

        .. deprecated:: 2.0
            The ``when`` parameter.
        """
    def __getattr__(name):
        if name != "moved": raise AttributeError(name)
        warnings.warn("It has moved.", DeprecationWarning)
        return last

    class Shape(abc.ABC):
        @abc.abstractmethod
        def area(self): ...
    class Table(Shape, dict): ...
    class Filling(Shape):
        def __init_subclass__(cls): cls.area = None
    class Unenforced:
        @abc.abstractmethod
        def area(self): ...
'''


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load(source):
        path = tmp_path / "vendor.py"
        path.write_text(textwrap.dedent(source))
        spec = importlib.util.spec_from_file_location("vendor", path)
        monkeypatch.setitem(sys.modules, "vendor", importlib.util.module_from_spec(spec))
        spec.loader.exec_module(sys.modules["vendor"])

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        load(VENDOR)
        yield load


def details(name, *wanted, keywords=()):
    question = {"target": f"vendor.{name}", "details": wanted, "keywords": keywords}
    return details_of(resolve(question["target"]), question)


def reproduced(name):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(program(reproduce_forwarding(f"vendor.{name}")), {})
    return output.getvalue()


@pytest.mark.parametrize(
    "name",
    ["passes", "pops_another", "decorated", "cached", "Middle", "Middle.make", "Leaf", "Named"],
)
def test_a_keyword_is_followed_to_the_last_callee(load, name):
    ends = details(name, keywords=("old", "kept"))["destinations"]
    assert {key: end["is_taken"] for key, end in ends.items()} == {"old": False, "kept": True}
    with pytest.raises(TypeError, match="old"):
        resolve(f"vendor.{name}")(old=1)
    last_callee = reproduced(name).splitlines()[-1]
    assert "'kept'" in last_callee and "'old'" not in last_callee


@pytest.mark.parametrize(
    "name",
    ["pops", "cleans", "sometimes", "returns_first", "catches", "shadows", "by_locals", "lazily"],
)
def test_a_keyword_that_may_not_arrive_is_not_followed(load, name):
    resolve(f"vendor.{name}")(old=1)
    assert details(name, keywords=("old",))["destinations"] == {}


@pytest.mark.parametrize(
    "name", ["sometimes", "pops", "decorates", "copies", "Recorded", "Session.get"]
)
def test_a_keyword_that_may_arrive_is_taken_but_never_refused(load, name):
    ends = details(name, keywords=("kept",))["destinations"]
    assert ends["kept"]["is_taken"]
    assert details(name, keywords=("old",))["destinations"] == {}


@pytest.mark.parametrize("name", ["refuses", "either", "shadows"])
def test_a_keyword_is_not_taken_on_a_guess(load, name):
    assert details(name, keywords=("kept",))["destinations"] == {}


@pytest.mark.parametrize("name", ["Diamond", "Diamond.__init__"])
def test_super_follows_the_bases_of_the_class_that_is_named(load, name):
    end = details(name, keywords=("old",))["destinations"]["old"]
    assert end == {"path": ["vendor.Takes.__init__"], "is_taken": True}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("warns", "Use last."),
        ("aliased", "Use last."),
        ("wrapped", "Use last."),
        ("Marked", "Use Base."),
        ("Sized.size", "Use len."),
        ("moved", "It has moved."),
        ("documented", "Deprecated since 2.0. Use `last`."),
        *((name, None) for name in ("last", "slow", "keywords", "Heir", "Sized", "partly")),
    ],
)
def test_a_name_is_deprecated_only_if_every_use_is(load, name, words):
    assert details(name, "notices")["description"]["deprecated"] == words


def test_a_module_that_always_warns_deprecates_its_names(load):
    load("import warnings\nwarnings.warn('Use other.', DeprecationWarning)\nsize = 1")
    assert details("size", "notices")["description"]["deprecated"] == "Use other."


@pytest.mark.parametrize(
    ("name", "words"),
    [("keywords", {"a": "No a.", "e": "No e."}), ("partly", {"old": "Deprecated since 2.0."})],
)
def test_a_keyword_is_deprecated_only_if_giving_it_is_enough(load, name, words):
    assert details(name, "notices")["description"]["deprecated_keywords"] == words


def test_defaults_and_text_are_read_only_when_asked_for(load):
    assert details("partly") == {}
    defaults = details("partly", "notices")["description"]["defaults"]
    assert defaults == {"old": "None", "mode": "('a', 1)"}
    assert details("last", "text")["description"] == {"signature": "(kept=1)", "summary": None}
    assert details("partly", "text")["description"]["summary"] == "Does it."


@pytest.mark.parametrize(
    ("name", "abstract"),
    [("Shape", ["area"]), ("Unenforced", []), ("Table", None), ("Filling", None)],
)
def test_abstract_methods_count_only_where_python_enforces_them(load, name, abstract):
    assert details(name, "abstract")["abstract"] == abstract


def test_the_defaults_of_pythons_own_functions_are_not_a_vendors(load):
    load("from functools import wraps\ndef own(size=1): ...")
    assert details("wraps", "notices")["description"]["defaults"] == {}
    assert details("own", "notices")["description"]["defaults"] == {"size": "1"}


def test_a_borrowed_or_private_name_is_not_offered_as_similar(load):
    load("from urllib.parse import urlencode\n_url_decode = url_decoder = 1")
    assert absence_of(resolve("vendor"), "url_decode", "vendor").reply["similar"] == ["url_decoder"]


def test_a_compiled_class_does_not_get_its_neighbours_attributes(load):
    load("""
        class cython_function: ...
        class Info:
            compiled = cython_function()
            if False: self.own = 1
        class Other:
            def __init__(self): self.required = 1
    """)
    replies = [
        absence_of(resolve("vendor.Info"), name, "Info").reply for name in ("own", "required")
    ]
    assert [reply["status"] for reply in replies] == ["undecided", "absent"]


MEMBERS = """
    class cython_function: ...
    class Compiled:
        __module__ = "without_source"
        method = cython_function()
    class Session:
        def __init__(this): this.max_retries = 1
        def send(self, response):
            response.elapsed = self.adapter.pool = 1
            return lambda: setattr(self, "late", 1)
    class Made:
        def __new__(cls):
            made = object.__new__(cls)
            made.size = 1
    class Proxy(Session):
        def __getattr__(self, name): ...
"""


@pytest.mark.parametrize(
    ("name", "is_certain"),
    [
        *((name, True) for name in ("Session.max_retries", "Session.late", "Made.size")),
        ("Proxy.max_retries", True),
        *((name, False) for name in ("Session.elapsed", "Session.pool", "Compiled.any", "Proxy.a")),
    ],
)
def test_a_member_is_certain_only_if_it_is_set_on_the_instance_itself(load, name, is_certain):
    load(MEMBERS)
    cls, member = name.split(".")
    reply = absence_of(resolve(f"vendor.{cls}"), member, cls).reply
    assert (reply["status"], reply["member"]) == ("undecided", name if is_certain else None)


def test_what_the_constructor_sets_is_offered_as_similar(load):
    load(MEMBERS)
    absence = absence_of(resolve("vendor.Session"), "max_retry", "Session")
    assert absence.reply["similar"] == ["max_retries"]


def asked(ask, name, keyword=""):
    question = {"target": name, "name": keyword, "documented": False, "wants_value": False}
    return ask(resolve(name), {**question, "attributes": ()})


def test_a_compiled_wrapper_that_hands_all_on_is_seen_through(load):
    load("import functools\n@functools.lru_cache\ndef cached(size): ...")
    assert asked(attribute, "vendor.cached")["signature"]["required"] == ["size"]
    reply = asked(parameter, "vendor.cached", "old")
    assert (reply["declared"], reply["disguised"]) == (False, False)


@pytest.mark.parametrize(
    ("body", "positional"),
    [
        ("return last(first, *args, **kw)", ("one", "two")),
        ("with open(len(args)): last(first, *args, **kw)", ("one", "two")),
        ("return last(*args, **kw)", None),
        ("return last(first, 1, *args, **kw)", None),
        ("return last(first, *args, two=2, **kw)", None),
        ("args = args[1:]; return last(first, *args, **kw)", None),
        ("kw['two'] = 2; return last(first, *args, **kw)", None),
    ],
)
def test_a_call_is_followed_only_if_it_is_handed_on_whole(load, body, positional):
    load(f"def last(one, two): ...\ndef wrapper(first, *args, **kw):\n    {body}")
    inner = details("wrapper", "inner_signature")["inner_signature"]
    assert (inner and inner["positional"]) == positional


def test_a_model_that_is_built_late_takes_its_fields(load):
    load("""
        import pydantic
        class Usage(pydantic.BaseModel, defer_build=True):
            tokens: int
            kind: str = pydantic.Field(alias="type")
    """)
    ends = details("Usage", keywords=("tokens", "type", "kind", "old"))["destinations"]
    assert {key: end["is_taken"] for key, end in ends.items()} == {"tokens": True, "type": True}


@pytest.mark.parametrize(
    ("source", "summary"),
    [
        ("import abc\nclass thing(abc.ABC): ...", None),
        ("class thing(ValueError): ...", None),
        ("import typing\nthing = typing.Annotated[int, 1]", None),
        ("thing = 1", None),
        ("class Base: 'Does it.'\nclass thing(Base): ...", "Does it."),
        ("def thing(): 'thing(a, b=1) -> int\\n\\nDoes it.'", "Does it."),
        ("import dataclasses\n@dataclasses.dataclass\nclass thing: size: int", None),
    ],
)
def test_a_summary_is_what_the_vendor_says_of_the_thing(load, source, summary):
    load(source)
    assert details("thing", "text")["description"]["summary"] == summary


def test_a_signature_has_no_memory_address(load):
    signature = details("partly", "text")["description"]["signature"]
    assert signature == "(old=None, mode=('a', 1), when=<object object>)"


@pytest.mark.parametrize(
    ("body", "may_limit"),
    [
        *((body, True) for body in ("assert len(a) < 3", "a[0]", "x, y = a", "divmod(*a)")),
        *((body, False) for body in ("return list(a)", "for each in a: len(each)")),
    ],
)
def test_a_function_may_refuse_some_of_its_args(load, body, may_limit):
    load(f"def many(*a):\n    {body}")
    assert details("many", "inner_signature")["may_limit_count"] == may_limit
