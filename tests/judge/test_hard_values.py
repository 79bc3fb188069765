"""A pattern that backtracks, or a value without end, costs one claim and never the run."""

import re
import signal
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.judge.values.figures import states
from ledger.judge.verdicts import judge
from ledger.model.matchers import Matchers
from ledger.model.observation import Seen
from ledger.model.probe_options import Narrowing
from ledger.readers.documents.document import Document
from ledger.readers.documents.rendering import markup_of

BACKTRACKS = r"(\w+\s?)+ faster"
SENTENCE = "This library parses large documents with remarkably little memory and no fuss."


def test_a_pattern_that_backtracks_is_that_claims_error(workspace, index):
    index.publish("demo", "1.0", f"# {SENTENCE}")
    workspace.write("README.md", SENTENCE)
    workspace.write("long.md", f"much faster. {SENTENCE * 60}")
    slow = {
        "readme": {"readme": "README.md"},
        "excerpt": {"readme": "long.md"},
        "code": {"code": "demo"},
    }
    cases = {
        name: ({"probe": probe | {"matches": BACKTRACKS}, "timeout": 0.5}, "ERROR")
        for name, probe in slow.items()
    }
    cases["sound"] = ({"readme": "README.md", "matches": "no fuss"}, "PASS")
    results = workspace.expect(cases, package="demo")
    assert all("did not finish within 0.5 s" in results[name]["reason"] for name in slow)


def test_ctrl_c_is_heard_while_a_pattern_backtracks(workspace):
    workspace.write("README.md", SENTENCE)
    stuck = {"probe": {"readme": "README.md", "matches": BACKTRACKS}, "timeout": 300}
    workspace.claims({"done": {"readme": "README.md", "contains": "fuss"}, "stuck": stuck})
    with workspace.start("verify", "--jobs", "1") as process:
        try:
            deadline = time.monotonic() + 60
            while not workspace.run_files() and time.monotonic() < deadline:
                time.sleep(0.1)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
        finally:
            process.kill()
    assert [entry["claim"] for entry in workspace.log()] == ["done"]


@given(
    st.sampled_from(
        [r"(?i)ß|\bA", r"(?<=a)\w*?$", r"(a|b)\1", r"^\s*$", "[[:a:]]", "😀.", "\ud800"]
    ),
    st.text(st.sampled_from("abA ß\n:]😀\ud800"), max_size=12),
)
@pytest.mark.filterwarnings("ignore:Possible nested set")
def test_a_pattern_means_what_it_does_in_re(pattern, text):
    from ledger.system.patterns import spans_of

    assert spans_of(pattern, text, 99) == [found.span() for found in re.finditer(pattern, text)]


def test_long_runs_of_one_sign_do_not_stall_our_own_patterns():
    """Each of these takes many minutes where a pattern is quadratic."""
    long = 400_000
    assert judge(Seen("it", "1" * long + "x"), Matchers(at_least=1)).outcome == "INCONCLUSIVE"
    assert not states("1" * long + ".1.1", "5")
    assert not states("1 ± 1" + ",111" * (long // 4), "5")
    assert markup_of("](" * long, "README") == "rst"
    assert Document(f"<pre>a{' ' * long}b</pre>", "html").places(Narrowing())[0].endswith(" b")


@pytest.mark.slow
def test_a_deeply_nested_value_is_that_claims_error(workspace):
    workspace.write(
        "probes/p.py",
        """
        import json
        def nested(depth): return json.loads("[" * depth + "]" * depth)
        """,
    )

    def printed(depth, **matchers):
        return {"command": ["python", "-c", f"print('[' * {depth} + ']' * {depth})"], **matchers}

    results = workspace.expect(
        {
            "command": (printed(400), "ERROR"),
            "searched": (printed(400, contains="[["), "ERROR"),
            "beyond-json": (printed(5000, path="json", equals=1), "ERROR"),
            "script": ({"script": "probes/p.py::nested", "args": [400], "equals": 1}, "ERROR"),
            "within-the-limit": (printed(199), "PASS"),
        }
    )
    assert "levels" in results["command"]["reason"]
    workspace.run("show", "within-the-limit", code=0)
    workspace.run("site", "build", code=0)
