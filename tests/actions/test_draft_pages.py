"""`draft` on the code in a release's README and docs."""

import json
from pathlib import Path

import pytest

from support.story import Story

DEMO = """
import collections, functools
from .parts import *
def checked(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        for key in kwargs.keys():
            assert key
        return function(*args, **kwargs)
    return wrapper
class Reply:
    def load(self): ...
class Declared:
    def __new__(cls): return LongReply()
    def load(self): ...
class Meta(type):
    def __call__(cls): return {}
class Made(metaclass=Meta): ...
Point = collections.namedtuple("Point", "x")
class LongReply(Reply):
    def load(self, dpi=None): ...
    def pages(self): ...
class Client:
    def __init__(self, url, timeout=1):
        self.url = url
    async def __aenter__(self):
        return self
    @checked
    def send(self, text): ...
    def ask(self) -> Reply: ...
class Anything:
    def __getattr__(self, name): ...
"""
FILES = {
    "demo/__init__.py": DEMO,
    "demo/parts/__init__.py": "from . import clock, timer",
    "demo/parts/clock.py": "",
    "demo/parts/timer.py": "Timer = 1",
    "demo/extra.py": "import absent_library",
}
# Each line that is at fault says so.
README = """# Demo
```python
import os.gone
from demo import Client, Gone  # name demo.Gone
from demo.clock import Fast, Slow  # name demo.clock
from demo.timer import Timer  # name demo.timer
from demo.parts.timer import Timer
client = Client("u", retries=1)  # keyword demo.Client
```
Then:
```python
client.url, client.ask().pages()
client.ask().load(dpi=1)
client.ask().load(size=1)  # keyword demo.Reply.load
client.shut()  # name demo.Client.shut
client.ask().words  # name demo.Reply.words
client.send(txt="a")  # keyword demo.Client.send
reply = client.ask(1)  # keyword demo.Client.ask
client.send()
other = Client(...).send("a", ...)
```
## Elsewhere
```python
import demo, pytest
from demo import Client, Gone, MyPlugin, Widget, cloud
from demo.extra import thing
class Widget(demo.Client):
    def show(self):
        return self.database
Client({"plugin": Widget}).plugin
from driver_package import Driver
demo.from_driver(Driver())
demo.patched = 1
demo.patched, demo.Anything().whatever
with pytest.raises(Exception):
    demo.absent
```
```python
class Mine(demo.Declared): ...
mine = Mine()
mine.pages()
```
```python
made = demo.Declared()
made.pages(), made.load(dpi=1), made.load(1), demo.Made().items()
demo.Point(1).y  # name demo.Point.y
```
First `pip install demo-cloud`.
```python
client.of_another_object()
```
"""
GUIDE = """Guide
=====

.. code-block:: python

   from demo import Client, Gone
   async with Client("u") as client:
       await client.click()  # name demo.Client.click
"""
PLUGINS = """```python
import demo
import demosql
demo.Client.from_sql
from demo import Table  # name demo.Table
```
"""
PAGES = {"README.md": README, "docs/guide.rst": GUIDE, "docs/plugins.md": PLUGINS}


def failing(report):
    return [claim for claim in report["claims"] if claim["outcome"] == "FAIL"]


@pytest.fixture(scope="module")
def seen(story_workspace, story_index):
    story_index.publish("demo", "1.0", FILES, readme=README, source=PAGES)
    story_index.publish("demo", "1.1", FILES, readme=f"Moved.\n\n{README}")
    with Story() as seen:
        saving = ("--write", "claims/demo.yaml", "--all")
        seen["draft"] = story_workspace.json("draft", "demo==1.0", *saving, code=1)
        seen["verified"] = story_workspace.verify(code=0)
        seen["without an sdist"] = story_workspace.json("draft", "demo==1.1", code=1)
    return seen


def test_each_fault_is_found_once_at_its_line_and_nothing_else_is(seen):
    expected = [
        (path, number, *line.split("  # ")[1].split())
        for path, text in PAGES.items()
        for number, line in enumerate(text.split("\n"), 1)
        if "  # " in line
    ]
    found = [(c["file"], c["line"], c["kind"], c["target"]) for c in failing(seen["draft"])]
    assert sorted(found) == expected


def test_the_saved_claims_verify_to_the_same_outcomes_and_their_quotes_stand(seen):
    verdicts = [c for c in seen["draft"]["claims"] if c["outcome"] in ("PASS", "FAIL")]
    verified = seen["verified"]
    assert {name: c["outcome"] for name, c in verified.items()} == {
        c["id"]: c["outcome"] for c in verdicts
    }
    assert all(verified[c["id"]]["quoted"] for c in failing(seen["draft"]))


def test_without_an_sdist_the_metadata_gives_the_readme_and_moved_lines_keep_their_ids(seen):
    before = {c["id"]: c["line"] + 2 for c in failing(seen["draft"]) if c["file"] == "README.md"}
    assert {c["id"]: c["line"] for c in failing(seen["without an sdist"])} == before
    assert "sdists that are missing" in json.dumps(seen["without an sdist"])


@pytest.mark.parametrize(
    ("docs", "status"),
    [
        (None, 0),
        ({"docs/a.md": "```python\nimport (\n```"}, 0),
        ({"docs/a.md": "x" * 3_000_000}, 2),
    ],
    ids=["no sdist", "a block that does not parse", "a page that is too large"],
)
def test_a_page_that_was_not_read_is_no_success(workspace, index, docs, status):
    index.publish("demo", "1.0", "f = 1", readme="```python\nfrom demo import f\n```", source=docs)
    printed = workspace.run("draft", "demo", code=status).stdout
    assert ("Not every page could be read" in printed) == bool(status)


LABELLED = json.loads(Path(__file__).with_name("draft_labels.json").read_text())


@pytest.mark.real_index
@pytest.mark.parametrize("package", LABELLED)
def test_real_releases_are_accused_of_what_is_false_and_of_nothing_else(workspace, package):
    """The labels are model-labelled. A class has several public paths, so names are cut short."""
    labels = LABELLED[package]
    report = workspace.json("draft", package, "--dependencies-as-of", labels["as_of"])
    accused = {
        c["name"] or ".".join(c["target"].split(".")[-2:])
        for c in failing(report)
        if c["kind"] not in ("parameter", "default")
    }
    assert accused >= set(labels["false"])
    assert accused.isdisjoint(labels["not_at_fault"])
