"""`scan` across real upgrades.

The first line of each file in `upgrades/` names a package and two releases. `truth.json` says what
each function did when it was run on both. A third of the files are scanned, or all of them with
LEDGER_TEST_ALL_PROJECTS=1.
"""

import ast
import json
import os
from pathlib import Path

import pytest

from support.workspace import Workspace

UPGRADES = Path(__file__).with_name("upgrades")
TRUTH = json.loads((UPGRADES / "truth.json").read_text())
# The files to scan, and how many breaks and deprecations must be found in them.
if os.environ.get("LEDGER_TEST_ALL_PROJECTS"):
    FILES, LEAST_BREAKS, LEAST_DEPRECATIONS = sorted(UPGRADES.glob("uses_*.py")), 39, 6
else:
    CHEAP = ("click", "marshmallow", "urllib3", "werkzeug")
    FILES, LEAST_BREAKS, LEAST_DEPRECATIONS = [UPGRADES / f"uses_{n}.py" for n in CHEAP], 20, 2


def cases_that_are(truth):
    packages = {file.read_text().split()[1] for file in FILES}
    return {case for case in TRUTH if TRUTH[case] == truth and case.split(":")[0] in packages}


def scan(file, root):
    """The cases in this file that fail, and those with a notice of deprecation."""
    source = file.read_text()
    _, package, old, new = source.splitlines()[0].split()
    project = Workspace(root)
    project.write("app.py", source)
    project.write("requirements.txt", f"{package}>={old},<={new}\n")
    report = project.json("scan", ".")
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    names = {n: each.name for each in functions for n in range(each.lineno, each.end_lineno + 1)}

    def case(finding):
        return f"{package}:{names.get(finding['line'], finding['line'])}"

    fails = [use for use in report["uses"] if use["outcome"] == "FAIL"]
    assert [use for use in fails if use["at"] == "floor"] == [], "all of it runs on the old release"
    notices = [notice for notice in report["notices"] if notice["kind"] == "deprecated"]
    return set(map(case, fails)), set(map(case, notices))


@pytest.mark.real_index
def test_most_breaks_and_deprecations_are_found_with_no_false_alarm(tmp_path):
    failed, noticed = set(), set()
    for file in FILES:
        fails, notices = scan(file, tmp_path / file.stem)
        failed |= fails
        noticed |= notices
    breaks, deprecated = cases_that_are("breaks"), cases_that_are("deprecated")
    assert failed <= breaks
    assert len(failed) >= LEAST_BREAKS, f"missed: {sorted(breaks - failed)}"
    assert len(noticed & deprecated) >= LEAST_DEPRECATIONS, (
        f"missed: {sorted(deprecated - noticed)}"
    )
