"""Whether arguments fit, held against what Python does when the call is made."""

import itertools

import pytest
from msgspec import convert

from ledger.ecosystems.python.worker.signatures import signature_of
from ledger.judge.arguments import judge_arguments, not_declared
from ledger.model.causes import Misfit
from ledger.model.observation import Arguments, Receiver, Signature


class Client:
    def method(self, a): ...
    @classmethod
    def made(cls, a): ...
    @staticmethod
    def static(a): ...


def judged(function, arguments):
    return judge_arguments(Receiver("f", convert(signature_of(function), Signature), arguments))


@pytest.mark.parametrize(
    "function",
    [
        lambda: None,
        lambda a, b=1: None,
        lambda a, /, b: None,
        lambda a=1, /, **more: None,
        lambda a, *more, b: None,
        lambda args, *, kwargs=1, **more: None,
        lambda args, *more, **others: None,
        Client.made,
    ],
)
def test_it_fails_exactly_when_the_call_raises(function):
    keywords = [names for n in range(4) for names in itertools.combinations("abc", n)]
    for positional, names in itertools.product(range(4), keywords):
        try:
            function(*range(positional), **dict.fromkeys(names))
            raises = False
        except TypeError:
            raises = True
        assert (judged(function, Arguments(positional, names)).outcome == "FAIL") == raises


@pytest.mark.parametrize(
    ("function", "arguments", "outcome", "cause"),
    [
        (lambda a, b: None, Arguments(1), "FAIL", Misfit()),
        (lambda a, b: None, Arguments(1, partial=True), "PASS", None),
        (lambda a, b: None, Arguments(3, partial=True), "FAIL", Misfit()),
        (lambda a, b: None, Arguments(1, ("old",)), "FAIL", Misfit(("old",))),
        (lambda a, b: None, Arguments(3, ("old",)), "FAIL", Misfit()),
        (lambda **more: None, Arguments(0, ("a",)), "INCONCLUSIVE", None),
        (lambda *args, **kwargs: None, Arguments(1), "INCONCLUSIVE", None),
        (Client.method, Arguments(1, on_instance=True), "PASS", None),
        (Client.method, Arguments(2, on_instance=True), "FAIL", Misfit()),
        (Client.method, Arguments(2), "PASS", None),
        (Client.made, Arguments(1, on_instance=True), "PASS", None),
        (Client.static, Arguments(1, on_instance=True), "INCONCLUSIVE", None),
        (Client.static, Arguments(2, on_instance=True), "FAIL", Misfit()),
    ],
)
def test_outcome_and_cause(function, arguments, outcome, cause):
    judgement = judged(function, arguments)
    assert (judgement.outcome, judgement.cause) == (outcome, cause)


def test_of_many_parameters_a_reason_shows_the_similar_ones():
    many = [*(f"option_{number}" for number in range(20)), "proxy"]
    assert not_declared("f", many, ["proxies"]) == "f(…, proxy, …) does not declare proxies"
    assert not_declared("f", many, ["x", "y"]) == "f(…) does not declare x, y"
    assert not_declared("f", ["a", "b"], ["x"]) == "f(a, b) does not declare x"
