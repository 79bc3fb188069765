"""`doctest` and `example` on published packages, against model-labelled steps of their examples."""

import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.real_index
SAMPLES = json.loads(Path(__file__).with_name("example_samples.json").read_text())


def probe_of(sample):
    if sample["kind"] == "doctest":
        return {"doctest": sample["target"]}
    # These two are not word for word as their READMEs have them.
    if sample["target"] in ("tabulate", "loguru"):
        return {"example": "package", "near": sample["documented"].split("\n")[0][4:]}
    return {"example": "package", "near": sample["documented"]}


@pytest.fixture(scope="module")
def results(story_workspace):
    story_workspace.claims(
        {f"s{n}": {"package": s["package"], "probe": probe_of(s)} for n, s in enumerate(SAMPLES)}
    )
    return story_workspace.verify()


@pytest.mark.parametrize("number", range(len(SAMPLES)), ids=lambda n: SAMPLES[n]["target"])
def test_only_false_samples_fail(results, number):
    sample, result = SAMPLES[number], results[f"s{number}"]
    assert " ran" in result["reason"] or "`" in result["reason"], "no example was found"
    if sample["label"] != "false":
        assert result["outcome"] in ("PASS", "INCONCLUSIVE"), result["reason"]
    elif sample["why"].startswith("With the same instant fixed"):
        # It shows only with the clock stopped.
        assert result["outcome"] == "INCONCLUSIVE"
    else:
        assert result["outcome"] == "FAIL", result["reason"]
