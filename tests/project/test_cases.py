"""Claims about real releases, from public bug reports, against the real package index."""

import json
import shutil

import pytest
import yaml

from support.paths import TESTS

pytestmark = pytest.mark.real_index
CASES = TESTS / "cases"
OUTCOMES = json.loads((CASES / "outcomes.json").read_text())


def right_outcomes(name):
    """A list stands where declining to decide is as right as the verdict."""
    known = OUTCOMES[name]
    return known if isinstance(known, list) else [known]


@pytest.mark.parametrize("file", ["packages.yaml", "readmes.yaml", "values.yaml"])
def test_every_case_has_its_known_outcome(workspace, file):
    shutil.copytree(CASES / "probes", workspace.root / "probes")
    shutil.copy(CASES / "claims" / file, workspace.root / "claims")
    claims = yaml.safe_load((CASES / "claims" / file).read_text())["claims"]

    results = workspace.verify()

    no_python = {name for name, r in results.items() if "is not installed" in r["reason"]}
    checked = [claim["id"] for claim in claims if claim["id"] not in no_python]
    wrong = {
        name: f"{results[name]['outcome']}: {results[name]['reason']}"
        for name in checked
        if results[name]["outcome"] not in right_outcomes(name)
    }
    assert not wrong, json.dumps(wrong, indent=2)
    if no_python:
        pytest.skip(f"the rest passed, but {len(no_python)} cases need Python 3.8 or 3.9")


def test_awkward_shapes_in_real_packages(workspace):
    def on(package, outcome, **probe):
        return {"package": package, "probe": probe}, outcome

    old, new, classifier = "pydantic==1.10.13", "pydantic==2.10.6", "Programming Language :: Python"
    workspace.expect(
        {
            "re-exported": on(
                new, "PASS", call="pydantic.AnyUrl", args=["x"], raises="pydantic.ValidationError"
            ),
            "alias": on(new, "PASS", call="os.rmdir", args=["absent"], raises="IOError"),
            "removal-shim": on(new, "PASS", attribute="pydantic.NoneStr", exists=False),
            "compiled-instance": on(
                old, "INCONCLUSIVE", attribute="pydantic.decorator.ValidatedFunction.raw_function"
            ),
            "compiled-absent": on(
                old, "FAIL", attribute="pydantic.decorator.ValidatedFunction.gone"
            ),
            "compiled-method": on(old, "ERROR", call="pydantic.BaseModel.dict"),
            "namespace": on("jaraco.functools==4.0.1", "INCONCLUSIVE", attribute="jaraco.context"),
            "fragment": on(
                "packaging==24.1", "FAIL", metadata="Classifier", contains=f"{classifier} :: 3.1"
            ),
            "whole": on(
                "packaging==24.1", "PASS", metadata="Classifier", contains="Python :: 3.12"
            ),
        }
    )
