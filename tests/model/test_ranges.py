"""A range says no more than was tried."""

import pytest

from ledger.model.claim import Claim
from ledger.model.outcome import Outcome
from ledger.model.sweep import Point, Sweep

# A small letter is a verdict from `verify`, at a release that no sweep listed.
POINTS = {
    "P": {"outcome": Outcome.PASS, "quoted": True},
    "F": {"outcome": Outcome.FAIL, "quoted": True},
    "p": {"outcome": Outcome.PASS, "is_listed": False},
    "f": {"outcome": Outcome.FAIL, "is_listed": False},
    "?": {"outcome": Outcome.FAIL},
    "I": {"outcome": Outcome.INCONCLUSIVE},
    "E": {"outcome": Outcome.ERROR},
    "-": {"left_out": "outside --releases", "asked": False},
    "y": {"left_out": "yanked"},
}


def sweep_of(letters):
    points = [Point(str(number), **POINTS[letter]) for number, letter in enumerate(letters, 1)]
    return Sweep(Claim({"id": "one", "says": "It holds."}, {}), "release", points)


@pytest.mark.parametrize(
    ("letters", "summary"),
    [
        ("FF", "FAIL since 1"),
        ("PFF", "PASS in 1, FAIL since 2"),
        ("PyF", "PASS in 1, FAIL since 3"),
        ("-FF", "FAIL since 2 or earlier"),
        ("EFF", "FAIL since 2 or earlier"),
        ("yFF", "FAIL since 2 or earlier"),
        ("P-F", "PASS in 1, FAIL since 3 or earlier"),
        ("Pf", "PASS in 1, FAIL since 2 or earlier"),
        ("fF", "FAIL since 1 or earlier"),
        ("Pp", "PASS since 1 (not swept after 1)"),
        ("-FFP", "FAIL 2 to 3, PASS since 4 (no verdict before 2)"),
        ("-FF-", "FAIL 2 to 3 (no verdict before 2 or after 3)"),
        ("PEFP", "PASS in 1, FAIL in 3, PASS since 4 (no verdict between 1 and 3)"),
        ("-E", ""),
    ],
)
def test_a_summary_names_its_untried_edges(letters, summary):
    assert sweep_of(letters).summary == summary


@pytest.mark.parametrize(
    ("letters", "quoted", "stale"),
    [
        ("PF", "since 1", "since 2"),
        ("-F", "since 2 or earlier", "since 2 or earlier"),
        ("?F", "since 2 or earlier", "since 2 or earlier"),
    ],
)
def test_the_ranges_of_a_quote_are_as_cautious(letters, quoted, stale):
    sweep = sweep_of(letters)
    assert list(map(str, sweep.quoted_ranges + sweep.stale_ranges)) == [quoted, stale]


@pytest.mark.parametrize(
    ("letters", "turns"),
    [
        ("PFP", ["came 1", "went 2", "came 3"]),
        ("-P", []),
        ("pP", []),
        ("FEP", []),
        ("FIP", []),
        ("Fp", []),
    ],
)
def test_a_turn_needs_a_verdict_just_before_it(letters, turns):
    assert [f"{turn} {point.version}" for turn, point in sweep_of(letters).turns] == turns


@pytest.mark.parametrize(
    ("keys", "summary"),
    [({}, "PASS since a"), ({"ref": "v1"}, "PASS since a (not swept after b)")],
)
def test_a_sweep_of_commits_says_nothing_of_those_after_its_ref(keys, summary):
    claim = Claim({"id": "one", "says": "It holds.", **keys}, {})
    points = [Point("a", outcome=Outcome.PASS), Point("b", outcome=Outcome.PASS, parents=["a"])]
    assert Sweep(claim, "commit", points).summary == summary
