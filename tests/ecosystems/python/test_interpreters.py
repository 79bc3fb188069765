"""Probes work on Pythons and systems that are laid out otherwise, or newer."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

POOLS = """
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
@dataclass
class Square:
    area: int
def square(side):
    return Square(side * side)
def pool(method):
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as workers:
        return [found.area for found in workers.map(square, [2, 3])] == [4, 9]
def manager():
    with multiprocessing.Manager() as shared:
        return list(shared.list([1])) == [1]
"""
TYPED = """
import dataclasses, functools, os, typing
if typing.TYPE_CHECKING:
    from decimal import Decimal
def pay(amount: Decimal, retries: int = 3) -> Decimal: ...
def stubbed(path: os.OnlyInStubs): ...
@functools.wraps(pay)
def wrapped(*args, loud: Decimal = None, **kwargs): ...
@dataclasses.dataclass
class Data:
    amount: Decimal
class Pair(typing.NamedTuple):
    amount: Decimal
class Keys(typing.TypedDict):
    amount: Decimal
class MoreKeys(Keys):
    note: str
class Plain:
    amount: Decimal
    path: os.OnlyInStubs
"""
only_bubblewrap = pytest.mark.parametrize("sandbox", ["bubblewrap"], indirect=True)


@pytest.fixture
def python_314():
    if not (python := os.environ.get("LEDGER_TEST_PYTHON_314") or shutil.which("python3.14")):
        pytest.skip("needs Python 3.14: name one in LEDGER_TEST_PYTHON_314")
    return python


def pools(workspace, **top):
    workspace.write("probes/p.py", POOLS)
    cases = {
        str(method).lower(): ({"script": "probes/p.py::pool", "args": [method]}, "PASS")
        for method in (None, "spawn", "forkserver")
    }
    workspace.expect(cases | {"manager": ({"script": "probes/p.py::manager"}, "PASS")}, **top)


def test_a_script_may_use_a_process_pool(workspace, sandbox):
    pools(workspace)


def test_a_script_may_use_a_process_pool_on_3_14(workspace, sandbox, python_314):
    pools(workspace, environment=python_314)


def test_annotations_that_only_a_type_checker_can_evaluate(workspace, python_314, tmp_path):
    subprocess.run([python_314, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    (tmp_path / "venv/lib/python3.14/site-packages/typed.py").write_text(TYPED)
    cases = {
        "default": ({"parameter": "typed.pay", "name": "retries", "equals": 3}, "PASS"),
        "absent": ({"parameter": "typed.pay", "name": "tip"}, "FAIL"),
        "stubbed": ({"parameter": "typed.stubbed", "name": "path"}, "PASS"),
        "wrapped": ({"parameter": "typed.wrapped", "name": "loud"}, "PASS"),
        "constructor": ({"parameter": "typed.Data", "name": "amount"}, "PASS"),
        "tuple": ({"parameter": "typed.Pair", "name": "amount"}, "PASS"),
        "annotated": ({"attribute": "typed.Plain.amount"}, "INCONCLUSIVE"),
    }
    for cls in ("Data", "Pair", "Keys", "MoreKeys"):
        cases[cls.lower()] = ({"field": f"typed.{cls}", "name": "amount"}, "PASS")
        cases[f"{cls.lower()}-lacks"] = ({"field": f"typed.{cls}", "name": "tip"}, "FAIL")
    workspace.expect(cases, environment=str(tmp_path / "venv"))


@only_bubblewrap
def test_a_python_that_uv_manages(workspace, sandbox, tmp_path):
    """uv links an environment to `cpython-3.N-...`, itself a link to the newest patch release."""
    real = Path(os.path.realpath(sys._base_executable))
    major, minor, patch = sys.version_info[:3]
    managed = tmp_path / ".local/share/uv/python"
    platform = f"linux-{os.uname().machine}-gnu"
    home = managed / f"cpython-{major}.{minor}.{patch}-{platform}"
    (home / "bin").mkdir(parents=True)
    python = shutil.copy(real, home / f"bin/python{major}.{minor}")
    shutil.copytree(
        Path(os.__file__).parent,
        home / f"lib/python{major}.{minor}",
        ignore=shutil.ignore_patterns(
            "site-packages", "test", "*.opt-?.pyc", "config-*", "idlelib"
        ),
    )
    for library in Path(sys.base_prefix, "lib").glob("libpython3*.so*"):
        shutil.copy(library, home / "lib")
    (managed / f"cpython-{major}.{minor}-{platform}").symlink_to(home)
    cache = tmp_path / "cache"
    workspace.env |= {"HOME": str(tmp_path), "LEDGER_CACHE_DIR": str(cache)}
    workspace.claims({"one": {"call": "math.sqrt", "args": [4], "equals": 2}})
    as_if_run_by_it = (
        f"import sys; sys._base_executable = {str(python)!r}\n"
        "from ledger.cli import main; main(['verify'])"
    )
    argv, env = [sys.executable, "-c", as_if_run_by_it], os.environ | workspace.env
    run = subprocess.run(argv, cwd=workspace.root, env=env, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    [link] = cache.glob("environments/*/bin/python")
    assert f"cpython-{major}.{minor}-" in str(link.readlink())


@only_bubblewrap
def test_certificates_that_link_elsewhere(workspace, sandbox, tmp_path):
    for folder in ("certs", "store"):
        (tmp_path / folder).mkdir()
    (tmp_path / "store/company.pem").write_text("a certificate")
    (tmp_path / "store/company.key").write_text("a key")
    (tmp_path / "current").symlink_to("store")
    (tmp_path / "certs/company.pem").symlink_to(tmp_path / "current/company.pem")
    (tmp_path / "certs/0a1b2c3d.0").symlink_to("company.pem")
    workspace.claims(
        {
            "there": {"command": ["cat", "/etc/ssl/certs/0a1b2c3d.0"], "contains": "a certificate"},
            "no-more": {"command": ["test", "!", "-e", str(tmp_path / "store/company.key")]},
        }
    )
    system = ["bwrap", "--dev-bind", "/", "/", "--bind", tmp_path / "certs", "/etc/ssl/certs"]
    argv, env = [*system, sys.executable, "-m", "ledger", "verify"], os.environ | workspace.env
    run = subprocess.run(argv, cwd=workspace.root, env=env, capture_output=True, text=True)
    assert run.returncode == 0 and "SKIPPED" not in run.stdout, run.stdout + run.stderr
