"""Whether an observed date or time is the one that a claim gives."""

import re
from datetime import datetime, time

from ledger.judge.values.answers import Answer, Doubt


def same_time(observed: str, text: str) -> Answer:
    text = re.sub(r" ?(UTC|GMT)$", "Z", text.strip())
    has_date = "-" in observed[:5]
    try:
        ours, theirs = (_moment(form, has_date) for form in (observed, text))
    except ValueError:
        if re.search(r"\d", text):
            return Doubt("what the claim gives is no date or time in ISO 8601; write it as one")
        return False
    if ours != theirs or _nanoseconds(observed) != _nanoseconds(text):
        return False
    if ours.utcoffset() != theirs.utcoffset():
        return Doubt("it is the same moment in another time zone")
    if (":" in observed) != (":" in text):
        return Doubt("one is a day, and the other its midnight")
    return True


def _moment(text: str, has_date: bool) -> datetime | time:
    return datetime.fromisoformat(text) if has_date else time.fromisoformat(text)


def _nanoseconds(text: str) -> str:
    """The digits that `datetime` drops."""
    found = re.search(r"\.\d{6}(\d+)", text)
    return found[1].rstrip("0") if found else ""
