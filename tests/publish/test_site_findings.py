"""What leads the home page, and what its scores are out of."""

import shutil
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from msgspec.structs import replace

from ledger.actions.site import build
from ledger.claims.site_settings import SiteSettings
from ledger.claims.workspace import load_workspace
from ledger.history.reading import open_snapshot
from ledger.history.recording import Recorder
from ledger.model.errors import InvalidFiles
from ledger.model.observation import Result
from ledger.model.outcome import Basis, Outcome
from ledger.model.standing import FLAGS
from ledger.publish.site.content import Content
from ledger.publish.site.rows import Row

HERE = Path(__file__).parent
NAME, CALL = {"attribute": "demo.X"}, {"call": "demo.f"}


def said(vendor, by="vendor", probe=NAME, **source):
    return {"vendor": vendor, "package": "demo==2", "probe": probe, "source": {"by": by, **source}}


def record(workspace, claims, passing=(), **top):
    workspace.claims(claims, **top)
    recorder = Recorder(workspace.root)
    for claim in load_workspace(workspace.root).claims:
        outcome = Outcome.PASS if claim.id in passing else Outcome.FAIL
        recorder.add(Result(claim, outcome, "it was seen", Basis.MEASURED))
    recorder.finish()


def built(workspace, page="index.html"):
    build(load_workspace(workspace.root), None, explorer=False, runtime_folder=None)
    return BeautifulSoup((workspace.root / "site/public" / page).read_text(), "html.parser")


def leaders(page):
    return [Path(link["href"]).stem for link in page.select(".findings h3 a")]


def test_the_vendors_words_lead_and_nobody_elses_are_put_in_its_mouth(workspace):
    claims = {
        "ours": said("a", "self"),
        "theirs": said("b", "third-party"),
        "true": said("c"),
        "own": said("d"),
    }
    record(workspace, claims, passing=["true"])
    page = built(workspace)
    assert leaders(page) == ["own", "theirs", "ours"]
    assert [who.text.split("·")[1].strip() for who in page.select(".who")] == [
        "Its own claim",
        "Said by others, not by the vendor",
        "Our own question, not the vendor’s claim",
    ]


def test_vendors_and_kinds_of_mistake_take_turns(workspace):
    many = {f"a{number}": said("a") for number in range(9)}
    record(workspace, many | {"same-kind": said("b"), "other-kind": said("c", probe=CALL)})
    assert leaders(built(workspace)) == ["a0", "other-kind", "same-kind", "a1", "a2", "a3"]


def test_pins_lead_in_their_order_under_a_former_id_too_but_only_findings_do(workspace):
    renamed = said("b", "self") | {"formerly": "old"}
    claims = {"first": said("a"), "new": renamed, "last": said("c"), "true": said("d")}
    record(workspace, claims, passing=["true"])
    workspace.write("site/site.yaml", "pinned: [true, last, old]")
    assert leaders(built(workspace)) == ["last", "new", "first"]


def test_a_pin_that_names_no_claim_is_a_mistake_with_its_place(workspace):
    workspace.claims({"fast-search": said("a")})
    workspace.write("site/site.yaml", "pinned:\n  - fast-search\n  - fast-serch\n")
    with pytest.raises(InvalidFiles, match=r'site.yaml:3:5: .* Did you mean "fast-search"\?'):
        built(workspace)


def test_a_verdict_in_doubt_is_no_finding(workspace):
    record(workspace, {"one": said("a")})
    with open_snapshot(workspace.root) as history:
        state = Content(load_workspace(workspace.root), history, SiteSettings()).states["one"]
    flagged = {flag: replace(state.standing, flags=(flag,)) for flag in FLAGS}
    leads = [flag for flag in FLAGS if Row(replace(state, standing=flagged[flag])).is_finding]
    assert leads == ["rule-edited", "reviewed"]


def test_a_score_has_its_denominator_once_or_says_that_its_claims_were_chosen(workspace):
    drafted = said("a") | {"package": "demo==1"}
    tally = {"package": "demo==1", "checked": 1200, "failed": 3}
    record(workspace, {"one": drafted, "two": dict(drafted), "three": said("b")}, drafted=[tally])
    counted, chosen = (card.text for card in built(workspace).select(".card"))
    assert counted.count("3 false of 1,200 statements checked automatically in demo 1") == 1
    assert "chosen and not sampled" in chosen and "false of" not in chosen


def test_an_issue_says_that_its_proving_claim_is_retired(workspace):
    record(workspace, {"proof": said("a")}, watch=[{"issue": "a/b#1", "fixed_when": "proof"}])
    assert "retired" not in built(workspace, "issues.html").text
    workspace.run("retire", "proof", "--reason", "Done.", code=0)
    assert "would prove the fix is retired" in built(workspace, "issues.html").text


def test_every_address_of_the_first_release_still_opens(tmp_path):
    """The list is of the site that 0.1.0 builds from the same workspace."""
    root = shutil.copytree(HERE.parent / "frozen/format-1", tmp_path / "workspace")
    build(load_workspace(root), tmp_path / "out", explorer=False, runtime_folder=None)
    for address in (HERE / "released_addresses.txt").read_text().split():
        assert b"listed here any more" not in (tmp_path / "out" / address).read_bytes()
