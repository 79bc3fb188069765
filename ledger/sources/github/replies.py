"""A reply from GitHub, and what it says of errors and rate limits."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import msgspec

from ledger.model.times import stamp, to_minute
from ledger.model.values import Json

_SECONDARY = re.compile(r"secondary rate limit|abuse detection", re.IGNORECASE)


class GraphqlError(msgspec.Struct):
    message: str | None = None
    type: str | None = None
    # Leads to the part of the query that failed; an error about the whole query has none.
    path: list[str | int] | None = None


@dataclass(frozen=True)
class Reply:
    status: int
    headers: dict[str, str]
    # None if it is not JSON.
    body: Json

    @property
    def message(self) -> str:
        return str(self._field("message") or "")

    @property
    def data(self) -> Json:
        """GraphQL's answers, by their names in the query."""
        data = self._field("data")
        return data if isinstance(data, dict) else {}

    @property
    def errors(self) -> list[GraphqlError]:
        try:
            return msgspec.convert(self._field("errors") or [], list[GraphqlError])
        except ValueError:
            # REST has a field of this name too, in other shapes.
            return []

    def _field(self, name: str) -> Json:
        return self.body.get(name) if isinstance(self.body, dict) else None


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
    words = " ".join([reply.message, *(error.message or "" for error in reply.errors)])
    is_spent = reply.headers.get("x-ratelimit-remaining") == "0"
    if "retry-after" in reply.headers or _SECONDARY.search(words):
        return Limit(is_secondary=True, until=_retry_time(reply))
    if reply.status == 429 and not is_spent:
        return Limit(is_secondary=True, until=None)
    is_refused = reply.status in (403, 429) or bool(reply.errors)
    is_typed = any((error.type or "").startswith("RATE_LIMIT") for error in reply.errors)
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
