"""Times are UTC text of one fixed width, so that they sort as they compare."""

import re
from datetime import UTC, datetime, timedelta

from ledger.model.values import count


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def now() -> str:
    return stamp(datetime.now(UTC))


def today() -> str:
    return now()[:10]


def between(earlier: str, later: str) -> timedelta:
    return datetime.fromisoformat(later) - datetime.fromisoformat(earlier)


def to_minute(time: str) -> str:
    return f"{time[:10]} {time[11:16]} UTC"


def parse_time(text: str) -> str:
    """A date stands for the end of that day. Without a zone, it is UTC."""
    try:
        moment = datetime.fromisoformat(text.strip().removesuffix(" UTC"))
        if len(text.strip()) <= len("2026-12-25"):
            moment += timedelta(days=1, microseconds=-1)
        return stamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except (ValueError, OverflowError):
        raise ValueError(
            "write a date or a time, such as 2026-12-25 or 2026-12-25T09:30Z."
        ) from None


def parse_duration(text: str) -> timedelta:
    units = {"s": "seconds", "h": "hours", "d": "days", "w": "weeks"}
    match = re.fullmatch(
        r"(\d{1,5}) ?(s(?:econds?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?)", text.lower()
    )
    if not match:
        raise ValueError("write a number with s, h, d or w, such as 14d.")
    return timedelta(**{units[match[2][0]]: int(match[1])})


def age(earlier: str, later: str) -> str:
    seconds = between(earlier, later).total_seconds()
    for length, unit in ((86400, "day"), (3600, "hour"), (60, "minute")):
        if seconds >= length:
            return f"{count(int(seconds // length), unit)} ago"
    return "just now"


def stamp_of_day(day: str) -> str:
    return f"{day}T00:00:00.000000Z"
