"""Claims about real releases, from public bug reports, against the real package index."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

CASES = Path(__file__).parent / "cases"
OUTCOMES = json.loads((CASES / "outcomes.json").read_text())


@pytest.mark.parametrize("file", ["packages.yaml", "readmes.yaml"])
def test_every_case_has_its_known_outcome(workspace, file):
    shutil.copytree(CASES / "probes", workspace.root / "probes")
    shutil.copy(CASES / "claims" / file, workspace.root / "claims")
    claims = yaml.safe_load((CASES / "claims" / file).read_text())["claims"]

    results = workspace.verify()

    no_python = {name for name, r in results.items() if "is not installed" in r["reason"]}
    checked = [claim["id"] for claim in claims if claim["id"] not in no_python]
    assert {name: results[name]["outcome"] for name in checked} == {n: OUTCOMES[n] for n in checked}
    if no_python:
        pytest.skip(f"the rest passed, but {len(no_python)} cases need Python 3.9")
