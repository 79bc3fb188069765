"""Python's notation, as the rest of the tool sees it through the Ecosystem interface."""

import os
import shutil
import sys

import pytest

from ledger.ecosystems import as_recorded, at_release, ecosystem_of
from ledger.ecosystems.python import cached_environments
from ledger.ecosystems.python.environments import PythonEnvironment
from ledger.model.claim import Claim
from ledger.model.evidence import RecordedEnvironment
from ledger.system.sandbox.processes import Processes

PYTHON = ecosystem_of("demo")
RECORDED = RecordedEnvironment(python="3.11.4", packages=("my-demo==1.2", "six==1.16.0"))


def test_versions_are_ordered_by_meaning_and_junk_comes_first():
    versions = ["1.10", "1.9", "unknown", "1.10rc1", "1.10.post1"]
    assert PYTHON.sort_versions(versions) == ["unknown", "1.9", "1.10rc1", "1.10", "1.10.post1"]


@pytest.mark.parametrize(
    ("text", "admitted"),
    [("", ["1.0", "2.0rc1", "2.0"]), (">1", ["2.0rc1", "2.0"]), ("2", ["2.0"]), ("1.*", ["1.0"])],
)
def test_a_range_is_a_specifier_or_a_bare_version(text, admitted):
    assert list(filter(PYTHON.read_range(text), ["1.0", "2.0rc1", "2.0"])) == admitted


def test_a_bad_range_says_what_to_write():
    with pytest.raises(ValueError, match="takes a specifier"):
        PYTHON.read_range("^2")


def test_pinning_a_release_keeps_the_extras():
    assert at_release(Claim({"package": "Demo[cli]>=1"}), "1.2").package == "Demo[cli]==1.2"


def test_a_replay_installs_the_recorded_pins():
    claim = Claim({"package": "My_Demo", "with": ["six"], "dependencies_as_of": "release"})
    setup = as_recorded(claim, "1.2", RECORDED).setup
    assert (setup.package, setup.extra) == ("My_Demo==1.2", ("six==1.16.0",))
    assert (setup.python, setup.as_of) == ("3.11", None)


def test_a_replay_resolves_its_control_as_it_was_declared():
    claim = Claim({"package": "my-demo", "with": ["six"], "control": {"package": "my-demo==1.0"}})
    setup = as_recorded(claim, "1.2", RECORDED).control.setup
    assert (setup.package, setup.extra, setup.python) == ("my-demo==1.0", ("six",), None)


def test_an_edit_to_the_worker_makes_a_new_copy(tmp_path, monkeypatch):
    worker = shutil.copytree(cached_environments.WORKER, tmp_path / "worker")
    monkeypatch.setattr(cached_environments, "WORKER", worker)
    environment = PythonEnvironment(sys.executable, "3", (), (), ())
    first = cached_environments.compiled_worker(environment, tmp_path / "cache", Processes())
    os.utime(worker / "launch.py", (1, 1))
    assert (
        cached_environments.compiled_worker(environment, tmp_path / "cache", Processes()) != first
    )
