"""Locks that the real tools make, bumped in a real repository."""

import os
import subprocess
import sys
import tempfile
from contextlib import closing

import pytest
from uv import find_uv_bin

from ledger.scanning.project.find import read_project
from support.packages import Index
from support.repository import Repository

# PDM allows releases of hishel that it does not work with.
TOOLS = ("poetry==2.5.4", "pdm==2.29.4", "hishel==1.4.0", "pipenv==2026.14.2", "pip-tools==7.7.0")
PROJECT = """\
[project]
name = "app"
version = "1"
requires-python = ">=3.10"
dependencies = ["demo>=1"]
"""
POETRY = f"""{PROJECT}
[tool.poetry.dependencies]
demo = {{ source = "own" }}
[[tool.poetry.source]]
name = "own"
url = "INDEX"
"""
PDM = PROJECT + '[[tool.pdm.source]]\nname = "pypi"\nurl = "INDEX"\n'
PIPFILE = '[[source]]\nname = "own"\nurl = "INDEX"\nverify_ssl = false\n[packages]\ndemo = ">=1"\n'
UV_COMPILE = "uv pip compile pyproject.toml --upgrade -o"
PIP_COMPILE = "pip-compile --upgrade --generate-hashes --no-emit-index-url"


def other_tool(*values):
    return pytest.param(*values, marks=pytest.mark.real_index)


@pytest.fixture(scope="session")
def tools(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tools")
    uv = find_uv_bin()
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, folder], check=True)
    subprocess.run([uv, "pip", "install", "-q", "--python", folder, *TOOLS], check=True)
    return folder / "bin"


@pytest.fixture
def lock_with(request, workspace, index, tmp_path):
    """Runs a tool that knows only the tests' index, and remembers nothing of an earlier run."""

    def run(command):
        name, *arguments = command.split()
        program = find_uv_bin() if name == "uv" else request.getfixturevalue("tools") / name
        env = {
            **workspace.env,
            "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.defpath]),
            "HOME": tempfile.mkdtemp(dir=tmp_path),
            # So that no tool spends its time on making an environment.
            "VIRTUAL_ENV": sys.prefix if name == "uv" else str(program.parent.parent),
            "PIP_INDEX_URL": index.address,
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "PDM_CHECK_UPDATE": "0",
            "POETRY_KEYRING_ENABLED": "0",
        }
        done = subprocess.run(
            [program, *arguments], cwd=workspace.root, env=env, capture_output=True, timeout=120
        )
        assert done.returncode == 0, done.stdout + done.stderr

    return run


@pytest.mark.parametrize(
    ("lock", "command", "file", "text"),
    [
        ("uv.lock", "uv lock --upgrade", "pyproject.toml", PROJECT),
        ("pylock.toml", f"{UV_COMPILE} pylock.toml", "pyproject.toml", PROJECT),
        ("requirements.txt", f"{UV_COMPILE} requirements.txt", "pyproject.toml", PROJECT),
        other_tool("poetry.lock", "poetry lock --regenerate", "pyproject.toml", POETRY),
        other_tool("pdm.lock", "pdm lock", "pyproject.toml", PDM),
        other_tool("Pipfile.lock", "pipenv lock", "Pipfile", PIPFILE),
        other_tool("requirements.txt", PIP_COMPILE, "requirements.in", "demo>=1\n"),
    ],
    ids=["uv", "pylock", "uv-pip", "poetry", "pdm", "pipenv", "pip-tools"],
)
def test_a_harmless_bump_passes_and_a_breaking_one_fails(
    workspace, index, lock_with, lock, command, file, text
):
    def bump(version, code):
        requires = ["helper", "elsewhere; sys_platform == 'win32'"]
        index.publish("demo", version, f"import helper\n{code}", requires=requires)
        lock_with(command)
        packages = read_project([str(workspace.root)]).lock.packages
        assert {name: x.version for name, x in packages.items()} == {
            "demo": version,
            "helper": "1.0",
        }
        assert packages["demo"].needs in (None, ("helper",))

    def changes(code):
        report = workspace.json("scan", ".", "--since", "HEAD", code=code)
        return [(x["name"], x["from"], x["to"], x["file"], x["outcome"]) for x in report["changes"]]

    index.publish("helper", "1.0")
    index.publish("elsewhere", "1.0")
    workspace.write(file, text.replace("INDEX", index.address))
    workspace.write("app.py", "from demo import greet\n\ngreet()\n")
    repository = Repository(workspace.root)
    bump("1.0", "def greet(): ...")
    repository.commit()

    bump("1.1", "def greet(loudly=False): ...")
    assert changes(code=0) == [("demo", "1.0", "1.1", lock, "PASS")]
    bump("2.0", "def welcome(): ...")
    assert changes(code=1) == [("demo", "1.0", "2.0", lock, "FAIL")]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("uv.lock", "[[package]]", "[[package", "it is malformed"),
        ("uv.lock", "version = 1\n", "version = 9\n", "version 9 of its format is unknown"),
        ("pyproject.toml", "demo>=1", "demo>=2", "has demo 1.0, which is outside >=2"),
    ],
)
def test_a_bad_lock_stops_the_scan_with_the_remedy(
    workspace, index, lock_with, file, old, new, message
):
    index.publish("demo", "1.0")
    workspace.write("pyproject.toml", PROJECT)
    workspace.write("app.py", "import demo\n")
    lock_with("uv lock")
    workspace.write(file, (workspace.root / file).read_text().replace(old, new))

    said = " ".join(workspace.run("scan", ".", code=2).stderr.split())
    assert f"{file}:" in said and message in said and "run `uv lock`" in said


def test_what_a_lock_takes_from_a_private_index_comes_from_no_other(workspace, index, lock_with):
    index.publish("demo", "1.0", "from helper import ours", requires=["helper"])
    index.publish("helper", "1.0", "theirs = 1")
    workspace.write("pyproject.toml", PROJECT)
    workspace.write("app.py", "from demo import ours\n")
    with closing(Index()) as private:
        private.publish("helper", "1.0", "ours = 1")
        lock_with(f"uv lock --index {private.address}")
        lock = (workspace.root / "uv.lock").read_text()
        with_login = private.address.replace("://", "://me:hunter2@")
        workspace.write("uv.lock", lock.replace(private.address, with_login))

        workspace.env["UV_INDEX"] = f"{index.address} {private.address}"
        run = workspace.run("scan", ".", "--json")
        assert run.returncode not in (0, 1) and "first in UV_INDEX" in run.stdout
        assert "hunter2" not in run.stdout + run.stderr

        for indexes in ("", private.address):
            workspace.env["UV_INDEX"] = indexes
            report = workspace.json("scan", ".", code=0)
            assert {use["outcome"] for use in report["uses"]} == {"PASS"}
            assert "hunter2" not in str(report)
