import math

import pytest

from ledger.model.replies import Failed, decode_reply

MALFORMED = [
    3,
    {"status": "nope"},
    {"status": "docstring"},
    {"status": "raised", "classes": [], "message": "", "origin": "subject"},
]


@pytest.mark.parametrize("message", MALFORMED, ids=str)
def test_a_malformed_reply_is_a_failure_and_no_observation(message):
    reply = decode_reply(message)
    assert isinstance(reply, Failed) and "malformed reply" in reply.reason


def test_awkward_values_come_through_whole():
    value = {"value": [math.nan, 10**900, "\ud800"], "classes": []}
    nan, *others = decode_reply({"status": "returned", "value": value}).value.decoded()
    assert math.isnan(nan) and others == [10**900, "\ud800"]
