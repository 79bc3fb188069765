"""Times are UTC text of one fixed width, so that they sort as they compare."""

from datetime import UTC, datetime, timedelta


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
