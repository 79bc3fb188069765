"""Following instances, over a real vendor's files. A comment says what each line uses."""

import os
import subprocess
import sysconfig
from shutil import which

import pytest

from ledger.uses.find import uses_in_text
from ledger.uses.instances import (
    ty_server,
    with_uses_through_objects,
    with_uses_through_objects_in_text,
)
from ledger.uses.records import FoundUses

VENDOR = {
    "acme/__init__.py": "from acme._core import Client, Failure, Job, connect, session\n",
    "acme/parts.py": "from acme._core import Part, Special\n",
    "acme/_core.py": """
from contextlib import contextmanager
from typing import Iterator
class Part:
    def fit(self): ...
class Special(Part): ...
class Failure(Exception): ...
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
    isinstance(part, Special) and part.special()  # acme.parts.Special.special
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
    [1 for job in jobs if job.part.is_worn]  # acme.Job.part acme.parts.Part.is_worn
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
        acme.connect()
    except acme.Failure as error:
        error.code  # acme.Failure.code
    except OSError as error:
        error.errno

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
    return with_uses_through_objects(FoundUses(), files, ["acme", "gi"], [[str(folder / "site")]])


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


def test_nothing_is_kept_outside_our_cache(folder, found):
    assert not (folder / "elsewhere").exists()


def in_text(text, *sites):
    environments = [[str(site)] for site in sites]
    return with_uses_through_objects_in_text(uses_in_text(text), text, ["acme"], environments)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return self  # As usual.", {"acme.Pool.drain"}),
        ("return self.connection", set()),
        ("if self.busy: return self.spare\n        return self", set()),
    ],
)
def test_an_unannotated_enter_is_followed_if_it_returns_self(tmp_path, body, expected):
    (tmp_path / "acme.py").write_text(f"class Pool:\n    def __enter__(self):\n        {body}\n")
    found = in_text("import acme\nwith acme.Pool() as pool:\n    pool.drain()", tmp_path)
    assert {use.dotted for use in found.uses if use.through_instance} == expected


def test_a_text_is_followed_at_its_own_lines(folder):
    text, site = "import acme\r\nf'{acme.connect().job().stop}'", [[str(folder / "site")]]
    found = with_uses_through_objects_in_text(FoundUses(), text, ["acme"], site, "README.md", 7)
    assert {(use.file, use.line, use.dotted) for use in found.uses} == {
        ("README.md", 8, "acme.Client.job"),
        ("README.md", 8, "acme.Job.stop"),
    }


CLASSES = "class A:\n    def go(self): ...\nclass B: ...\n"


@pytest.mark.parametrize(
    ("newest", "floor", "expected"),
    [
        (CLASSES + "def make() -> A: ...", CLASSES + "def make(): ...", ["acme.A.go"]),
        (CLASSES + "def make(): ...", CLASSES + "def make() -> A: ...", ["acme.A.go"]),
        (CLASSES + "def make(): ...", CLASSES + "def make() -> B: ...", []),
        (CLASSES + "def make() -> B: ...", CLASSES + "def make() -> A: ...", ["acme.B.go"]),
        (
            CLASSES + "def make() -> A: ...",
            "class A: ...\nclass B:\n    go = 1\ndef make() -> B: ...",
            [],
        ),
    ],
)
def test_both_ends_are_asked(tmp_path, newest, floor, expected):
    write(tmp_path, {"newest/acme.py": newest, "floor/acme.py": floor})
    found = in_text("import acme\nacme.make().go", tmp_path / "newest", tmp_path / "floor")
    assert [use.dotted for use in found.uses if use.through_instance] == expected
    assert bool(found.unfollowed) == (not expected)


@pytest.mark.parametrize("declared", ["A", "AProxy"])
def test_a_proxy_stands_for_the_class_that_it_is_declared_as(tmp_path, declared):
    vendor = f"""import typing
{CLASSES}
class LocalProxy: ...
if typing.TYPE_CHECKING:
    class AProxy(B, A): ...
current: {declared} = LocalProxy()
plain = A()
"""
    write(tmp_path, {"acme.py": vendor})
    found = in_text("import acme\nacme.current.go()\nacme.current.added\nacme.plain.go", tmp_path)
    assert {(use.line, use.dotted) for use in found.uses} == {
        (1, "acme"),
        (2, "acme.current"),
        (2, "acme.A.go"),
        (3, "acme.current.added"),
        (4, "acme.plain.go"),
    }


def test_what_the_project_sets_through_a_proxy_is_not_the_vendors(tmp_path):
    write(tmp_path, {"acme.py": f"{CLASSES}class LocalProxy: ...\ncurrent: A = LocalProxy()"})
    text = "import acme\ndef f(a): a.mine = a.go = 1\nacme.current.mine.more\nacme.current.go"
    found = in_text(text, tmp_path)
    assert {use.dotted for use in found.uses} == {"acme", "acme.current", "acme.A.go"}


def test_a_class_that_answers_to_any_name_owns_only_those_that_it_shows(tmp_path):
    write(tmp_path, {"acme.py": "class A:\n def go(self): ...\n def __getattr__(self, name): ..."})
    found = in_text("import acme\ndef f(a: acme.A):\n a.go\n a.other", tmp_path)
    assert [use.dotted for use in found.uses if use.through_instance] == ["acme.A.go"]
    assert [place.line for place in found.unfollowed] == [4]


def test_the_settings_of_the_project_and_the_user_do_not_steer_ty(tmp_path, monkeypatch):
    settings = f'[environment]\nextra-paths = ["{tmp_path / "decoy"}"]\n'
    inline = "".join(f"# {line}\n" for line in settings.replace("[e", "[tool.ty.e").splitlines())
    write(tmp_path / "site", VENDOR)
    write(tmp_path / "decoy", {"acme.py": "def connect() -> int: ..."})
    code = f"# /// script\n{inline}# ///\nimport acme\nacme.connect().one"
    write(tmp_path / "project", {"a.py": code, "ty.toml": settings, "ty/ty.toml": settings})
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "decoy"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "project"))
    monkeypatch.setenv("TY_CONFIG_FILE", str(tmp_path / "project/ty.toml"))
    assert [use.dotted for use in follow(tmp_path).uses] == ["acme.Client.one"]


@pytest.mark.parametrize(
    ("script", "why"),
    [("read line", "ty crashed"), ("while read line; do :; done", "did not answer")],
)
def test_a_failure_of_ty_is_unread_and_not_kept(tmp_path, monkeypatch, script, why):
    write(tmp_path / "site", VENDOR)
    write(
        tmp_path, {"project/a.py": "import acme\nacme.connect().one", "ty": f"#!/bin/sh\n{script}"}
    )
    (tmp_path / "ty").chmod(0o700)
    with monkeypatch.context() as patch:
        patch.setattr(ty_server, "find_ty_bin", lambda: str(tmp_path / "ty"))
        patch.setattr(ty_server, "SECONDS_UNTIL_HUNG", 0.2 if "answer" in why else 30)
        assert why in str(follow(tmp_path).unread)
    assert [use.dotted for use in follow(tmp_path).uses] == ["acme.Client.one"]


def test_an_unchanged_project_starts_no_process(folder, found, monkeypatch):
    monkeypatch.setattr(ty_server, "find_ty_bin", lambda: str(folder / "no-ty"))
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
    noisy = {"hook.pth": effect, "sitecustomize.py": effect, "gi/__init__.py": effect}
    write(site, VENDOR | noisy | {"acme/loud.py": effect + "class Loud: ...\n"})
    code = """
import gi, own, acme.loud, acme.native
def run(loud: acme.loud.Loud):
    loud.shout()
    acme.native.make().x, gi.make().y
    (own.make() or loud).z
"""
    write(project, {"main.py": code + effect, "ty.py": effect, "conftest.py": effect})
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


def test_a_class_inside_a_function_is_followed(tmp_path):
    write(tmp_path, {"acme.py": CLASSES})
    text = "import acme\ndef f():\n class Mine(acme.A):\n  def run(self): self.go()"
    assert "acme.A.go" in {use.dotted for use in in_text(text, tmp_path).uses}
