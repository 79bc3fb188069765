"""`cite` verifies and finds the range where that is still to do, and titles what it found."""

from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ledger.model.claim import Claim
from ledger.model.evidence import Evidence, Finding
from ledger.model.outcome import Outcome
from ledger.model.range_search import MOST_TRIED, next_release
from ledger.model.sweep import Point, Sweep
from ledger.publish.markdown import prose_with_code
from ledger.publish.titles import range_of, title_of

OUTCOMES = {"P": Outcome.PASS, "F": Outcome.FAIL, "E": Outcome.ERROR, ".": None}


def fault_at(release, quoted=None):
    return SimpleNamespace(verdict=Outcome.FAIL, release=release, version=release, quoted=quoted)


def points(letters):
    return [Point(str(n), outcome=OUTCOMES[letter]) for n, letter in enumerate(letters)]


def searched(truth, cited):
    seen = ["."] * len(truth)
    seen[cited] = "F"
    while version := next_release(points(seen), fault_at(str(cited))):
        seen[int(version)] = truth[int(version)]
    return "".join(seen)


@pytest.mark.parametrize(
    ("truth", "cited", "most", "said"),
    [
        ("F", 0, 1, "Affected: 0."),
        ("PPFP", 2, 3, "Affected: 2. Not affected: 1; 3."),
        ("F" * 500, 499, 11, "Affected: 0 to 499 (11 of these 500 releases tried)."),
        ("P" * 300 + "F" * 200, 499, 17, "Affected: 300 to 499 ("),
        ("F" * 490 + "PPP" + "F" * 7, 495, 7, "Affected: 493 to 499 ("),
        ("P" * 9 + "F" * 5 + "P" * 300, 10, 12, "Affected: 9 to 13 ("),
        ("PPPEFF", 5, 4, "Affected: 4 to 5. Not affected: 1. Undecided: 3."),
    ],
)
def test_few_releases_find_the_ends_of_a_fault(truth, cited, most, said):
    seen = searched(truth, cited)
    assert len(seen) - seen.count(".") <= most
    sweep = Sweep(Claim({}), "release", points(seen))
    assert range_of(fault_at(str(cited)), sweep).startswith(said)


@given(st.text("PFE", max_size=150), st.text("PFE", max_size=150))
def test_any_search_ends_within_its_budget(before, after):
    seen = searched(f"{before}F{after}", len(before))
    assert len(seen) - seen.count(".") <= MOST_TRIED and seen[-1] != "."


def test_a_narrow_sweep_names_its_untried_edges():
    said = range_of(fault_at("1"), Sweep(Claim({}), "release", points(".FF.")))
    assert said == "Affected: 1 to 2. Not tried: before 1; after 2."


def test_a_release_without_the_quoted_words_is_not_affected():
    line = [Point(str(n), outcome=Outcome.FAIL, quoted=n == 0) for n in range(2)]
    said = range_of(fault_at("0", quoted=True), Sweep(Claim({}), "release", line))
    assert said == "Affected: 0. Not affected: 1."


KEYWORD = {"parameter": "demo.tools.Runner", "name": "mix"}


@pytest.mark.parametrize(
    ("probe", "seen", "releases", "title"),
    [
        (KEYWORD, {}, "PF", "`Runner` no longer takes `mix` in 1"),
        (KEYWORD, {}, "EFP", "`Runner` does not take `mix` in 1"),
        (KEYWORD, {"is_indirect": True}, "", "`Runner` does not declare `mix` in 1"),
        (KEYWORD | {"documented": True}, {}, "", "`Runner` documents `mix`, which it does not"),
        (KEYWORD | {"equals": 1}, {"observed": None}, "", "`mix` of `Runner` defaults to `None`"),
        (KEYWORD | {"equals": 1}, {"observed": "<A>"}, "", "`mix` of `Runner` does not default"),
        (KEYWORD | {"exists": False}, {}, "PF", "“It is so” no longer holds in demo 1"),
        (KEYWORD, {"details": {"exception": "OSError"}}, "", "“It is so” does not hold in demo 1"),
        ({"attribute": "demo.A"}, {}, "PF", "`demo.A` no longer exists in 1"),
        ({"attribute": "demo.A", "equals": 1}, {"observed": 2}, "", "“It is so” does not hold"),
        ({"attribute": "demo#a"}, {}, "", '`import("demo")` does not give `a` in 1'),
        ({"field": "demo.A", "name": "b"}, {}, "", "`A` does not declare the field `b`"),
        ({"arguments": "demo.f"}, {}, "", "`demo.f` does not take a call with no arguments"),
        ({"call": "demo.f", "raises": "E"}, {}, "PF", "A call of `demo.f` no longer raises `E`"),
        ({"override": "demo.A.f", "signature": "self"}, {}, "", "An override that takes `self`"),
        ({"subclass": "demo.A"}, {}, "PF", "A subclass of `A` that defines nothing can no longer"),
        ({"doctest": "demo.f"}, {}, "", "An example in the docstring of `demo.f` does not work"),
        ({"example": "package"}, {}, "", "An example in the README does not work"),
    ],
)
def test_a_title_states_the_fault(probe, seen, releases, title, monkeypatch):
    monkeypatch.setattr("ledger.publish.titles.subject_of", lambda entry, claim: "demo 1")
    claim = Claim({"says": "It is so.", "package": "demo", "probe": [probe]})
    evidence = Evidence(probes=(Finding(outcome="FAIL", **seen),))
    sweep = Sweep(claim, "release", points(releases))
    assert title_of(fault_at("1"), claim, evidence, sweep).startswith(title)


@given(st.text("@#`*_<>&[]()\\! a1\n:/"))
def test_a_title_holds_nothing_but_text_and_code(text):
    (_, heading, _) = MarkdownIt().parse(f"### x {prose_with_code(text)}")
    assert {token.type for token in heading.children} <= {"text", "code_inline"}


def test_from_a_finding_to_a_report_in_two_commands(workspace, index):
    index.publish("demo", "1.0", "class Runner:\n    def __init__(self, mix=1): ...")
    index.publish("demo", "2.0", "class Runner:\n    def __init__(self): ...")
    workspace.write("app.py", "import demo\ndemo.Runner(mix=2)")
    workspace.claims({"prose": {"probe": None}})
    saved = workspace.run("scan", "app.py", "--package", "demo==2.0", "--write", "claims/demo.yaml")
    _, *command = saved.stderr.splitlines()[-1].split()
    assert command == ["cite", "uses-demo.runner-mix"]
    workspace.run(*command, "--no-run", code=2)
    workspace.run(*command, "--post", "acme/demo#1", "--yes", code=2)
    assert workspace.log() == []

    first = workspace.run(*command, code=0)

    _, title, affected, *_ = first.stdout.split("\n\n")
    assert title == "### `Runner` no longer takes `mix` in 2.0"
    assert affected.startswith("Affected: 2.0 (the newest") and "Not affected: 1.0." in affected
    assert "unexpected keyword argument 'mix'" in first.stdout.partition("<details>")[0]
    again = workspace.run("cite", "*", code=0)
    assert again.stdout == first.stdout and len(workspace.log()) == 2
    assert again.stderr == "Left out: prose has no verdict to cite, as it has no probe.\n"
    assert "TypeError" not in workspace.run(*command, "--no-run").stdout.partition("<details>")[0]


def test_without_the_index_the_citation_comes_and_the_range_later(workspace, index):
    index.publish("demo", "1.0", "A = 1")
    index.publish("demo", "2.0", "")
    workspace.claims({"one": {"attribute": "demo.A"}}, package="demo==2.0")
    workspace.verify()
    online = dict(workspace.env)
    workspace.env |= {k: "http://127.0.0.1:9/" for k, v in online.items() if index.address in v}
    workspace.env["UV_HTTP_RETRIES"] = "0"
    cited = workspace.run("cite", "one", code=0)
    assert "No other release was checked." in cited.stdout and "was not found" in cited.stderr
    workspace.env = online
    assert "no longer exists" in workspace.json("cite", "one")["title"]
    workspace.claims({"one": {"attribute": "demo"}}, package="demo==2.0")
    assert workspace.json("cite", "one")["verdict"] == "PASS"
