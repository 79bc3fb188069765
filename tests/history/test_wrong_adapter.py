"""The worked example of docs/over-time.md: an adapter is retracted, fixed and reviewed."""

import pytest

from support.story import Story
from support.workspace import claims_of, document_of

ADAPTER = "import demo\ndef supports(name): return {}\n"


@pytest.fixture(scope="module")
def seen(story_workspace, story_index):
    workspace, run = story_workspace, story_workspace.run
    story_index.publish("demo", "1.0", "".join(f"feature_{n} = 1\n" for n in range(11)))
    claims = {
        f"f{n}": {"script": "probes/adapter.py::supports", "args": [f"feature_{n}"]}
        for n in range(13)
    }
    workspace.claims(claims, package="demo==1.0")
    with Story() as seen:
        workspace.write("probes/adapter.py", ADAPTER.format("hasattr(demo, name) is not None"))
        seen["wrong run"] = run("verify", "--json")
        believed = workspace.log()[-1]["recorded_at"]

        seen["retraction"] = run(
            "retract", "--probe", "probes/adapter.py", "--reason", "Always true.", "--json"
        )
        seen["retracted"] = workspace.status().values()
        seen["run before the fix"] = run("verify", "--json")

        workspace.write("probes/adapter.py", ADAPTER.format("hasattr(demo, name)"))
        seen["run after the fix"] = run("verify")
        seen["corrected"] = workspace.status().values()
        seen["log"] = workspace.log("f12")

        entries = [status["entry"] for status in seen["corrected"]]
        seen["own review"] = run("replay", *entries, "--review", "Mine.")
        workspace.env["LEDGER_ACTOR"] = "second"
        seen["review"] = run("replay", *entries, "--review", "Same here.")
        seen["reviewed"] = workspace.status().values()
        seen["known then"] = workspace.status("--known-at", believed).values()
        seen["true then"] = workspace.status("--as-of", believed).values()
        seen["audit"] = run("audit")
    return seen


def verdicts(statuses):
    return [status["verdict"] for status in statuses]


def test_the_wrong_adapter_passes_everything(seen):
    assert {r["outcome"] for r in claims_of(seen["wrong run"], code=0).values()} == {"PASS"}


def test_one_retraction_voids_every_verdict_of_the_probe(seen):
    retraction = document_of(seen["retraction"])
    assert (len(retraction["entries"]), len(retraction["affected"])) == (1, 13)
    assert [(s["verdict"], s["flags"]) for s in seen["retracted"]] == [(None, ["retracted"])] * 13


def test_the_retracted_code_gives_no_new_verdict(seen):
    results = claims_of(seen["run before the fix"], code=2)
    assert {result["outcome"] for result in results.values()} == {"ERROR"}


def test_the_fix_is_reported_as_a_correction(seen):
    run = seen["run after the fix"]
    assert run.returncode == 1 and run.stdout.startswith("Corrected\nFAIL  f11")
    assert verdicts(seen["corrected"]) == ["PASS"] * 11 + ["FAIL"] * 2


def test_the_log_keeps_the_mistake_its_retraction_and_the_correction(seen):
    assert [(e["kind"], e["retracted"], e["causes"]) for e in seen["log"]] == [
        ("verdict", True, []),
        ("retraction", False, []),
        ("verdict", False, ["probe"]),
    ]


def test_nobody_reviews_their_own_verdict(seen):
    assert seen["own review"].returncode == 2 and "someone else" in seen["own review"].stderr


def test_a_second_person_reviews_it(seen):
    assert seen["review"].returncode == 0
    assert [status["flags"] for status in seen["reviewed"]] == [["reviewed"]] * 13


def test_what_was_believed_then_was_never_true(seen):
    assert verdicts(seen["known then"]) == ["PASS"] * 13
    assert verdicts(seen["true then"]) == [None] * 13


def test_the_audit_passes(seen):
    assert seen["audit"].returncode == 0, seen["audit"].stdout
