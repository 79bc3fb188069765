"""Records that scrubbing rewrote still open, and nothing run from them contradicts a verdict.

The first release recorded `frozen/over-scrubbed`, with BACKEND=python and PGPASSWORD=postgres.
"""

import shutil
import subprocess

import pytest

from ledger.history.mending import is_exact, mended_environment
from support.paths import FROZEN
from support.workspace import Workspace

REWRITTEN = ["script", "argument", "variable", "readme"]


@pytest.fixture
def sample(tmp_path):
    frozen = FROZEN / "over-scrubbed"
    return Workspace(shutil.copytree(frozen, tmp_path / "sample"))


@pytest.mark.slow
def test_it_opens_with_or_without_its_claim_files(sample):
    for _ in ("with", "without"):
        assert {claim["verdict"] for claim in sample.status().values()} == {"PASS"}
        assert "Python 3." in sample.run("show", "script", code=0).stdout
        sample.run("site", "build", "--no-explorer", code=0)
        sample.claims({"other": {"attribute": "os.sep"}})
        sample.verify()


@pytest.mark.parametrize("name", REWRITTEN)
def test_a_rewritten_probe_is_not_offered_as_a_reproduction(sample, name):
    script = sample.json("cite", name, code=0)["reproduction"]
    ran = subprocess.run(["sh", "-c", script], capture_output=True, text=True)
    assert (ran.returncode, ran.stdout) == (2, "") and "cannot be reproduced" in ran.stderr


def test_a_probe_that_was_left_alone_keeps_its_reproduction(sample):
    script = sample.json("cite", "untouched", code=0)["reproduction"]
    assert "basename" in script and "PYTHON:-python3." in script


def test_a_replay_takes_the_probe_from_the_claim_files_or_refuses(sample):
    assert sample.json("replay", "readme", code=0)["replays"][0]["agrees"]
    sample.claims({"other": {"attribute": "os.sep"}})
    for name in ("script", "readme"):
        assert "Check out the commit" in sample.run("replay", name, code=2).stderr


@pytest.mark.parametrize(
    "stored, exact",
    [
        ({"platform": "linux", "<secret>": "3.12.1", "sandbox": "process", "packages": []}, True),
        ({"platform": "<secret>", "python": "3.12.1", "sand<secret>": "x", "<secret>s": []}, True),
        ({"platform": "linux", "python": "<secret>.1", "sandbox": "x", "packages": []}, False),
        ({"platform": "linux", "<secret>": "3.12.1", "packages": ["<secret>-dateutil==2"]}, False),
        ({"platform": "linux", "<secret>": ["six==1"], "sandbox": "process"}, False),
    ],
)
def test_an_environment_is_made_again_only_if_its_python_and_pins_are_known(stored, exact):
    assert is_exact(mended_environment(stored)) is exact
