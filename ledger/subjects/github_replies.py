"""A reply from GitHub, and what it says of errors and rate limits."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from ledger.model.times import stamp, to_minute
from ledger.model.values import Json, Record

_SECONDARY = re.compile(r"secondary rate limit|abuse detection", re.IGNORECASE)


@dataclass(frozen=True)
class Reply:
    status: int
    headers: dict[str, str]
    # None if it is not JSON.
    body: Json

    @property
    def message(self) -> str:
        return str(self.body.get("message", "")) if isinstance(self.body, dict) else ""

    @property
    def errors(self) -> list[Record]:
        """GraphQL's errors."""
        listed = self.body.get("errors") if isinstance(self.body, dict) else None
        return [e for e in listed if isinstance(e, dict)] if isinstance(listed, list) else []


@dataclass(frozen=True)
class Limit:
    # The primary limit is hourly, and of one API. A secondary one forbids every request.
    is_secondary: bool
    until: str | None

    def __str__(self) -> str:
        name = "secondary rate limit" if self.is_secondary else "rate limit"
        return f"GitHub's {name} is used up" + (f" until {self.until}" if self.until else "")


def limit_in(reply: Reply) -> Limit | None:
    """The limit that a reply reports, which it may do with status 200."""
    words = " ".join([reply.message, *(str(error.get("message")) for error in reply.errors)])
    is_spent = reply.headers.get("x-ratelimit-remaining") == "0"
    if "retry-after" in reply.headers or _SECONDARY.search(words):
        return Limit(is_secondary=True, until=_retry_time(reply))
    if reply.status == 429 and not is_spent:
        return Limit(is_secondary=True, until=None)
    is_refused = reply.status in (403, 429) or bool(reply.errors)
    is_typed = any(str(error.get("type")).startswith("RATE_LIMIT") for error in reply.errors)
    if is_refused and (is_spent or is_typed or "rate limit" in words.lower()):
        return Limit(is_secondary=False, until=_reset_time(reply))
    return None


def _retry_time(reply: Reply) -> str | None:
    try:
        wait = timedelta(seconds=int(reply.headers["retry-after"]))
        return to_minute(stamp(datetime.now(UTC) + wait))
    except (KeyError, ValueError, OverflowError):
        return None


def _reset_time(reply: Reply) -> str | None:
    try:
        reset = datetime.fromtimestamp(int(reply.headers["x-ratelimit-reset"]), UTC)
        return to_minute(stamp(reset))
    except (KeyError, ValueError, OverflowError, OSError):
        return None
