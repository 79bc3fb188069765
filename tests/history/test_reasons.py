"""The reasons of skips and errors are kept where `redact` can reach them."""

import pytest

LEAKING = """
def check():
    raise RuntimeError("no login with " + "2retnuh"[::-1])
"""
SCRIPT = {"script": "probes/p.py::check"}


@pytest.mark.slow
def test_the_reason_of_an_error_is_redacted_and_does_not_come_back(workspace):
    workspace.write("probes/p.py", LEAKING)
    workspace.claims({"one": SCRIPT})
    workspace.verify(code=2)
    assert "hunter2" in workspace.status()["one"]["last_reason"]

    workspace.run("redact", "one", "--reason", "A password.", code=0)
    assert "A password." in workspace.status()["one"]["last_reason"]
    workspace.write("probes/p.py", LEAKING.replace("no login with", "again no"))
    workspace.verify(code=2)

    assert "hunter2" not in workspace.history_text()
    status = workspace.status()["one"]
    assert status["last_outcome"] == "ERROR" and "again no <secret>" in status["last_reason"]
    for command in ("audit", "log", "show one", "site build --no-explorer"):
        workspace.run(*command.split(), code=0)


@pytest.mark.slow
def test_claims_that_share_a_reason_are_each_covered(workspace):
    workspace.write("probes/p.py", LEAKING)
    workspace.claims(dict.fromkeys(("one", "two", "three"), SCRIPT))
    workspace.verify(code=2)
    workspace.run("redact", "one", "two", "--reason", "A password.", code=0)
    workspace.run("redact", "three", "--reason", "A password.", code=0)
    workspace.write("probes/p.py", LEAKING.replace("no login with", "again no"))
    assert all("again no <secret>" in each["reason"] for each in workspace.verify().values())
    assert "hunter2" not in workspace.history_text()


def test_the_reasons_in_a_sweep_are_redacted_and_the_sweep_stays(workspace, index):
    index.publish("demo", "1.0", {"demo.py": "raise RuntimeError('hunter' + '2')"})
    index.publish("demo", "2.0", {"demo.py": "x = 1"})
    workspace.claims({"one": {"attribute": "demo.x"}}, package="demo")
    workspace.run("sweep", "one")
    assert "hunter2" in workspace.run("show", "one", "--json").stdout

    workspace.run("redact", "one", "--reason", "A password.", code=0)

    assert "hunter2" not in workspace.history_text()
    assert "PASS since 2.0" in workspace.run("show", "one", code=0).stdout
    workspace.run("audit", code=0)


def test_the_reason_that_an_issue_was_not_read_is_redacted(workspace):
    workspace.write("claims/all.yaml", "watch:\n  - issue: acme/demo#1\n")
    workspace.run("verify")
    [blob] = [b for b in workspace.root.glob("history/blobs/*/*") if b.read_text()[0] == '"']
    workspace.run("redact", "Acme/demo#1", "--reason", "A host's name.", code=0)
    assert not blob.exists()
    workspace.run("audit", code=0)


def test_a_run_with_the_same_skips_as_the_last_stays_small(workspace):
    needy = {"probe": {"attribute": "os.sep"}}
    workspace.claims({f"c{n}": needy | {"needs": {"env": [f"UNSET_{n}"]}} for n in range(80)})
    workspace.verify()
    before = len(workspace.history_text())
    assert {claim["outcome"] for claim in workspace.verify().values()} == {"SKIPPED"}
    assert 0 < len(workspace.history_text()) - before < 1000
