import os
import subprocess
import sys

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ledger.publish.markdown import fenced, prose

README = {"readme": "README.md", "contains": "fast"}
HOSTILE = "@everyone #1 <img src=x> [a](javascript:b) ``` </details> <!-- \n```\n# Title"


def rendered(markdown):
    return BeautifulSoup(MarkdownIt().render(markdown), "html.parser")


def test_the_reproduction_of_a_figure_and_a_comparison(workspace):
    for name, hits in (("a", 9), ("b", 2)):
        workspace.write(
            f"{name}.csv",
            "id,rank\n" + "".join(f"{n},{1 if n < hits else ''}\n" for n in range(10)),
        )
    rows = {"path": "rank", "metric": "recall@1"}
    sides = {
        n: {"results": f"{n}.csv", "key": "id", **rows, "conditions": {"system": n}} for n in "ab"
    }
    probes = [
        {"results": "a.csv", **rows, "figure": "90%"},
        {"compare": sides, "rule": {"varies": "system"}},
    ]
    workspace.claims({"one": {"probe": probes}}, conditions={"dataset": "synthetic"})
    workspace.verify(code=0)
    citation = workspace.json("cite", "one")
    program = citation["reproduction"].split("<<'END'\n")[1].split("\nEND")[0]
    env = os.environ | {"WORKSPACE": str(workspace.root)}
    output = subprocess.check_output([sys.executable, "-c", program], env=env, text=True)
    assert "recall@1 0.9 over 10 rows" in output and "p 0.015625" in output
    assert "p = 0.016" in citation["reason"] and "dataset: synthetic" in citation["markdown"]


def test_a_citation_has_the_facts_and_keeps_vendor_text_inert(workspace, index):
    index.publish("demo", "1")
    index.publish("demo", "2", f"X = {HOSTILE!r}")
    source = {"by": "vendor", "quote": HOSTILE, "url": "javascript:alert(1)"}
    claim = {"says": HOSTILE, "source": source, "probe": {"attribute": "demo.X", "contains": "@"}}
    workspace.claims({"one": claim}, package="demo==2", conditions={"mode": HOSTILE})
    workspace.write("site/site.yaml", "url: https://example.org/ledger/")
    entry = workspace.verify(code=0)["one"]["entry"]
    workspace.run("sweep", "one", code=0)

    markdown = workspace.run("cite", "one", code=0).stdout
    page = rendered(markdown)

    assert markdown.startswith(f"<!-- vendor-ledger claim=one entry={entry} -->")
    assert [link["href"] for link in page("a")] == [
        f"https://example.org/ledger/entries/{entry}.html"
    ]
    assert not page(["img", "h1"]) and len(page("details")) == 2
    for block in page("pre"):
        block.extract()
    assert "@everyone" not in page.text and "#1" not in page.text
    for fact in ("holds at demo 2", "MEASURED", "FAIL in 1, PASS since 2", "mode: "):
        assert fact in page.text and fact in workspace.run("cite", "one", "--format=text").stdout


def test_a_source_with_no_quote_is_linked_if_it_is_a_web_address(workspace):
    workspace.write("README.md", "It works.")
    probe = {"readme": "README.md", "contains": "works"}
    urls = {"web": "https://example.org/post", "other": "javascript:alert(1)"}
    workspace.claims({name: {"probe": probe, "source": {"url": url}} for name, url in urls.items()})
    workspace.verify(code=0)

    web, other = (workspace.run("cite", name, code=0).stdout for name in urls)

    assert "The claim comes from [this source](https://example.org/post)." in web
    assert "comes from" not in other and "javascript" not in other


@given(st.text("@#`*_<>&[]()\\!|~ a1\n:/", min_size=1))
def test_any_text_renders_as_itself(text):
    shown = rendered(f"x {prose(text)} x")
    assert shown.text.replace("\u2060", "").split() == ["x", *text.split(), "x"]
    assert [tag.name for tag in shown()] == ["p"]
    assert [tag.name for tag in rendered(fenced(text))()] == ["pre", "code"]


@pytest.fixture
def cited(workspace, emulator):
    emulator.call("POST", "/issues", title="It is slow")
    workspace.write("README.md", "fast")
    workspace.claims({"one": README, "two": README})
    workspace.verify(code=0)

    def post(name="one", code=0):
        output = workspace.run("cite", name, "--post", "acme/demo#1", "--yes", code=code)
        return output.stdout + output.stderr

    return post, lambda: emulator.call("GET", "/issues/1/comments")


def test_one_comment_per_claim_edited_later_and_only_our_own(workspace, emulator, cited):
    post, comments = cited
    preview = workspace.run("cite", "one", "--post", "acme/demo#1", code=0)
    assert "Nothing was sent" in preview.stderr and not emulator.requests
    emulator.call("POST", "/issues/1/comments", body=preview.stdout)

    assert "posted" in post() and "unchanged" in post() and "posted" in post("two")
    workspace.write("README.md", "slow")
    workspace.claims({"renamed": {"probe": README, "formerly": "one"}})
    workspace.verify()
    assert "edited" in post("renamed")
    found = [(comment["user"]["login"], "**FAIL" in comment["body"]) for comment in comments()]
    assert found == [("acme", False), ("reporter", True), ("reporter", False)]


def test_a_lost_reply_does_not_double_the_comment(emulator, cited):
    post, comments = cited
    emulator.loses = "POST"
    assert "posted" in post() and "unchanged" in post()
    assert len(comments()) == 1 == sum(request.method == "POST" for request in emulator.requests)


def test_unsound_evidence_is_never_posted_and_a_long_one_fits(workspace, cited):
    post, comments = cited
    workspace.write("probes/long.py", "def f(): return True\n" + "# padding\n" * 10_000)
    claims = {
        "one": README,
        "two": {"probe": README, "depends_on": "one"},
        "long": {"script": "probes/long.py::f"},
    }
    workspace.claims(claims)
    workspace.write("README.md", "slow")
    entry = workspace.verify()["one"]["entry"]
    assert "undermined" in post("two", code=2)
    workspace.claims(claims | {"one": README | {"contains": "slow"}})
    assert "edited" in post("one", code=2) and "edited" in post(entry, code=2)
    workspace.run("retract", entry, "--reason", "Wrong.", code=0)
    assert "retracted" in post(entry, code=2) and comments() == []
    assert "retracted: Wrong." in workspace.run("cite", entry, code=0).stdout
    post("long")
    assert len(comments()[0]["body"]) < 65_536


def test_the_audit_finds_citations_of_old_evidence(workspace):
    workspace.write("README.md", "fast")
    workspace.claims(
        {"one": README, "two": README | {"contains": "f"}, "three": README | {"contains": "a"}}
    )
    entries = {name: result["entry"] for name, result in workspace.verify().items()}
    workspace.write("notes/a.md", "\n".join(f"See {entry[:12]}." for entry in entries.values()))
    workspace.run("audit", "--citations", ".", code=0)
    workspace.run("retract", entries["one"], "--reason", "Wrong.", code=0)
    workspace.write("README.md", "a")
    workspace.verify("two")
    found = workspace.json("audit", "--citations", ".", code=1)["citations"]
    places = [(citation["file"], citation["line"], citation["status"]) for citation in found]
    assert places == [("notes/a.md", 1, "retracted"), ("notes/a.md", 2, "superseded")]


def test_a_comment_on_several_claims_is_edited_only_by_a_post_that_covers_them(workspace, cited):
    post, comments = cited
    both = ["cite", "one", "two", "--post", "acme/demo#1", "--yes"]
    assert "posted" in post() and "edited" in workspace.run(*both, code=0).stdout
    assert "unchanged" in workspace.run(*both, code=0).stdout and "posted" in post("two")
    assert [comment["body"].count("**PASS") for comment in comments()] == [2, 1]


@pytest.fixture
def one_docstring(workspace, index):
    index.publish("demo", "1.0", "def send(to): ...\ndef receive(): ...")
    claims = {
        f"send-{name}": {"parameter": "demo.send", "name": name, "documented": True}
        for name in "abc"
    }
    workspace.claims(claims | {"other": {"attribute": "demo.receive"}}, package="demo==1.0")
    return workspace.verify()


def test_a_glob_cites_each_claim_that_it_matches_once(workspace, one_docstring):
    cited = workspace.json("cite", "send-b", "send-*")["citations"]
    assert [citation["claim"] for citation in cited] == ["send-b", "send-a", "send-c"]
    assert 'no claim matches "sent-*"' in workspace.run("cite", "sent-*", code=2).stderr


@pytest.mark.parametrize("form", ["markdown", "text"])
def test_findings_that_the_same_lines_show_share_them(workspace, one_docstring, form):
    text = workspace.run("cite", "send-*", "other", "--format", form, code=0).stdout
    assert text.count("does not hold") == 3
    assert text.count("print(inspect.signature(send))") == text.count("print(repr(receive))") == 1
    assert text.count("cat > reproduce.py") == 2
    assert "send-a and 2 more" in text
    shown = text.rpartition("-->")[2]
    assert all(result["entry"][:12] in shown for result in one_docstring.values())
