"""What `verify` records, and what it reports."""

import base64
import json
import signal
import time
import urllib.parse
import uuid

import rfc8785
from hypothesis import given
from hypothesis import strategies as st

from ledger.history.store.journal import identify
from ledger.model.values import clip, sha256
from ledger.system.scrubbing.scrubber import Scrubber
from support.processes import processes_with

README = {"readme": "README.md", "contains": "fast"}


def test_an_unchanged_run_confirms_and_adds_no_entry(workspace):
    workspace.write("README.md", "fast")
    workspace.claims({f"c{n}": README for n in range(50)} | {"idle": {"probe": None}})
    first = workspace.verify(code=0)
    before = workspace.status()
    workspace.verify("c1", code=0)
    second = workspace.verify(code=0)

    assert first["c0"]["changed"] and not second["c0"]["changed"]
    assert first["idle"]["outcome"] == "UNCHECKED"
    assert first["c0"]["entry"] == second["c0"]["entry"] and len(workspace.log()) == 50
    assert workspace.status()["c0"]["verified_at"] > before["c0"]["verified_at"]
    assert min(path.stat().st_size for path in workspace.run_files()) < 700


def test_an_edit_voids_the_verdict_but_a_new_expectation_does_not(workspace):
    workspace.write("README.md", "fast")
    workspace.claims({"one": README})
    workspace.verify(code=0)
    workspace.claims({"one": {"probe": README, "expect": "FAIL", "tags": ["a"]}})
    assert workspace.status()["one"]["verdict"] == "PASS"
    assert not workspace.verify(code=1)["one"]["changed"]
    workspace.claims({"one": README | {"contains": "slow"}})
    status = workspace.status()["one"]
    assert (status["verdict"], status["flags"]) == (None, ["edited"])


def test_an_error_leaves_the_verdict_standing_and_wins_the_exit_status(workspace):
    readme = workspace.write("README.md", "fast")
    workspace.claims({"one": README, "two": {"attribute": "json.gone"}})
    workspace.verify(code=1)
    readme.unlink()
    workspace.verify(code=2)
    status = workspace.status()["one"]
    assert (status["verdict"], status["last_outcome"], status["flags"]) == (
        "PASS",
        "ERROR",
        ["erroring"],
    )


def test_selection_and_no_record(workspace):
    workspace.write("README.md", "fast")
    workspace.claims(
        {
            "a-1": {"probe": README, "tags": ["x"]},
            "a-2": README,
            "b": {"probe": README, "vendor": "V"},
        }
    )
    for selection, chosen in [("a-*", ["a-1", "a-2"]), ("--tag=x", ["a-1"]), ("--vendor=v", ["b"])]:
        assert list(workspace.verify(selection, "--no-record", code=0)) == chosen
    assert 'Did you mean "a-1"' in workspace.run("verify", "b", "a-11", code=2).stderr
    workspace.run("verify", "--tag=none", code=2)
    assert not (workspace.root / "history").exists()


def test_the_report_leads_with_changes_and_keeps_vendor_text_inert(workspace):
    workspace.write("README.md", "fast")
    workspace.write("probes/p.py", "def f(): raise ValueError('\\x1b]0;title\\x07 \\ud800')")
    workspace.claims(
        {"calm": {"attribute": "os.sep"}, "loud": {"script": "probes/p.py::f"}, "moves": README}
    )
    workspace.run("verify")
    workspace.write("README.md", "slow")
    report = workspace.run("verify", code=2).stdout
    assert report.startswith("Changed\nFAIL  moves") and "cause: subject" in report
    entry = workspace.log("moves")[0]["id"]
    assert "fast" in workspace.run("show", entry[:7], code=0).stdout
    for command in (["status"], ["log"], ["show", "loud"]):
        report += workspace.run(*command, code=0).stdout
    assert "\x1b" not in report and "\x07" not in report


def test_ctrl_c_stops_every_probe_and_keeps_what_finished(workspace):
    mark = uuid.uuid4().hex
    sleeper = {"command": ["python", "-c", "import time; time.sleep(600)", mark]}
    workspace.claims({"quick": {"attribute": "os.sep"}, "slow": sleeper, "queued": sleeper})
    run = workspace.start("verify", "--jobs=1", preexec_fn=lambda: signal.signal(2, signal.SIG_DFL))
    while not processes_with(mark):
        assert run.poll() is None
        time.sleep(0.05)
    run.send_signal(signal.SIGINT)
    assert "Interrupted" in run.communicate(timeout=60)[0] and run.returncode == 130
    assert [s["last_outcome"] for s in workspace.status().values()] == ["PASS", None, None]
    assert not processes_with(mark)


def test_secrets_and_local_details_reach_neither_report_nor_history(workspace, index, tmp_path):
    secret = "s3cr/et+ value&more"
    index.publish("demo", "1.0")
    workspace.env |= {
        "KEY": secret,
        "UV_DEFAULT_INDEX": index.address.replace("//", "//me:hunter22@"),
    }
    workspace.write(
        "probes/p.py",
        """
        import base64, os, urllib.parse, demo
        def leaks():
            key = os.environ["KEY"]
            encoded = [urllib.parse.quote_plus(key), base64.b64encode(b"u:" + key.encode())]
            return ["x" * 150 + key, *encoded, os.getcwd(), demo.__file__]
        def raises(): raise ValueError(leaks())
        """,
    )
    probes = {
        "a": {"script": "probes/p.py::leaks", "equals": 1},
        "b": {"script": "probes/p.py::raises"},
    }
    absent = {"probe": {"attribute": "x"}, "package": "absent"}
    workspace.claims(probes | {"c": absent}, package="demo", needs={"env": ["KEY"]})
    text = workspace.run("verify", code=2).stdout + workspace.history_text()
    encoded = base64.b64encode(f"u:{secret}".encode()).decode()[4:-4]
    local = [str(tmp_path.parent.parent), "ledger-probe-", str(index.port), "hunter22"]
    assert "<secret>" in text
    for leak in [secret[:8], urllib.parse.quote_plus(secret), encoded, *local]:
        assert leak not in text


@given(
    st.text("abcXYZ019+/= &%", min_size=12, max_size=40).filter(lambda s: s == " ".join(s.split())),
    st.text("uv:", max_size=5),
    st.integers(9, 11),
)
def test_a_secret_is_scrubbed_however_it_is_wrapped_or_cut(secret, prefix, kept):
    scrub = Scrubber([secret], {}, "/scratch")
    for text in (secret, urllib.parse.quote(secret), clip(secret, kept)):
        assert scrub(f"({text})").replace("…", "") == "(<secret>)"
    assert "<secret>" in scrub(base64.b64encode(f"{prefix}{secret}!".encode()).decode())


RECORDS = st.dictionaries(
    st.text("abcdefgh-_.#/ ", min_size=1),
    st.recursive(
        st.none() | st.booleans() | st.integers(0, 2**53 - 1) | st.text(),
        # Without bounds, nearly all the time goes on drawing values that are too large to use.
        lambda inner: st.lists(inner, max_size=3),
        max_leaves=8,
    ),
    max_size=6,
)


@given(RECORDS)
def test_ids_are_hashes_of_rfc_8785_json(record):
    assert identify(record) == sha256(rfc8785.dumps(record))


def test_a_newer_format_is_refused(workspace):
    workspace.claims({"one": {"attribute": "os.sep"}})
    workspace.write("history/runs/2030-01/next.jsonl", json.dumps({"format": 2}))
    assert "Upgrade vendor-ledger" in workspace.run("verify", code=2).stderr


def test_the_closing_line_does_not_reassure_beside_an_error(workspace):
    workspace.write("README.md", "fast")
    fast = {"readme": "README.md", "contains": "fast"}
    workspace.claims({"fine": fast, "broken": fast | {"readme": "GONE.md"}})
    output = workspace.run("verify", code=2).stdout
    assert output.endswith("1 could not be checked; 1 new entry.\n")
    assert "Every verdict" not in output
