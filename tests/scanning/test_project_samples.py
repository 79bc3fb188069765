"""`scan` on published projects, against model-labelled uses of their dependencies."""

import json
import os
from functools import cache
from pathlib import Path

import pytest

from support.sdists import unpack
from support.workspace import Workspace

pytestmark = [pytest.mark.real_index, pytest.mark.xdist_group("project_samples")]
# The others have many dependencies, and take minutes to install.
CHEAP = ("rich-click==1.8.3", "flask-marshmallow==1.2.1", "pytest-html==4.1.1")
SAMPLES = [
    sample
    for sample in json.loads(Path(__file__).with_name("project_samples.json").read_text())
    if sample["project"] in CHEAP or os.environ.get("LEDGER_TEST_ALL_PROJECTS")
]


def labelled(label):
    samples = [sample for sample in SAMPLES if sample["label"] == label]
    return pytest.mark.parametrize("sample", samples, ids=lambda s: f"{s['name']}:{s['line']}")


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    @cache
    def scan_of(project):
        root = unpack(project, tmp_path_factory.mktemp("project"))
        source = next(s["file"] for s in SAMPLES if s["project"] == project).split("/")[0]
        return Workspace(root).json("scan", source)

    return scan_of


def fails(report, sample):
    """The labels name a class by its public path, which may not be the module that defines it."""
    return any(
        (use["file"], use["line"], use["outcome"]) == (sample["file"], sample["line"], "FAIL")
        and (use["at"], use["package"].lower()) == (sample["at"], sample["dependency"].lower())
        and sample["name"].split(".")[-1] in use["name"].split(".")
        for use in report["uses"]
    )


def dependency_of(report, sample):
    [found] = [
        d for d in report["dependencies"] if d["name"].lower() == sample["dependency"].lower()
    ]
    return found


@labelled("broken")
def test_a_broken_use_fails(scan, sample):
    assert fails(scan(sample["project"]), sample)


@labelled("guarded")
def test_a_guarded_use_does_not_fail(scan, sample):
    report = scan(sample["project"])
    assert dependency_of(report, sample)["outcome"] in ("PASS", "FAIL")
    assert not fails(report, sample)


def test_needs_is_the_first_release_with_every_unguarded_name(scan):
    report = scan("rich-click==1.8.3")
    assert dependency_of(report, {"dependency": "rich"})["needs"] == "12.1.0"


def test_breaks_in_is_the_first_release_without_a_name(scan):
    report = scan("flask-marshmallow==1.2.1")
    assert dependency_of(report, {"dependency": "marshmallow"})["breaks_in"] == "4.0.0"
