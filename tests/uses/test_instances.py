"""Following instances, over a real vendor's files. A comment says what each line uses."""

import ast
import os
import subprocess
import sysconfig
from pathlib import Path
from shutil import which

import click
import pytest

from ledger.uses.instances import Instances
from ledger.uses.instances.abridging import abridged
from ledger.uses.instances.vendors import Vendors

VENDOR = {
    "acme/__init__.py": "from acme._core import Client, Job, connect, session\n",
    "acme/parts.py": "from acme._core import Part, Special\n",
    "acme/_core.py": """
from contextlib import contextmanager
from typing import Iterator
class Part:
    def fit(self): ...
class Special(Part): ...
class Job:
    part: Part
    def __enter__(self) -> "Job": ...
    async def __aenter__(self) -> "Job": ...
class Client:
    def job(self) -> Job: ...
    async def later(self) -> Job: ...
    def vague(self): return self.unknown
    def prepare(self) -> None:
        self.pending = Job()
def connect() -> Client: ...
@contextmanager
def session() -> Iterator[Client]:
    yield Client()
""",
}
PROJECT = {
    "src/app/__init__.py": "",
    "src/app/base.py": """
import acme
class Base(acme.Client):
    def helper(self):
        self.kept = 1
shared = acme.connect()
""",
    "src/app/main.py": """
from typing import TYPE_CHECKING, Optional
import acme
from acme.parts import Part, Special
from .base import Base, shared
if TYPE_CHECKING:
    from acme import Job

class Mixin:
    def mixed(self): ...
class Mine(Mixin, Base):
    held: Optional["Job"] = None
    def __init__(self):
        super().__init__(retries=1)  # acme.Client.__init__
    def send(self):
        super().send()  # acme.Client.send
        self.inherited()  # acme.Client.inherited
        self.helper(), self.kept, self.mixed(), self.send(), self.hook()
        self.held.cancel()  # acme.Job.cancel
    @staticmethod
    def alone(other):
        other.anything()
class Heir(Mine):
    def hook(self): ...
    @classmethod
    def each(cls, one):
        cls.unbound(one)  # acme.Client.unbound
class Proxy(acme.Client):
    def __getattr__(self, name):
        return self.whatever
class Table(acme.Job, dict):
    def look(self):
        self.keys()
        self.in_neither()  # unfollowed

async def run(client: acme.Client, mine: Mine, text: str, unknown):
    print("é€", client.ping(1, deep=True))  # acme.Client.ping
    mine.from_outside()  # acme.Client.from_outside
    mine.helper(), text.upper(), unknown.thing()
    acme.connect().close()  # acme.Client.close
    shared.flush()  # acme.Client.flush
    with client.job() as job:  # acme.Client.job
        job.part.turn()  # acme.Job.part acme.parts.Part.turn
    async with client.job() as other:  # acme.Client.job
        other.wait()  # acme.Job.wait
    with acme.session() as managed:
        managed.commit()  # acme.Client.commit
    (await client.later()).result()  # acme.Client.later acme.Job.result
    client.vague().lost()  # acme.Client.vague unfollowed
    client.extra = 1
    client.extra

def narrow(part: Part, either: acme.Client | acme.Job):
    isinstance(part, Special) and part.special()  # unfollowed
    either.one()  # unfollowed

def contained(client: acme.Client):
    clients = [client]
    clients.pop().popped()  # acme.Client.popped
    either = {}
    either = client
    either.rebound()  # acme.Client.rebound
    client.pending.resume()  # acme.Client.pending acme.Job.resume

def comprehended(jobs: list[acme.Job], parts: list[Part], job: acme.Client):
    [1 for each in jobs if each.is_due]  # acme.Job.is_due
    [1 for job in jobs if job.is_late]  # acme.Job.is_late
    [1 for job in jobs if job.part.is_worn]  # acme.Job.part unfollowed
    [1 for _ in jobs for part in parts if part.fits]  # acme.parts.Part.fits
    [step.name for job in jobs for step in job.steps]  # acme.Job.steps unfollowed
    [1 for each in jobs if any(each.is_free for each in parts)]  # acme.parts.Part.is_free

def matched(job: acme.Job, client: acme.Client):
    match job:
        case acme.Job(part=client) if client.is_worn:  # unfollowed
            client.turn()  # unfollowed

class Note:
    title: str
def far_from_any_vendor(client: acme.Client):
    vague = client.vague()  # acme.Client.vague
    vague.title, vague.strip()
    vague.unheard_of  # unfollowed
    job = client.job()  # acme.Client.job
    job.title  # acme.Job.title

def caught():
    try:
        pass
    except acme.Job as error:
        error.code  # acme.Job.code
    except OSError as error:
        error.errno  # unfollowed

def ready(client: acme.Client):
    try:
        client.risky()  # acme.Client.risky
    except AttributeError:
        pass
""",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def follow(folder):
    files = sorted((folder / "project").rglob("*.py"))
    with Instances(files) as instances:
        return instances.follow(Vendors(["acme", "gi"], [str(folder / "site")]))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("instances")
    write(folder / "site", VENDOR)
    write(folder / "project", PROJECT)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEDGER_CACHE_DIR", str(folder / "cache"))
        patch.setenv("XDG_CACHE_HOME", str(folder / "elsewhere"))
        yield folder


@pytest.fixture(scope="module")
def found(folder):
    return follow(folder)


def test_each_line_uses_what_its_comment_says(found):
    lines = PROJECT["src/app/main.py"].split("\n")
    expected = {
        (number, word)
        for number, line in enumerate(lines, 1)
        for word in line.partition("# ")[2].split()
    }
    seen = {(use.line, use.dotted) for use in found.uses}
    assert seen | {(place.line, "unfollowed") for place in found.unfollowed} == expected


def test_a_call_brings_its_keywords_and_arguments(found):
    uses = [use for use in found.uses if use.dotted == "acme.Client.ping"]
    assert [use.keyword for use in uses if use.keyword] == ["deep"]
    assert [use.arguments.positional for use in uses if use.arguments] == [1]
    assert all(use.through_instance for use in uses)


def test_the_arguments_of_a_call_through_cls_are_not_counted(found):
    assert [use.arguments for use in found.uses if use.dotted == "acme.Client.unbound"] == [None]


def test_only_the_guarded_use_is_marked_so(found):
    assert {use.dotted for use in found.uses if use.guard} == {"acme.Client.risky"}


def test_an_unfollowed_place_belongs_to_its_vendor(found):
    assert found.of(["acme"]).unfollowed == found.unfollowed != []


def test_jedi_keeps_its_pickles_in_our_cache(folder, found):
    assert list((folder / "cache").rglob("*.pkl"))
    assert not (folder / "elsewhere").exists()


def test_the_usual_cache_folder_serves_too(tmp_path, monkeypatch):
    monkeypatch.delenv("LEDGER_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HOME", str(tmp_path))
    write(tmp_path / "site", VENDOR)
    write(tmp_path / "project", {"a.py": "import acme\nacme.connect().one"})
    assert [use.dotted for use in follow(tmp_path).uses] == ["acme.Client.one"]


def test_a_tree_that_was_half_written_is_parsed_again(tmp_path, monkeypatch):
    monkeypatch.setenv("LEDGER_CACHE_DIR", str(tmp_path / "cache"))
    write(tmp_path / "site", VENDOR)
    write(tmp_path / "project", {"a.py": "import acme\nacme.connect().one"})
    follow(tmp_path)
    for number, tree in enumerate(sorted((tmp_path / "cache").rglob("*.pkl"))):
        os.truncate(tree, tree.stat().st_size // 2 if number % 2 else 0)
    write(tmp_path / "project", {"a.py": "import acme\nacme.connect().two"})
    assert [use.dotted for use in follow(tmp_path).uses] == ["acme.Client.two"]


@pytest.mark.parametrize(
    ("body", "is_cut"),
    [
        ('"""Words."""\n    return make(\n1)', True),
        ("yield make()", False),
        ("self.made = make()", False),
        ("self.made: Made = make()", False),
        ("self.made, rest = make()", False),
        ("global made; made = make()", False),
        ("return self.made == make()", True),
    ],
)
def test_only_a_body_that_adds_nothing_to_its_annotation_is_cut(body, is_cut):
    text = f"def f(self) -> int:\n    {body}\nafter = 1"
    assert abridged(text) == ("def f(self) -> int:\n    ...\nafter = 1" if is_cut else text)
    assert abridged(text.replace(" -> int", "")) == text.replace(" -> int", "")


@pytest.mark.parametrize("declared", ['T = TypeVar("T")', "class Box(Generic[S, T]): ..."])
def test_a_body_stays_where_the_annotation_is_a_type_variable(declared):
    text = f"{declared}\ndef f(self) -> list[T]:\n    return [make()]"
    assert abridged(text) == text


def test_abridging_keeps_every_signature_of_real_files():
    def signatures(text):
        holders = [ast.parse(text)]
        for holder in holders:
            holders += [node for node in holder.body if isinstance(node, ast.ClassDef)]
        nodes = (node for holder in holders for node in holder.body)
        return [(n.name, ast.dump(n.args)) for n in nodes if isinstance(n, ast.FunctionDef)]

    texts = [file.read_text("utf-8") for file in Path(click.__file__).parent.glob("*.py")]
    assert [signatures(abridged(text)) for text in texts] == list(map(signatures, texts))
    assert sum(len(abridged(text)) for text in texts) < 0.7 * sum(map(len, texts))


def test_an_unchanged_project_starts_no_process(folder, found, monkeypatch):
    monkeypatch.setattr("sys.executable", str(folder / "no-python"))
    monkeypatch.setenv("LEDGER_CACHE_DIR", str(folder / "cache"))
    assert follow(folder) == found


def test_a_file_that_an_older_one_replaces_is_read_anew(tmp_path):
    made = "import acme\ndef make() -> acme.{}: ...\n"
    write(tmp_path / "site", VENDOR)
    write(
        tmp_path / "project",
        {"a.py": "from b import make\nmake().go\n", "b.py": made.format("Job")},
    )
    assert [use.dotted for use in follow(tmp_path).uses] == ["acme.Job.go"]
    write(tmp_path / "project", {"b.py": made.format("Client")})
    os.utime(tmp_path / "project/b.py", (0, 0))
    assert [use.dotted for use in follow(tmp_path).uses] == ["acme.Client.go"]


@pytest.mark.skipif(not which("cc"), reason="needs a C compiler")
def test_no_code_of_the_vendor_or_the_project_is_run(tmp_path, monkeypatch):
    mark = tmp_path / "ran"
    effect = f"import os; os.mkdir({str(mark)!r})\n"
    site, project = tmp_path / "site", tmp_path / "project"
    # jedi imports `gi` by default, and `-m` would import from the current folder.
    noisy = {"hook.pth": effect, "sitecustomize.py": effect, "gi/__init__.py": effect}
    write(site, VENDOR | noisy | {"acme/loud.py": effect + "class Loud: ...\n"})
    code = """
import gi, own, acme.loud, acme.native
def run(loud: acme.loud.Loud):
    loud.shout()
    acme.native.make().x, gi.make().y
    (own.make() or loud).z
"""
    write(project, {"main.py": code + effect, "jedi.py": effect, "conftest.py": effect})
    c = f'#include <sys/stat.h>\n__attribute__((constructor)) void f() {{ mkdir("{mark}", 0700); }}'
    for module in (site / "acme/native", project / "own"):
        library = f"{module}{sysconfig.get_config_var('EXT_SUFFIX')}"
        subprocess.run(
            ["cc", "-shared", "-fPIC", "-xc", "-", "-o", library], input=c.encode(), check=True
        )
    monkeypatch.chdir(project)
    found = follow(tmp_path)
    assert "acme.loud.Loud.shout" in [use.dotted for use in found.uses]
    assert 5 in [place.line for place in found.unfollowed]
    assert not mark.exists()
