"""What is redacted from one entry leaves all of the claim's entries, past and future."""

import json

import pytest

from ledger.engine.secrets import redacted_in
from ledger.history.redacting import suspect_words, without_words
from ledger.system.scrubbing.scrubber import Scrubber
from ledger.system.scrubbing.secret_forms import HashedWords

PROBE = {"attribute": "demo.x", "contains": "a"}


def evidence(observed):
    finding = {"outcome": "PASS", "reason": "demo.x exists", "observed": observed}
    return {"outcome": "PASS", "reason": "demo.x exists", "probes": [finding], "read": {}}


def after_redacting(redacted, other):
    words = HashedWords.of(suspect_words(evidence(redacted), public="demo.x"))
    return without_words(evidence(other), Scrubber(redacted=[words]))


@pytest.mark.parametrize(
    ("redacted", "other", "left"),
    [
        ("it is swordfish.", "try (swordfish) now", "try (<secret>) now"),
        ("db://app:hunter2@db/x", "pw=hunter2", "pw=<secret>"),
        ("pw: 'a!b@c/1'", {"Key": ["a!b@c/1"]}, {"Key": ["<secret>"]}),
        ("hunter2", "my-hunter2_old", "my-<secret>_old"),
        ({"Zq8vW": 1}, {"Zq8vW": 2, "n": 3}, {"<secret>": 2, "n": 3}),
        ({"pin": 4815}, [4815, 16], ["<secret>", 16]),
        ("stdout hunter2", {"stdout": "hunter2"}, {"stdout": "<secret>"}),
        ("hunter2 in <workspace>", "nothing in <workspace>", "nothing in <workspace>"),
    ],
)
def test_the_words_of_a_redacted_output_are_found_in_another(redacted, other, left):
    assert after_redacting(redacted, other) == evidence(left)


def test_no_piece_of_a_key_is_hashed_by_itself():
    key = "3f2a9c1e-77b0-4c55-9d1a-0e6b8f21c4aa"
    assert suspect_words(evidence(key), public="demo.x") == {key}


def test_a_folder_that_is_no_ledger_has_nothing_redacted(workspace):
    workspace.write("history/runs/training.jsonl", '{"loss": 0.5}\n')
    assert redacted_in(workspace.root) == {}


def test_an_earlier_output_loses_a_key_that_it_cut_or_encoded(workspace):
    key = "sk-Zq8vW3nT5yLp0RdK"
    for text in (f"a {key[:12]} and {key.encode().hex()}", f"a {key}"):
        workspace.write("README.md", text)
        workspace.claims({"one": {"readme": "README.md", "matches": "a .*"}})
        entry = workspace.verify(code=0)["one"]["entry"]
    workspace.run("redact", entry, "--reason", "A key.", code=0)
    assert "a <secret> and <secret>" in workspace.history_text()
    assert "Zq8v" not in workspace.history_text()


@pytest.mark.slow
def test_a_redaction_covers_other_releases_past_and_future(workspace, index):
    for version, text in [("1", "a plain"), ("2", "a older hunter2"), ("3", "a login=hunter2")]:
        index.publish("demo", version, f"x = {text!r}")
    workspace.claims({"one": PROBE}, package="demo")
    workspace.run("sweep", "one", code=0)
    entry = workspace.verify(code=0)["one"]["entry"]

    workspace.run("redact", entry, "--reason", "A password.", code=0)

    assert "hunter2" not in workspace.history_text()
    assert "a plain" in workspace.history_text()
    log = json.loads(workspace.run("log", "one", "--json").stdout)
    [second] = [each["id"] for each in log["entries"] if each.get("version") == "2"]
    assert "a older <secret>" in workspace.run("show", second, code=0).stdout

    index.publish("demo", "4", "x = 'a swept db://me:hunter2@db'")
    index.publish("demo", "5", "x = 'a newer hunter2'")
    workspace.claims({"two": {"probe": PROBE, "formerly": ["one"]}}, package="demo")
    printed = [
        workspace.run(*command.split(), code=0).stdout
        for command in ("verify --json", "sweep two --refresh", "show two", "cite two", "audit")
    ]
    workspace.run("replay", second, code=0)
    workspace.run("site", "build", "--no-explorer", code=0)

    assert "a newer <secret>" in printed[2] and "a swept" in workspace.history_text()
    assert "hunter2" not in "".join(printed)
    files = [path for path in workspace.root.rglob("*") if path.is_file()]
    assert not [path for path in files if b"hunter2" in path.read_bytes()]

    workspace.run("redact", second, "--reason", "The rest too.", code=0)
    assert "older" not in workspace.history_text()
    assert "redacted: The rest too." in workspace.run("show", second, code=0).stdout
    workspace.run("audit", code=0)
