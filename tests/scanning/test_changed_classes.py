"""Uses whose outcome rests on more than the name: on a class, its bases or a decorator."""

import pytest

COMMON = """
import functools
def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs): return function(*args, **kwargs)
    return wrapper
def lenient(function):
    @functools.wraps(function)
    def wrapper(**kwargs):
        kwargs.pop("old", None)
        return function(**kwargs)
    return wrapper
class Root:
    def __init__(self): ...
class Child(Root):
    def __init__(self, **options): super().__init__(**options)
class Sibling(Root):
    def __init__(self, colour=None): ...
class Meta(type):
    def __init__(cls, name, bases, members):
        if bases: cls.objects = []
"""
OLD = """
__version__ = "1.0"
class Model(metaclass=Meta):
    @classmethod
    def parse(cls, text): ...
    @classmethod
    def load(cls, text, strict=False): ...
class Field:
    def size(self): ...
    def default(self): ...
class Job:
    def done(self): ...
    def __enter__(self): ...
    def __getitem__(self, key): ...
def task(function): ...
def starred(): ...
class Runner:
    def run(self): ...
def entries() -> "Groups": ...
class Groups:
    def get(self): ...
class Entries: ...
def filter(): ...
def send(old=None): ...
def post(old=None): ...
"""
NEW = """
__version__ = "2.0"
class Model(metaclass=Meta):
    @classmethod
    def load(cls, text): ...
class Field:
    def required(self): ...
    def kind(self): ...
class Job:
    @property
    def done(self): ...
    def __getitem__(self, key): ...
def task(*, name=None): ...
def entries() -> "Entries": ...
class Entries: ...
@logged
def send(): ...
@lenient
def post(): ...
"""
# A comment gives the line's worst outcome with the newest release.
APP = """\
import demo
class Mine(demo.Model):
    def own(self): ...
Mine.parse("")  # FAIL
Mine.load("", strict=True)  # FAIL
Mine.load("")  # PASS
Mine.objects, Mine.own  # none
class Alone(demo.Child):
    def __init__(self):
        demo.Child.__init__(self, colour=1)  # FAIL
class Both(demo.Child, demo.Sibling):
    def __init__(self):
        demo.Child.__init__(self, colour=1)  # INCONCLUSIVE
        super().__init__(colour=1)  # none
demo.Job().done()  # INCONCLUSIVE
with demo.Job() as job:  # FAIL
    demo.Job()["key"]  # PASS
@demo.task  # FAIL
def bare(): ...
@demo.task()  # PASS
def called(): ...
demo.send(old=1)  # FAIL
demo.post(old=1)  # INCONCLUSIVE
from demo import *
starred()  # FAIL
send(old=1)  # FAIL
filter(), injected  # none
demo.entries().get()  # FAIL
def start(runner: demo.Runner):  # FAIL
    runner.run()  # none
if demo.__version__ < "2": demo.older  # INCONCLUSIVE
if compare(demo.__version__, "2") < 0: demo.unclear  # INCONCLUSIVE
def describe(field: demo.Field):
    if demo.__version__ >= "2":
        field.size  # INCONCLUSIVE
    field.default  # INCONCLUSIVE
"""
CASES = [(n, *line.split("  # ")) for n, line in enumerate(APP.splitlines(), 1) if "#" in line]


@pytest.fixture(scope="module")
def uses(story_workspace, story_index):
    story_index.publish("demo", "1.0", COMMON + OLD)
    story_index.publish("demo", "2.0", COMMON + NEW)
    story_workspace.write("requirements.txt", "demo>=1")
    story_workspace.write("app.py", APP)
    return story_workspace.json("scan", ".", code=1)["uses"]


@pytest.mark.parametrize(("line", "code", "expected"), CASES)
def test_a_line_has_its_outcome(uses, line, code, expected):
    found = {use["outcome"] for use in uses if (use["line"], use["at"]) == (line, "newest")}
    worst = next((each for each in ("FAIL", "INCONCLUSIVE", "PASS") if each in found), "none")
    assert worst == expected, code


def test_a_use_counts_as_guarded_only_if_its_test_was_worked_out(uses):
    guarded = {use["name"]: use["guarded"] for use in uses if use["at"] == "newest"}
    assert (guarded["demo.older"], guarded["demo.unclear"]) == (True, False)
