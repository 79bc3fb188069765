import time

import pytest

README = {"readme": "README.md", "contains": "fast"}


def flags(workspace, *arguments):
    return {name: (s["verdict"], s["flags"]) for name, s in workspace.status(*arguments).items()}


def verdicts(workspace, *arguments):
    return [status["verdict"] for status in workspace.status(*arguments).values()]


@pytest.mark.slow
def test_a_change_stays_true_for_its_time_and_an_older_verdict_never_returns(workspace):
    workspace.claims({"one": README})
    for text in ("fast", "slow"):
        workspace.write("README.md", text)
        workspace.verify()
    first, second = workspace.log()
    assert verdicts(workspace, "--as-of", first["recorded_at"]) == ["PASS"]
    assert verdicts(workspace, "--as-of", "2020-01-01") == [None]

    [retraction] = workspace.json("retract", second["id"][:8], "--reason", "Oops.")["entries"]
    assert flags(workspace) == {"one": (None, ["retracted"])}
    workspace.run("retract", retraction, "--reason", "It was right.", code=0)
    assert flags(workspace) == {"one": ("FAIL", [])}
    assert (
        "is a claim, not an entry" in workspace.run("retract", "one", "--reason=x", code=2).stderr
    )


def test_renaming_removing_and_retiring_keep_the_history(workspace):
    workspace.write("README.md", "fast")
    workspace.claims({"old": README, "gone": README})
    entry = workspace.verify()["old"]["entry"]
    workspace.claims({"new": {"probe": README, "formerly": ["old"]}})
    assert flags(workspace) == {"new": ("PASS", []), "gone": ("PASS", ["missing"])}
    assert workspace.verify(code=0)["new"]["entry"] == entry
    assert workspace.log("old") == workspace.log("new") != []

    workspace.run("retire", "gone", "--reason", "No longer used.", code=0)
    [retirement] = workspace.json("retire", "new", "--reason", "Done.")["entries"]
    assert {tuple(found) for _, found in flags(workspace).values()} == {("retired",)}
    workspace.run("verify", code=2)
    workspace.run("retract", retirement, "--reason", "Needed after all.", code=0)
    workspace.run("verify", code=0)


def test_a_redacted_output_is_gone_for_good_and_the_audit_passes(workspace):
    workspace.write("README.md", "fast, and the password is swordfish")
    workspace.claims({"one": README | {"matches": "sword.*"}})
    entry = workspace.verify()["one"]["entry"]
    assert "swordfish" in workspace.history_text()
    workspace.run("redact", entry, "--reason", "A password.", code=0)
    workspace.claims({"one": {"probe": README | {"matches": "sword.*"}, "says": "Reworded."}})
    assert workspace.verify()["one"]["changed"]
    assert "swordfish" not in workspace.history_text()
    assert "redacted: A password." in workspace.run("show", entry, code=0).stdout
    workspace.run("audit", code=0)


def test_dependencies_run_first_and_undermine(workspace):
    workspace.write("README.md", "fast")
    sound = {"attribute": "os.sep"}
    chain = {
        "top": {"probe": sound, "depends_on": "mid"},
        "mid": {"probe": sound, "depends_on": "base"},
    }
    workspace.claims({**chain, "base": README, "apart": sound})
    assert list(workspace.verify("top", code=0)) == ["top", "mid", "base"]
    workspace.write("README.md", "slow")
    assert [r["outcome"] for r in workspace.verify("top").values()] == [
        "SKIPPED",
        "SKIPPED",
        "FAIL",
    ]
    assert flags(workspace)["top"] == ("PASS", ["undermined"])

    workspace.claims({**chain, "base": {"probe": README, "depends_on": ["top", "typo"]}})
    mistakes = workspace.run("check", code=2).stderr
    assert "in a circle" in mistakes and 'no claim "typo"' in mistakes


@pytest.mark.parametrize(("state", "stale"), [("open", [8, 31]), ("closed", [31]), ("merged", [])])
def test_default_shelf_lives(workspace, github, index, state, stale):
    from datetime import date, timedelta

    from support.github import serve_pull_request

    serve_pull_request(github, "a/b#1", state)
    index.publish("demo", "1", readme="fast")
    described = {"readme": "package", "contains": "fast"}
    releases = {
        name: {"probe": described, "package": p}
        for name, p in [("pin", "demo==1"), ("new", "demo")]
    }
    workspace.claims({"pr": {"pull_request": "a/b#1", "state": state}, **releases})
    workspace.verify(code=0)
    for days in (5, 8, 31):
        then = workspace.status("--as-of", date.today() + timedelta(days + (days > 5)))
        found = {name for name, status in then.items() if "stale" in status["flags"]}
        assert found == {name for name, due in [("pr", days in stale), ("new", days > 30)] if due}


def test_verify_stale_runs_only_what_is_due(workspace):
    workspace.write("README.md", "fast")
    claims = {"fresh": README, "edited": README}
    workspace.claims(claims)
    workspace.verify()
    assert "Nothing is stale" in workspace.run("verify", "--stale", code=0).stdout
    claims |= {"brief": {"probe": README, "shelf_life": "1s"}, "broken": README | {"readme": "x"}}
    workspace.claims(claims)
    workspace.verify()
    time.sleep(1.1)
    workspace.claims(claims | {"edited": README | {"contains": "f"}, "new": README})
    assert list(workspace.verify("--stale")) == ["edited", "brief", "broken", "new"]


def test_a_quote_that_is_gone_is_withdrawn(workspace):
    quoting = {"probe": {"attribute": "os.sep"}, "source": {"readme": "README.md", "quote": "fast"}}
    workspace.claims({"quoting": quoting})
    for text in ("fast", "slow"):
        workspace.write("README.md", text)
        workspace.verify()
    assert flags(workspace) == {"quoting": ("PASS", ["withdrawn"])}


def test_a_change_that_nothing_explains_is_flaky(workspace):
    workspace.write("probes/p.py", "import os\ndef f(): return os.environ['COIN'] == 'heads'")
    workspace.claims({"coin": {"script": "probes/p.py::f"}}, needs={"env": ["COIN"]})
    for side in ("heads", "tails"):
        workspace.env["COIN"] = side
        workspace.verify()
    assert flags(workspace) == {"coin": ("FAIL", ["flaky"])}
    assert workspace.log("coin")[-1]["causes"] == ["unexplained"]


def test_replay_uses_the_recorded_pins_and_source(workspace, index):
    index.publish("helper", "1", "OK = True")
    index.publish("demo", "1", requires=["helper"])
    script = workspace.write("probes/p.py", "import helper\ndef f(): return helper.OK")
    readme = workspace.write("README.md", "fast")
    workspace.claims({"one": {"script": "probes/p.py::f"}, "file": README}, package="demo")
    results = workspace.verify(code=0)
    index.publish("helper", "2", "OK = False")
    index.publish("demo", "2", requires=["helper"])
    script.unlink()
    readme.write_text("slow")
    (workspace.root / "claims/all.yaml").unlink()
    workspace.run("replay", results["one"]["entry"], code=0)
    assert "not what it was" in workspace.run("replay", results["file"]["entry"], code=2).stdout


def test_a_replay_that_disagrees_exits_with_1_and_is_no_endorsement(workspace, github):
    from support.github import serve_issue

    serve_issue(github, "a/b#1")
    workspace.claims({"one": {"issue": "a/b#1", "state": "open"}})
    entry = workspace.verify()["one"]["entry"]
    serve_issue(github, "a/b#1", "closed")
    workspace.env["LEDGER_ACTOR"] = "second"
    assert "contradicts" in workspace.run("replay", entry, "--review", "Not for me.", code=1).stdout
    assert flags(workspace) == {"one": ("PASS", [])}
