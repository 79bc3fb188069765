"""Whether an override fits its base, and a subclass its abstract methods."""

import pytest

from ledger.judge.subclasses import judge_override, judge_subclass
from ledger.model.causes import Abstract
from ledger.model.observation import Override, Subclass
from ledger.probes.kinds.override import parse_signature


@pytest.mark.parametrize(
    ("base", "own", "outcome"),
    [
        ("a, b", "x, y", "PASS"),
        ("a, b", "*args, **kwargs", "PASS"),
        ("a, b=1", "a, **kwargs", "PASS"),
        ("a", "(a, b=1) -> int", "PASS"),
        ("a, b", "a", "FAIL"),
        ("a, b=1", "a", "FAIL"),
        ("a", "a, b", "FAIL"),
        ("a, *, b", "a, c=1", "FAIL"),
        ("a, b=1", "a, b", "INCONCLUSIVE"),
        ("a, **kwargs", "a", "INCONCLUSIVE"),
        ("*args, **kwargs", "a, b", "INCONCLUSIVE"),
    ],
)
def test_an_override_must_take_what_its_base_takes(base, own, outcome):
    override = Override("f", parse_signature(base), parse_signature(own))
    assert str(judge_override(override).outcome) == outcome


@pytest.mark.parametrize("text", ["a b", "a, a", "a): pass\ndef g(b", "a=1, b"])
def test_what_is_no_signature_is_refused(text):
    with pytest.raises(ValueError, match=r"\w"):
        parse_signature(text)


def test_a_subclass_fails_for_the_methods_that_it_leaves_abstract():
    assert judge_subclass(Subclass("C", ("a", "b"), ("a", "c"))).cause == Abstract(("b",))
    assert str(judge_subclass(Subclass("C", ("a",), ("a",))).outcome) == "PASS"
