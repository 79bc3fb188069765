"""`frozen/every-key` was recorded by version 0.1.0. Never record it again: mend the code."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from ledger.claims.relations import in_shard
from ledger.claims.workspace import load_workspace
from support.paths import TESTS
from support.workspace import Workspace

FROZEN = TESTS / "frozen/every-key"
EXPECTED = json.loads((FROZEN / "expected.json").read_text())
# These read only the sample's own files and a pinned release, so they can run again.
REPEATABLE = [
    *("attribute*", "parameter", "field", "docstring", "code", "metadata", "call*", "script-*"),
    *("command", "readme", "readme-package", "readback", "results*", "compare"),
]


@pytest.fixture
def sample(tmp_path):
    return Workspace(shutil.copytree(FROZEN, tmp_path / "sample"))


def test_every_claim_has_the_fingerprints_that_it_had(sample):
    found = {
        claim.id: {
            **claim.digests,
            "setup": claim.setup.key,
            "releases": claim.sweep_key("release"),
            "commits": claim.sweep_key("commit"),
        }
        for claim in load_workspace(sample.root).claims
    }
    assert found == EXPECTED["fingerprints"]


def test_every_claim_is_in_the_shard_that_it_was_in(sample):
    claims = load_workspace(sample.root).claims
    shards = [[claim.id for claim in in_shard(claims, number, 3)] for number in (1, 2, 3)]
    assert shards == EXPECTED["shards"]


def test_every_verdict_still_stands(sample):
    sample.run("audit", code=0)
    standing = {name: [s["verdict"], s["flags"], s["entry"]] for name, s in sample.status().items()}
    assert standing == EXPECTED["status"]


@pytest.mark.parametrize(
    ("claim", "ranges"),
    [
        ("call-raises", "FAIL in 21.3, PASS 22.0 to 23.0"),
        ("every-key", "FAIL in 21.3, PASS 22.0 to 23.0"),
        ("extras", "PASS 1.15.0 to 1.16.0"),
        ("readme-git", "FAIL in 47e61bba, PASS since b6a43250"),
    ],
)
def test_every_sweep_is_still_there(sample, claim, ranges):
    assert ranges in sample.run("show", claim, code=0).stdout


def test_watched_issues_are_where_they_were(sample):
    issues = sample.json("issues", code=0)["issues"]
    found = {
        issue["ref"]: [issue["state"], issue["stage"], issue["released_in"]] for issue in issues
    }
    assert found == EXPECTED["issues"]


@pytest.mark.real_index
def test_checking_again_confirms_the_recorded_entries(sample):
    results = sample.verify(*REPEATABLE)
    assert len(results) == 18
    entries = {name: result["entry"] for name, result in results.items()}
    assert entries == {name: EXPECTED["status"][name][2] for name in results}


def test_the_order_of_the_key_tables_changes_no_fingerprint(sample, tmp_path):
    program = """
import json, pathlib
from ledger.model.shapes import Struct
declare = Struct.__init__
def backwards(self, fields, *others, **named):
    declare(self, dict(reversed(fields.items())), *others, **named)
Struct.__init__ = backwards
from ledger.claims.workspace import load_workspace
print(json.dumps({c.id: c.sweep_key("release") for c in load_workspace(pathlib.Path()).claims}))
"""
    env = os.environ | {"LEDGER_CACHE_DIR": str(tmp_path / "cache")}
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=sample.root, env=env)
    expected = {name: parts["releases"] for name, parts in EXPECTED["fingerprints"].items()}
    assert json.loads(printed) == expected
