"""`drafted`: the record of how many statements a draft checked."""

import pytest

from ledger.claims.reading import read_file
from ledger.claims.workspace import load_workspace
from ledger.claims.writing import write_claims
from ledger.model.claim import Claim, Tally

FIRST = Tally("demo==1.0", 1200, 3)
OLD = "{id: old, says: It holds., probe: {attribute: demo.old}}"


def claim(name, package="demo==1.0"):
    probe = [{"attribute": f"demo.{name}"}]
    return Claim({"id": name, "says": "It holds.", "package": package, "probe": probe})


def tallies(root):
    return {each.id: each.drafted for each in load_workspace(root).claims}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        f"# Mine.\r\npackage: demo==1.0\r\nclaims:\r\n  - {OLD}",
        f"claims:\n- {OLD}\npackage: Demo[all]==1.0\n",
        f"package: demo==1.0\nclaims: [{OLD}]\n---\nwatch: []\n",
        f"{{package: demo==1.0, claims: [{OLD}]}}",
    ],
)
def test_it_is_added_to_a_file_once_and_feeds_no_fingerprint(workspace, text, encoding):
    file = workspace.write("claims/a.yaml", text.encode(encoding))
    (before,) = load_workspace(workspace.root).claims
    for tally in (Tally("Demo==1.0", 5000, 10), FIRST, FIRST):
        write_claims(file, [], tally=tally)
    (after,) = load_workspace(workspace.root).claims
    assert (after.drafted, after.definition, after.digests) == (
        FIRST,
        before.definition,
        before.digests,
    )
    assert read_file("a", file.read_bytes()).tallies == [FIRST]


def test_each_release_keeps_its_own(workspace):
    file, second = workspace.root / "claims/a.yaml", Tally("demo==2.0", 1300, 4)
    write_claims(file, [claim("a")], tally=FIRST)
    write_claims(file, [claim("a", "demo==2.0"), claim("b", "demo==2.0")], tally=second)
    assert tallies(workspace.root) == {"a": FIRST, "b": second}
    assert file.read_text().index("demo==2.0") < file.read_text().index("claims:")


def test_two_files_about_one_release_share_the_wider_draft(workspace):
    wider = Tally("demo==1.0", 1250, 3)
    write_claims(workspace.root / "claims/a.yaml", [claim("a")], tally=FIRST)
    write_claims(workspace.root / "claims/b.yaml", [claim("a"), claim("b")], tally=wider)
    assert tallies(workspace.root) == {"a": wider, "b": wider}


def test_it_does_not_follow_a_pin_that_was_moved_by_hand(workspace):
    file = workspace.root / "claims/a.yaml"
    write_claims(file, [claim("a")], tally=FIRST)
    file.write_text(file.read_text().replace("1.0", "2.0", 1))
    assert tallies(workspace.root) == {"a": None}


@pytest.mark.parametrize(
    ("numbers", "words"),
    [
        ("checked: 1, failed: 2", "more than"),
        ("checked: 1.5, failed: 0", "whole number"),
        ("checked: 1", "failed"),
    ],
)
def test_a_record_that_cannot_be_is_a_mistake(numbers, words):
    (mistake,) = read_file("a", f"\ndrafted: [{{package: demo==1, {numbers}}}]".encode()).mistakes
    assert (mistake.line, words in mistake.message) == (2, True)
