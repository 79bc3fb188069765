"""The order and the words of `scan`'s report, from its records."""

import click
import pytest
from msgspec.structs import replace

from ledger.model.outcome import Judgement, Outcome
from ledger.model.reports.scan import Checked, Dependency, Notice, Place, Scan, Subject, Tried
from ledger.publish import scan_ci
from ledger.publish.terminal.scan_report import scan_text
from ledger.publish.terminal.scans import summary


def use(name, outcome, file="app.py", **more):
    return Checked(Subject(name), file, 1, Judgement(outcome, "why"), "demo", "2.0", **more)


SOUND, UNDECIDED = use("demo.a", Outcome.PASS), use("demo.b", Outcome.INCONCLUSIVE)
NOTICE = Notice("deprecated", "demo.a", "app.py", 1, "demo", "2.0", "Use b.")
REPORT = Scan(
    "demo 2.0",
    [
        SOUND,
        UNDECIDED,
        use("demo.fake", Outcome.FAIL, "tests/a.py"),
        use("demo.old", Outcome.FAIL, breaks_in="1.5", replacement="demo.new"),
    ],
    unread=(),
    unfollowed=[Place("app.py", 9, "demo.Client", "passed on")],
    notices=[NOTICE],
)


def test_breaks_come_first_and_the_undecided_are_counted():
    assert click.unstyle(scan_text(REPORT)).splitlines() == [
        "FAIL  demo.old  breaks in demo 1.5",
        "  app.py:1",
        "  demo 2.0: why",
        "  Likely replacement: demo.new",
        "",
        "FAIL  demo.fake  (only in tests)",
        "  tests/a.py:1",
        "  demo 2.0: why",
        "",
        "notice  demo.a  (deprecated)",
        "  app.py:1",
        "  demo 2.0: Use b.",
        "",
        "4 uses of demo 2.0: 2 FAIL, 1 INCONCLUSIVE, 1 PASS. 1 notice.",
        "1 use undecided, 1 place not followed; --all lists them.",
    ]


def test_a_guarded_use_is_not_counted_as_undecided():
    guarded = use("demo.c", Outcome.INCONCLUSIVE, guarded=True)
    text = scan_text(Scan("demo 2.0", [guarded, UNDECIDED], unread=()))
    assert text.splitlines()[-1] == "1 use guarded, 1 use undecided; --all lists them."


def test_what_a_missing_lower_bound_lets_in_is_one_finding():
    old = [use(name, Outcome.FAIL, at="floor") for name in ("demo.a", "demo.b")]
    demo = Dependency("demo", "", "setup.py", 4, Outcome.FAIL, needs="3.0", has_lower_bound=False)
    report = Scan("", old, unread=(), dependencies=[demo])
    assert click.unstyle(scan_text(report)).splitlines()[:3] == [
        "FAIL  demo has no lower bound, and needs >=3.0",
        "  setup.py:4",
        "  2.0 lacks demo.a, demo.b",
    ]
    assert "FAIL  demo.b" in click.unstyle(scan_text(report, everything=True))


def test_all_names_what_is_undecided_or_not_followed():
    lines = click.unstyle(scan_text(REPORT, everything=True)).splitlines()
    assert {"INCONCLUSIVE  demo.b", "  app.py:9  demo.Client passed on"} <= set(lines)


@pytest.mark.parametrize(
    ("uses", "words"),
    [([SOUND], "ok (1 use)"), ([SOUND, UNDECIDED], "ok (1 of 2 uses)"), ([UNDECIDED], "undecided")],
)
def test_ok_says_what_it_rests_on(uses, words):
    newest = Tried("2.0", Outcome.PASS)
    dependency = Dependency("demo", "", "requirements.txt", 1, Outcome.PASS, newest=newest)
    assert summary(dependency, uses) == f"newest 2.0 {words}"


@pytest.mark.parametrize(("strict", "status", "trouble"), [(False, 0, None), (True, 1, "failure")])
def test_a_notice_is_a_warning_that_counts_only_when_strict(strict, status, trouble):
    report = replace(REPORT, uses=[SOUND], strict=strict)
    (case,) = (case for case in scan_ci.cases(report) if case.group == "notices")
    assert (report.exit_status, case.level, case.trouble) == (status, "warning", trouble)
