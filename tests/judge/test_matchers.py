from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.judge.combining import combine
from ledger.judge.values.figures import rounds_to, states
from ledger.judge.verdicts import judge
from ledger.model.matchers import Matchers
from ledger.model.observation import Passages, Seen
from ledger.model.outcome import Judgement, Outcome

SPELLED = {"$number": "1.10"}
ROWS = [{"id": 1, "x": None}, {"id": 2}]


@pytest.mark.parametrize(
    ("value", "matchers", "outcome"),
    [
        ("1.10", {"equals": SPELLED}, "PASS"),
        (1.1, {"equals": SPELLED}, "PASS"),
        ("1.1", {"equals": SPELLED}, "FAIL"),
        (1, {"equals": True}, "FAIL"),
        ([True], {"equals": [1]}, "FAIL"),
        (3, {"equals": "3"}, "FAIL"),
        ({"1": "a"}, {"equals": {"$pairs": [[1, "a"]]}}, "PASS"),
        (0.3, {"equals": 0.4, "within": 0.1}, "PASS"),
        (0.29, {"equals": 0.4, "within": 0.1}, "FAIL"),
        (None, {"equals": 1, "within": 1}, "INCONCLUSIVE"),
        ("one\n   two", {"contains": "one two"}, "PASS"),
        ("it’s", {"contains": "it's"}, "PASS"),
        (["ab"], {"contains": "a"}, "FAIL"),
        ([1], {"contains": True}, "FAIL"),
        ("a b", {"lacks": ["c", "b"]}, "FAIL"),
        (" \n", {"lacks": "a"}, "INCONCLUSIVE"),
        ([], {"lacks": "a"}, "INCONCLUSIVE"),
        (None, {"lacks": "a"}, "INCONCLUSIVE"),
        ("v12", {"matches": r"v\d+", "lacks": "2"}, "FAIL"),
        (5, {"at_least": 5, "at_most": 5}, "PASS"),
        (True, {"at_least": 0}, "INCONCLUSIVE"),
        (float("nan"), {"at_most": 1}, "INCONCLUSIVE"),
        (ROWS, {"has_field": ["id"]}, "PASS"),
        (ROWS, {"has_field": ["x"]}, "PARTIAL"),
        (ROWS, {"lacks_field": ["id"]}, "FAIL"),
        ([], {"lacks_field": ["id"]}, "INCONCLUSIVE"),
        (["a"], {"lacks_field": ["id"]}, "INCONCLUSIVE"),
        (ROWS, {"path": "[0].x", "equals": None}, "PASS"),
        (ROWS, {"path": "[1].x", "equals": None}, "INCONCLUSIVE"),
        (ROWS, {"path": "[5]", "equals": None}, "INCONCLUSIVE"),
        (ROWS, {"path": "[*].gone", "equals": []}, "INCONCLUSIVE"),
        (ROWS, {"path": "length([?gone])", "equals": 0}, "INCONCLUSIVE"),
        (ROWS, {"path": "[0].{r: gone}", "has_field": ["r"]}, "INCONCLUSIVE"),
        (ROWS, {"path": "[0].id != '1'", "equals": True}, "INCONCLUSIVE"),
        (ROWS, {"path": "length(@)", "equals": 2}, "PASS"),
        (1, {"raises": ["ValueError"]}, "FAIL"),
    ],
)
def test_matchers(value, matchers, outcome):
    assert judge(Seen("it", value), Matchers.of(matchers)).outcome == outcome


def test_any_place_may_satisfy_but_lacks_must_hold_in_all():
    places = Passages("it", ("fast and small", "slow"))
    assert judge(places, Matchers.of({"contains": "slow"})).outcome == "PASS"
    assert judge(places, Matchers.of({"contains": "fast", "lacks": "slow"})).outcome == "FAIL"
    assert judge(places, Matchers.of({"contains": "slow", "matches": "small"})).outcome == "FAIL"


@pytest.mark.parametrize(
    ("outcomes", "expected"),
    [
        ("PASS FAIL", "PARTIAL"),
        ("FAIL FAIL", "FAIL"),
        ("FAIL INCONCLUSIVE", "INCONCLUSIVE"),
        ("INCONCLUSIVE SKIPPED", "SKIPPED"),
        ("SKIPPED ERROR PASS", "ERROR"),
    ],
)
def test_a_list_of_probes_combines(outcomes, expected):
    assert combine([Judgement(Outcome(o), "") for o in outcomes.split()]).outcome == expected


@pytest.mark.parametrize(
    ("text", "figure", "stated"),
    [
        ("scores 96.6%.", "96.6%", True),
        ("196.6%", "96.6%", False),
        ("96.65%", "96.6%", False),
        ("96.6 ms", "96.6%", False),
        ("96,6 %", "96.6%", True),
        ("98\xa0%", "98%", True),
        ("18282 stars", "18,282", True),
        ("18 282 stars", "18,282", True),
        ("18,282", "282", False),
        ("2.4× faster", "2.4x", True),
        ("2.4x", "4x", False),
        ("67k/s", "67k", True),
        ("67,000 calls", "67k", True),
        ("67k", "67", False),
        ("40–50x", "40-50x", True),
        ("40x-50x", "40-50x", True),
        ("40-50x", "50x", False),
        ("40 to 50x", "40", False),
        ("from 84.2% to 96.6%", "96.6%", True),
        ("R@5 - 96.6%", "96.6%", True),
        ("准确率为９６．６％，很高", "96.6%", True),
        ("快了5倍", "5倍", True),
        ("快了5秒", "5倍", False),
        ("1,020 μs", "1020µs", True),
        ("100 Mb", "100 MB", False),
        ("version 1.2.3", "1.2", False),
        ("sha256", "256", False),
        ("fell by -5%", "5%", False),
        ("top-5", "5", True),
        ("Python 3.10", "3.1", False),
        ("96.60%", "96.6%", True),
        ("1e-3", "1", False),
        ("3.5e6", "3,500,000", True),
        ("on 2024-05-17 at 12:45", "17", False),
        ("on 2024-05-17 at 12:45", "45", False),
        ("91.2 ± 0.4%", "91.2%", True),
        ("$5", "€5", False),
    ],
)
def test_text_states_whole_figures(text, figure, stated):
    assert states(text, figure) is stated


@pytest.mark.parametrize(
    ("value", "figure", "rounds"),
    [
        (0.966, "96.6%", True),
        (0.9655, "96.6%", True),
        (0.9665, "96.6%", False),
        (96.6, "96.6%", True),
        (0.01, "1%", True),
        (1.0, "1%", False),
        (2.5, "3", True),
        (0.1 + 0.05, "0.2", True),
        (67_400, "67k", True),
        (45, "40-50x", True),
        (51, "40-50x", False),
    ],
)
def test_numbers_round_half_up(value, figure, rounds):
    assert rounds_to(value, figure) is rounds


@given(
    st.integers(1, 10**9),
    st.integers(0, 2),
    st.sampled_from(["", "%", "x", " ms"]),
    st.integers(1, 9),
)
def test_a_figure_is_found_whole_and_never_inside_a_longer_one(whole, places, unit, digit):
    number = Decimal(whole).scaleb(-places)
    assert states(f"about ({number:,}{unit}).", f"{number}{unit}")
    assert not states(f"about {digit}{number}{unit}.", f"{number}{unit}")
    assert not states(f"about {number}{digit}{unit}.", f"{number}{unit}")


@given(
    st.text(min_size=1).filter(str.strip), st.text("ab ", min_size=1, max_size=3).filter(str.strip)
)
def test_contains_and_lacks_are_opposites(text, words):
    outcomes = {
        judge(Seen("it", text), Matchers.of({name: words})).outcome
        for name in ("contains", "lacks")
    }
    assert outcomes == {"PASS", "FAIL"}
