"""Model-labelled statements from published packages, against what `draft` makes of them."""

import json

import pytest

from support.paths import TESTS

SAMPLES = json.loads((TESTS / "cases/documented-parameters.json").read_text())
# False, but a general rule that found them would also accuse true statements.
MISSED = {
    ("marshmallow.fields.Url", "default"),  # behind **kwargs
    ("marshmallow.fields.Email", "args"),  # behind **kwargs
    ("rich.console.Console.control", "control_codes"),  # behind *args
    ("boltons.mboxutils.mbox_readonlydir", "maxmem"),  # has a unit
}


def is_public(sample):
    return not any(p.startswith("_") and p != "__init__" for p in sample["target"].split("."))


def outcome_of(sample, claims):
    """`draft` may use a shorter path, such as click.Context for click.core.Context."""
    parts = sample["target"].split(".")
    same = [
        claim
        for claim in claims
        if (claim["kind"], claim["name"]) == (sample["kind"], sample["parameter"])
        and claim["target"].endswith(f".{parts[-1]}")
        and set(claim["target"].split(".")) <= set(parts)
    ]
    return max(same, key=lambda claim: len(claim["target"]))["outcome"] if same else None


@pytest.mark.real_index
@pytest.mark.parametrize("package", sorted({sample["package"] for sample in SAMPLES}))
def test_only_the_false_statements_fail(workspace, package):
    claims = workspace.json("draft", package)["claims"]
    assert any(claim["outcome"] == "PASS" for claim in claims)
    wrong = []
    for sample in SAMPLES:
        is_false = sample["label"] == "false"
        if sample["package"] != package or (is_false and not is_public(sample)):
            continue
        should_fail = is_false and (sample["target"], sample["parameter"]) not in MISSED
        if (outcome_of(sample, claims) == "FAIL") != should_fail:
            wrong.append(sample)
    assert not wrong
