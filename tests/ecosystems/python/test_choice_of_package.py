"""Our choice between a private `acme` 1.0 and a public 9.0, held against uv's and pip's."""

import os
import re
import shlex
import subprocess
import sys
from contextlib import closing

import pytest
from uv import find_uv_bin

from ledger.engine.run_context import RunContext
from ledger.model.errors import CannotCheck, Unavailable
from ledger.model.setup import Setup
from support.packages import Index

pytestmark = pytest.mark.slow

USER, SYSTEM, PIP_CONF = "../user/uv/uv.toml", "../system/uv/uv.toml", "../user/pip/pip.conf"
PROJECT = '[project]\nname = "svc"\nversion = "1"\ndependencies = ["acme"]\n'
ROOT = '[tool.uv.workspace]\nmembers = ["*"]\n'
INSTALLERS = {
    "uv pip": [find_uv_bin(), *shlex.split("pip compile requirements.txt --no-header")],
    "uv sync": [find_uv_bin(), *shlex.split("export --no-hashes --no-header")],
    "pip": [sys.executable, *shlex.split("-m pip install --dry-run -r requirements.txt")],
}


def index(address, more="", table="index"):
    return f'[[{table}]]\nurl = "{address}"\n{more}\n'


# Variables, and files in the project's folder. Unless a row says otherwise, it requires `acme`,
# and both tools' weakest settings name the public index.
SAME_AS_THE_INSTALLER = {
    "--index-url": ("pip", {"requirements.txt": "--index-url=<private>\nacme"}),
    "-i, included": ("pip", {"requirements.txt": "-r a/b.txt\nacme", "a/b.txt": "-i <private>"}),
    "-i, in constraints": ("pip", {"requirements.txt": "-c c.txt\nacme", "c.txt": "-i <private>"}),
    "--no-index": ("pip", {"requirements.txt": "--no-index --find-links <wheels>\nacme"}),
    "--find-links": ("pip", {"requirements.txt": "-f <wheels>\nacme<2"}),
    "pip alone": ("pip", {PIP_CONF: "[install]\nindex-url = <private>"}),
    "both tools": (
        "uv pip",
        {"UV_INDEX_URL": "<private>", PIP_CONF: "[global]\nextra-index-url = <public>"},
    ),
    "pip's variable, uv's file": (
        "uv pip",
        {"PIP_INDEX_URL": "<public>", "uv.toml": 'index-url = "<private>"'},
    ),
    "user's default, project's index-url": (
        "uv pip",
        {USER: index("<private>", "default = true"), "uv.toml": 'index-url = "<public>"'},
    ),
    "user's index, project's extra": (
        "uv pip",
        {USER: index("<private>"), "uv.toml": 'extra-index-url = ["<public>"]'},
    ),
    "a name given twice": (
        "uv pip",
        {
            "UV_INDEX": "corp=<empty>",
            "uv.toml": 'index-url = "<private>"\n' + index("<public>", 'name = "corp"'),
        },
    ),
    "UV_NO_SYSTEM_CONFIG": (
        "uv pip",
        {"UV_NO_SYSTEM_CONFIG": "1", SYSTEM: index("<public>"), USER: 'index-url = "<private>"'},
    ),
    "default with explicit": (
        "uv pip",
        {
            "uv.toml": index("<private>")
            + index("<public>", 'name = "a"\ndefault = true\nexplicit = true')
        },
    ),
    "ignore-error-codes": (
        "uv pip",
        {"uv.toml": index("<forbidding>", "ignore-error-codes = [403]") + index("<private>")},
    ),
    "workspace member": (
        "uv sync",
        {
            "../pyproject.toml": ROOT
            + 'exclude = ["user", "system"]\n'
            + index("<private>", table="tool.uv.index"),
            "pyproject.toml": PROJECT + "[tool.uv]\npackage = false",
        },
    ),
    "a lockfile, so no [tool.uv.pip]": (
        "uv sync",
        {
            "uv.lock": 'version = 1\nrequires-python = ">=3.8"',
            "pyproject.toml": PROJECT
            + '[tool.uv]\nindex-url = "<private>"\npip.index-url = "<public>"',
        },
    ),
    "tied to the first index": (
        "uv sync",
        {
            "pyproject.toml": PROJECT
            + '[tool.uv.sources]\nacme.index = "corp"\n'
            + index("<private>", 'name = "corp"', "tool.uv.index")
        },
    ),
}
POETRY_SOURCE = index("<private>", 'name = "corp"', "tool.poetry.source")
PASSED_OVER = {
    "a URL in constraints": (
        "git, a URL or a path",
        {"requirements.txt": "-c c.txt\nacme", "c.txt": "acme @ <private>/acme.whl"},
    ),
    "a source of Poetry's": (
        "gives its installer an index",
        {"pyproject.toml": PROJECT + POETRY_SOURCE},
    ),
    "a source of PDM's": (
        "gives its installer an index",
        {"pyproject.toml": PROJECT + index("<private>", 'name = "pypi"', "tool.pdm.source")},
    ),
    "the workspace's own": (
        "git, a URL or a path",
        {
            "../pyproject.toml": ROOT + "[tool.uv.sources]\nacme.workspace = true",
            "pyproject.toml": PROJECT,
        },
    ),
    "pip's extra": ("two indexes", {"PIP_EXTRA_INDEX_URL": "<private>"}),
    "pip's extra is the public one": (
        "two indexes",
        {"PIP_INDEX_URL": "<private>", "PIP_EXTRA_INDEX_URL": "<public>"},
    ),
    "-i against uv's default": (
        "two indexes",
        {"UV_DEFAULT_INDEX": "<private>", "requirements.txt": "-i <public>"},
    ),
    "variables": ("not filled in", {"requirements.txt": "-i <private>/${TOKEN}"}),
    "a missing folder": ("does not exist", {"requirements.txt": "-f wheels"}),
    "a remote include": ("no file here", {"requirements.txt": "-r <private>/more.txt"}),
}


@pytest.fixture
def public():
    with closing(Index()) as server:
        server.publish("acme", "9.0")
        yield server


@pytest.fixture
def arrange(tmp_path, monkeypatch, public, server):
    """Writes the settings, and returns the project's folder."""
    folder = tmp_path / "repository/svc"
    for name in [*os.environ]:
        if name.startswith(("PIP_", "UV_")):
            monkeypatch.delenv(name)
    machine = {
        "HOME": str(tmp_path),
        "XDG_CONFIG_HOME": str(folder.parent / "user"),
        "XDG_CONFIG_DIRS": str(folder.parent / "system"),
        "UV_CACHE_DIR": str(tmp_path / "uv"),
        "UV_PYTHON": sys.executable,
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "HTTPS_PROXY": "http://127.0.0.1:9",
        "NO_PROXY": "127.0.0.1",
        "requirements.txt": "acme",
        # This one outranks the [global] of a system's file, which no variable moves.
        "../../.pip/pip.conf": "[global]\nindex-url = <public>\n"
        "extra-index-url = /none\nfind-links = /none",
    }
    server.routes["/forbidding/acme/"] = 403, {}, b""
    with closing(Index()) as private:
        private.publish("acme", "1.0")
        private.save(tmp_path / "wheels")
        places = {"private": private.address, "public": public.address}
        places |= {"empty": f"{server.url}/empty", "forbidding": f"{server.url}/forbidding"}
        places["wheels"] = str(tmp_path / "wheels")

        def write(settings):
            for name, template in (machine | settings).items():
                text = re.sub(r"<(\w+)>", lambda found: places[found[1]], template)
                if name.isupper():
                    monkeypatch.setenv(name, text)
                else:
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_text(text)
            return folder

        yield write


def listed(folder):
    return [release.version for release in RunContext(folder).releases("acme")]


def downloads(server):
    return [request.path for request in server.requests if "/files/" in request.path]


def install(installer, folder):
    return subprocess.run(INSTALLERS[installer], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("case", SAME_AS_THE_INSTALLER)
def test_the_package_is_the_one_that_the_installer_takes(arrange, public, case):
    installer, settings = SAME_AS_THE_INSTALLER[case]
    folder = arrange(settings)
    ours = RunContext(folder).packages().environment(Setup("acme")).release_of("acme").version
    assert listed(folder) == [ours] == ["1.0"]
    assert not downloads(public)
    run = install(installer, folder)
    assert re.findall(r"(?:Would install acme-|acme==)(\S+)", run.stdout) == [ours], run.stderr


def test_an_explicit_default_index_leaves_uv_no_default(arrange):
    folder = arrange({"uv.toml": index("<public>", 'name = "a"\ndefault = true\nexplicit = true')})
    assert "acme was not found" in install("uv pip", folder).stderr
    with pytest.raises(CannotCheck, match="no package named acme"):
        listed(folder)


def test_a_package_that_its_own_index_lacks_is_not_sought_in_another(arrange):
    tie = '[tool.uv.sources]\nacme.index = "a"\n' + index("<empty>", 'name = "a"', "tool.uv.index")
    folder = arrange({"pyproject.toml": PROJECT + tie, "UV_DEFAULT_INDEX": "<public>"})
    assert "acme was not found" in install("uv sync", folder).stderr
    with pytest.raises(CannotCheck, match="no package named acme"):
        listed(folder)


@pytest.mark.parametrize("case", PASSED_OVER)
def test_where_we_cannot_tell_the_package_is_passed_over(arrange, public, case):
    reason, settings = PASSED_OVER[case]
    with pytest.raises(Unavailable, match=reason):
        RunContext(arrange(settings)).packages().environment(Setup("acme"))
    assert not downloads(public)


@pytest.mark.parametrize(
    "settings",
    [
        {"pyproject.toml": POETRY_SOURCE, "UV_INDEX": "<private>", "UV_DEFAULT_INDEX": "<public>"},
        {"requirements.txt": "acme @ file:///a", "UV_NO_SOURCES": "1", "UV_INDEX_URL": "<private>"},
    ],
)
def test_the_remedy_in_a_reason_works(arrange, settings):
    assert listed(arrange(settings)) == ["1.0"]


@pytest.fixture
def known_as_public(public, monkeypatch):
    monkeypatch.setattr("pypi_simple.PYPI_SIMPLE_ENDPOINT", public.address)


@pytest.mark.parametrize("order", [("<private>", "<public>"), ("<public>", "<private>")])
def test_among_pips_indexes_the_public_one_comes_last(arrange, known_as_public, order):
    assert listed(arrange({"PIP_INDEX_URL": order[0], "PIP_EXTRA_INDEX_URL": order[1]})) == ["1.0"]


def test_uv_does_not_fall_back_on_a_namesake_of_what_pip_would_take(arrange, known_as_public):
    with pytest.raises(Unavailable, match="one of pip's"):
        listed(arrange({"UV_INDEX": "<empty>", "PIP_INDEX_URL": "<private>"}))


def test_findings_are_not_saved_where_they_would_be_verified_on_a_namesake(workspace):
    workspace.write("svc/requirements.txt", "--index-url http://127.0.0.1:9/private\nacme\n")
    workspace.write("svc/app.py", "import acme")
    refused = workspace.run("scan", "svc", "--write", "claims/svc.yaml", code=2)
    assert "svc/claims/svc.yaml" in refused.stderr
    assert not (workspace.root / "claims/svc.yaml").exists()
