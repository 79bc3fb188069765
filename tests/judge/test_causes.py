"""A judgement carries its cause as a record, and its advice apart from its reason."""

import pytest

from ledger.judge.verdicts import judge
from ledger.model.causes import Missing, Obstacle, Obstruction
from ledger.model.claim import Claim
from ledger.model.matchers import Matchers
from ledger.model.observation import Presence, Raised, Result, Undecided, Unshipped
from ledger.model.outcome import Judgement, Outcome

MODULE = Missing("yaml", is_module=True)
NETWORK = Obstruction(Obstacle.NETWORK)


@pytest.mark.parametrize(
    ("observation", "outcome", "cause"),
    [
        (Unshipped("", MODULE, is_meant=False), "INCONCLUSIVE", MODULE),
        (Unshipped("", MODULE, is_meant=True), "FAIL", MODULE),
        (Presence(False, "", cause=Missing("a.b")), "FAIL", Missing("a.b")),
        (Undecided("", cause=MODULE), "INCONCLUSIVE", MODULE),
        (Raised("", ("OSError",), "sandbox", cause=NETWORK), "ERROR", NETWORK),
    ],
)
def test_the_cause_reaches_the_judgement(observation, outcome, cause):
    judgement = judge(observation, Matchers())
    assert (judgement.outcome, judgement.cause) == (outcome, cause)


@pytest.mark.parametrize(
    ("reason", "advice", "advised"),
    [
        ("f has no signature", "use `call`", "f has no signature; use `call`"),
        ("f raised Boom.", "If so, add `fails_on`.", "f raised Boom. If so, add `fails_on`."),
        ("f is 'a; '", "", "f is 'a; '"),
    ],
)
def test_a_result_gives_its_reason_with_advice_and_without(reason, advice, advised):
    judgement = Judgement(Outcome.INCONCLUSIVE, reason, advice=advice)
    assert judgement.advised == advised
    assert Result(Claim({}), judgement.outcome, advised, advice=advice).judgement == judgement
