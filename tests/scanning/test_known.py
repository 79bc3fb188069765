"""`--known`: a claim file as the baseline of a scan."""

import pytest
from msgspec.structs import replace

from ledger.claims.reading import read_file
from ledger.claims.writing import write_claims
from ledger.model.errors import LedgerError
from ledger.model.outcome import Judgement, Outcome
from ledger.model.reports.scan import Checked, Comparison, Dependency, Scan, Subject, Tried
from ledger.scanning.known import with_known
from ledger.scanning.saving import claims_to_save

VERSIONS = {"floor": "1.0", "locked": "2.0", "newest": "3.0"}
PINS = [f"helper{number}==1.0" for number in range(5)]


def scan_of(outcomes, names=("demo.gone",), declared=">=1", **versions):
    """`outcomes` has one for each end that was checked."""
    uses, ends = [], {}
    for at, outcome in outcomes.items():
        end = "locked" if at == "to" else at
        version = (VERSIONS | versions)[end]
        keys = {"package": f"demo{declared}" if at == "newest" else f"demo=={version}"}
        keys |= {"with": PINS} if end == "locked" else {}
        ends[end] = Tried(version, Outcome(outcome), keys=keys)
        judgement = Judgement(Outcome(outcome), "why")
        uses += [Checked(Subject(n), "app.py", 1, judgement, "demo", version, at) for n in names]
    return Scan("", uses, [], [Dependency("demo", declared, "r.txt", 1, Outcome.PASS, **ends)])


@pytest.fixture
def file(tmp_path):
    return tmp_path / "claims/known.yaml"


def save(scan, file, everything=False):
    write_claims(file, claims_to_save(scan, everything), as_baseline=True)
    return read_file(str(file), file.read_bytes()).claims


def known_at(scan, file):
    return {use.at for use in with_known(scan, file).uses if use.known}


@pytest.mark.parametrize(
    ("saved_at", "excused"),
    [
        ("floor", {"floor"}),
        ("newest", {"newest"}),
        ("locked", {"floor", "locked", "to", "newest"}),
        ("to", {"floor", "locked", "to", "newest"}),
    ],
)
def test_a_finding_is_known_only_where_it_was_accepted(file, saved_at, excused):
    save(scan_of({saved_at: "FAIL"}), file)
    broken = dict.fromkeys(("floor", "locked", "to", "newest"), "FAIL")
    assert known_at(scan_of(broken, floor="1.1", locked="2.0.1", newest="3.0.1"), file) == excused
    assert not known_at(scan_of(broken, names=["demo.other"]), file)


@pytest.mark.parametrize("end", ["floor", "newest"])
def test_a_lock_that_moves_to_the_broken_end_is_news(file, end):
    save(scan_of({end: "FAIL"}), file)
    assert not known_at(scan_of({"to": "FAIL"}, locked=VERSIONS[end]), file)


def test_a_file_with_other_words_and_without_conditions_is_a_baseline(file):
    file.parent.mkdir()
    file.write_text(
        "package: Demo==2.0\ntags: [scanned]\nclaims:\n"
        "- {id: a, says: A., probe: {attribute: demo.gone}, expect: FAIL}\n"
        "- {id: b, says: B., probe: {attribute: demo.module}, expect: INCONCLUSIVE}\n"
        "- {id: c, says: C., probe: {attribute: demo.held}}\n"
    )
    scan = scan_of({"locked": "FAIL"}, ["demo.gone", "demo.module", "demo.held"], "==2.0")
    assert [use.known for use in with_known(scan, file).uses] == [True, True, False]


UNUSED = scan_of({"newest": "PASS"}, names=["demo.other"])


@pytest.mark.parametrize(
    ("scan", "whole", "is_fixed"),
    [
        (scan_of({"newest": "PASS"}), False, True),
        (UNUSED, True, True),
        (Scan("", [], []), True, True),
        (UNUSED, False, False),
        (replace(UNUSED, comparison=Comparison("main")), True, False),
        (replace(UNUSED, unread=["app.py:1: cannot be parsed"]), True, False),
        (replace(UNUSED, interrupted=True), True, False),
        (scan_of({"newest": "FAIL"}), True, False),
        (scan_of({"newest": "INCONCLUSIVE"}), True, False),
        (scan_of({"newest": "ERROR"}, names=[]), True, False),
        (scan_of({"locked": "PASS"}), True, False),
        (scan_of({"locked": "PASS"}, names=["demo.other"]), True, False),
    ],
)
def test_only_what_was_checked_is_fixed(file, scan, whole, is_fixed):
    (claim,) = save(scan_of({"newest": "FAIL"}), file)
    assert with_known(scan, file, whole).baseline.fixed == [claim.id] * is_fixed


def test_only_findings_are_saved_unless_all_are_asked_for(file):
    scan = scan_of({"floor": "PASS", "newest": "FAIL"})
    assert [claim.id for claim in save(scan, file)] == ["uses-demo.gone-in-newest"]
    assert len(save(scan, file, everything=True)) == 2


@pytest.mark.parametrize("earlier", ["claims/known.yaml", "claims/other.yaml"])
@pytest.mark.parametrize("outcome", ["PASS", "FAIL"])
def test_what_was_just_written_is_known_whatever_was_there(tmp_path, file, earlier, outcome):
    save(scan_of({"newest": outcome}), tmp_path / earlier, everything=True)
    scan = scan_of({"newest": "FAIL"})
    assert save(scan, file) == save(scan, file)
    assert known_at(scan, file) == {"newest"}


def test_a_baseline_without_findings_can_be_read_and_added_to(file):
    assert save(scan_of({"newest": "PASS"}), file) == []
    assert not known_at(scan_of({"newest": "FAIL"}), file)
    assert len(save(scan_of({"locked": "FAIL"}), file)) == 1


def test_the_locked_pins_are_written_once(file):
    names = ["demo.a", "demo.b", "demo.c"]
    save(scan_of({"locked": "FAIL", "newest": "FAIL"}, names[:2]), file)
    claims = save(scan_of({"locked": "FAIL", "newest": "FAIL"}, names), file)
    assert file.read_text().count(PINS[0]) == 1
    setups = [(claim.package, list(claim.setup.extra)) for claim in claims]
    assert sorted(setups) == [("demo==2.0", PINS)] * 3 + [("demo>=1", [])] * 3


@pytest.mark.parametrize(
    ("text", "message"), [(None, "--write"), ("claims: [", "Mend it"), ("- a", "Mend it")]
)
def test_a_bad_file_is_refused_with_the_remedy(tmp_path, text, message):
    file = tmp_path / "known.yaml"
    if text:
        file.write_text(text)
    with pytest.raises(LedgerError, match=message):
        with_known(Scan("", [], []), file)


def test_a_locked_finding_is_saved_known_verified_and_at_last_fixed(workspace, index):
    helpers = [pin.partition("=")[0] for pin in PINS]
    for name in helpers:
        index.publish(name, "1.0")
    for version, code in {"1.0": "kept = 1", "1.0.1": "kept = 1", "2.0": "kept = gone = 1"}.items():
        index.publish("demo", version, code, requires=helpers)
    workspace.write("requirements.in", "demo\n")
    workspace.write("app.py", "import demo\ndemo.kept\ndemo.gone\n")

    def scan(version, option, code):
        pins = "".join(f"{pin}\n    # via demo\n" for pin in PINS)
        lock = f"demo=={version}\n    # via -r requirements.in\n{pins}"
        workspace.write("requirements.txt", f"# This file is autogenerated by pip-compile\n{lock}")
        return workspace.run("scan", ".", option, "claims/known.yaml", code=code).stdout

    scan("1.0", "--write", code=1)
    verified = workspace.verify(code=0)
    assert {name: claim["outcome"] for name, claim in verified.items()} == {
        "uses-demo.gone-in-locked": "FAIL"
    }
    assert "1 known" in scan("1.0.1", "--known", code=0)
    assert "1 fixed" in scan("2.0", "--known", code=0)
