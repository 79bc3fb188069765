"""The report of a comparison and of known findings, in each of its forms."""

import random
import re

import click
import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from ledger.model.outcome import Judgement, Outcome
from ledger.model.reports.scan import (
    Baseline,
    Change,
    Checked,
    Comparison,
    Dependency,
    Fix,
    Flip,
    Notice,
    Scan,
    Subject,
    Tried,
)
from ledger.model.values import fold
from ledger.publish import scan_ci
from ledger.publish.findings_json import scan_json
from ledger.publish.markdown import fits_a_comment
from ledger.publish.report_markdown import scan_markdown
from ledger.publish.terminal.scan_report import scan_text

PASS, FAIL, UNCHECKED = Outcome.PASS, Outcome.FAIL, Outcome.UNCHECKED


def use(name, outcome, at, reason="why", **more):
    package = name.partition(".")[0]
    return Checked(Subject(name), "app.py", 3, Judgement(outcome, reason), package, "2", at, **more)


def change(name, outcome, **more):
    return Change(name, "1", "2", "uv.lock", 7, outcome, **more)


def compared(changes, uses=(), **more):
    return Scan("", uses, (), comparison=Comparison("main", changes), **more)


def lines(report, **options):
    return click.unstyle(scan_text(report, **options)).splitlines()


BUMP = compared(
    [
        change("idle", UNCHECKED),
        change("calm", PASS),
        change("below", PASS, through=["calm"]),
        change(
            "demo",
            FAIL,
            conflicts=["web 1 needs demo<2"],
            flips=[Flip("fast", PASS, FAIL, "slow", fails=True)],
            fixes=[Fix("o/demo#1", "A leak", "1.5", ["app.py:9"])],
        ),
    ],
    [
        use("demo.old", PASS, "from"),
        use("demo.old", FAIL, "to"),
        use("demo.young", FAIL, "from"),
        use("calm.a", Outcome.ERROR, "from"),
        use("demo.young", PASS, "to"),
        use("calm.a", PASS, "to"),
        use("calm.b", Outcome.INCONCLUSIVE, "to"),
        use("still.new", FAIL, "locked"),
    ],
    notices=[Notice("deprecated", "demo.young", "app.py", 3, "demo", "2", "Use b.")],
)


def test_each_moved_package_has_a_block_and_the_worst_is_first():
    assert lines(BUMP) == [
        "FAIL  demo 1 -> 2  (uv.lock)",
        "  breaks      demo.old    app.py:3  why",
        "  conflicts   web 1 needs demo<2",
        "  flips       fast                  PASS -> FAIL: slow",
        "  deprecated  demo.young  app.py:3  Use b.",
        "  fixes       o/demo#1    app.py:9  released in 1.5; its workaround can go: A leak",
        "ok    calm 1 -> 2  1 of 2 uses checked",
        "2 more packages moved, which this code does not import.",
        "",
        "FAIL  still.new",
        "  app.py:3",
        "  still 2: why",
        "",
        "4 packages moved (main). 5 uses of 3 dependencies: 2 FAIL, 1 INCONCLUSIVE, 2 PASS. 1 notice.",  # noqa: E501
        "1 use undecided; --all lists them.",
    ]


@pytest.mark.parametrize("outcome", [PASS, Outcome.SKIPPED, Outcome.ERROR])
def test_ok_is_not_said_of_a_move_on_which_no_use_passed(outcome):
    report = compared([change("demo", outcome, reason="no wheel")], [use("demo.a", PASS, "from")])
    assert lines(report)[0].split()[0] == (UNCHECKED if outcome is PASS else outcome)


@pytest.mark.parametrize(
    ("more", "uses", "line", "errors"),
    [
        (
            {"outcome": PASS, "through": ["web"]},
            [use("web.a", PASS, "to")],
            "ok    demo 1 -> 2  1 use checked, through web",
            0,
        ),
        (
            {"outcome": FAIL},
            [use("demo.a", FAIL, "to", known=True)],
            "known  demo 1 -> 2  (uv.lock)",
            0,
        ),
        (
            {"outcome": PASS, "flips": [Flip("a", PASS, FAIL, "", fails=True)]},
            [use("demo.a", PASS, "to")],
            "FAIL  demo 1 -> 2  (uv.lock)",
            2,
        ),
        (
            {"outcome": PASS, "flips": [Flip("a", PASS, Outcome.ERROR, "")]},
            [use("demo.a", PASS, "to")],
            "ERROR  demo 1 -> 2  (uv.lock)",
            2,
        ),
    ],
)
def test_a_moves_label_counts_claims_known_findings_and_dependents(more, uses, line, errors):
    report = compared([change("demo", **more)], uses)
    assert lines(report)[0] == line
    outcome = {"ok": PASS, "known": FAIL}.get(label := line.split()[0], label)
    assert scan_json(report)["changes"][0]["outcome"] == outcome
    assert [case.level for case in scan_ci.cases(report)].count("error") == errors


def test_known_findings_are_counted_and_fixed_ones_named():
    uses = [use("demo.a", FAIL, "locked"), use("demo.b", FAIL, "locked", known=True)]
    report = Scan("", uses, (), baseline=Baseline("known.yaml", ["uses-demo-c"]))
    text = "\n".join(lines(report))
    assert "1 new, 1 known, 1 fixed." in text and "uses-demo-c" in text and "demo.b" not in text
    assert "known  demo.b" in lines(report, everything=True)
    assert [(case.trouble, case.level) for case in scan_ci.cases(report)] == [
        ("failure", "error"),
        ("skipped", None),
    ]


def test_the_table_has_the_locked_release():
    demo = Dependency("demo", "", "", 1, PASS, has_lower_bound=False, locked=Tried("2", PASS))
    report = Scan("", [use("demo.a", PASS, "locked")], (), [demo])
    assert lines(report)[0] == "PASS  demo  any  locked 2 ok (1 use)"
    assert scan_json(report)["dependencies"][0]["locked"] == "2"


def test_annotations_are_on_the_lock_and_on_what_is_broken_now():
    found = {(c.file, c.line, c.title) for c in scan_ci.cases(BUMP) if c.level == "error"}
    assert found >= {("uv.lock", 7, "demo 1 -> 2 conflicts"), ("app.py", 3, "demo.old at 2")}
    assert not [case for case in scan_ci.cases(BUMP) if "at from" in case.name]


def test_the_json_names_both_sides():
    moved = scan_json(BUMP)["changes"][3]
    assert (moved["from"], moved["to"], moved["conflicts"]) == ("1", "2", ["web 1 needs demo<2"])
    assert moved["flips"] == [
        {"claim": "fast", "from": "PASS", "to": "FAIL", "reason": "slow", "fails": True}
    ]


MARKUP = [
    *"`*_[]()<>|\\!#@~$&:-+=. \n", "```", "1.", "---", "@name", "#12", "GH-3", "![a](b)", "<img>",
    "<!--", "https://example.com", "www.example.com", "a@example.com", ":smile:", "&#64;", "word",
]  # fmt: skip


def saying(words):
    moved = change("demo", FAIL, conflicts=[words], flips=[Flip("a", PASS, FAIL, words)])
    uses = [use("demo.a", FAIL, "to", words), use("b.c", FAIL, "locked", f"{words} 2")]
    broken = Dependency("b", "", "", 1, Outcome.ERROR, words)
    return compared([moved], uses, dependencies=[broken], passed_over=[words])


def parsed(markdown):
    blocks = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown)
    tokens = [token for block in blocks for token in (block, *(block.children or ()))]
    texts = [token.content for token in tokens if token.type == "text"]
    return [token.type for token in tokens if token.type != "text"], texts


def test_any_words_stay_text_in_markdown():
    chance, (structure, _) = random.Random(1), parsed(scan_markdown(saying("word")))
    for _ in range(300):
        words = "".join(chance.choices(MARKUP, k=chance.randint(1, 6))) + chance.choice("x.-")
        found, texts = parsed(scan_markdown(saying(words)))
        assert found == structure, words
        assert not re.search(r"[@#][a-z\d]|://|GH-\d|www\.| :smile:", " ".join(texts)), words
        assert fold(words) in [text.replace("\u2060", "") for text in texts], words


def test_a_long_report_fits_a_comment_and_says_what_it_left_out():
    uses = [use(f"demo.a{number}", FAIL, "to", "𝕏" * 200) for number in range(500)]
    markdown = scan_markdown(replace(BUMP, uses=uses))
    assert fits_a_comment(markdown) and "500 FAIL" in markdown
    left_out = int(re.search(r"Left out to fit a comment: (\d+)", markdown)[1])
    assert markdown.count("| breaks |") + left_out >= 500
