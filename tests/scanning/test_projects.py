"""`scan` on small projects with real dependencies. `expected.json` says what each must give."""

import json
import shutil
from pathlib import Path

import pytest

from support.workspace import Workspace

pytestmark = pytest.mark.real_index
PROJECTS = Path(__file__).with_name("projects")
EXPECTED = json.loads((PROJECTS / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_a_project_gets_its_findings(name, tmp_path):
    expected = EXPECTED[name]
    root = shutil.copytree(PROJECTS / name, tmp_path / name)
    report = Workspace(root).json("scan", ".", code=expected["exit"])

    if "lines" in expected:
        failed = {use["line"] for use in report["uses"] if use["outcome"] == "FAIL"}
        assert sorted(failed) == expected["lines"]
    if "breaks_in" in expected:
        assert [each["breaks_in"] for each in report["dependencies"]] == [expected["breaks_in"]]
    if "notice" in expected:
        assert expected["notice"] in [notice["kind"] for notice in report["notices"]]
