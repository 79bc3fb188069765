"""GitHub's API through PyGithub's requester, with its unsafe defaults off.

Left alone, PyGithub repeats writes, sleeps out rate limits, and reads a proxy's HTML page as an
unmerged pull request. So calls go one at a time, and status and shape are checked here.
"""

import json
import os
import re
import threading
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

import msgspec

from ledger.model.errors import Broken, CannotCheck, Unavailable
from ledger.model.times import stamp, to_minute
from ledger.model.values import Json, clip

if TYPE_CHECKING:
    from github.Requester import Requester

_SECONDARY = re.compile(r"secondary rate limit|abuse detection", re.IGNORECASE)
# Later versions drop `merge_commit_sha`.
API_VERSION = "2022-11-28"
# Seconds for a whole reply. GitHub itself gives up on a request after ten.
PATIENCE = 11
# Each has an hourly limit of its own, and either may be down alone.
_REST, _GRAPHQL = "REST", "GraphQL"


def github_token() -> str | None:
    return (os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip() or None


def github_server() -> str:
    return (os.environ.get("GITHUB_SERVER_URL") or "https://github.com").rstrip("/")


class GraphqlError(msgspec.Struct):
    message: str | None = None
    type: str | None = None
    # Leads to the part of the query that failed; an error about the whole query has none.
    path: list[str | int] | None = None


class Reply(msgspec.Struct, frozen=True):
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


class Limit(msgspec.Struct, frozen=True):
    # The primary limit is hourly, and of one API. A secondary one forbids every request.
    is_secondary: bool
    until: str | None

    def __str__(self) -> str:
        name = "secondary rate limit" if self.is_secondary else "rate limit"
        return f"GitHub's {name} is used up" + (f" until {self.until}" if self.until else "")


def _limit_in(reply: Reply) -> Limit | None:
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


class NotFound(Broken):
    """A 404 or a 410: missing, deleted or private. Never an answer about state."""


class Forbidden(Broken):
    """A 403 that is no rate limit."""


class ServerFailure(Broken):
    """A 5xx, which is also how GitHub gives up on a request that is too much work."""


class TooSlow(Unavailable):
    def __init__(self) -> None:
        super().__init__(f"GitHub did not answer within {PATIENCE} s")


class RateLimited(Unavailable):
    """The hourly limit of one API, or the secondary limit of both."""


class GitHubApi:
    def __init__(self, offline: bool = False) -> None:
        self.has_token = github_token() is not None
        self._lock = threading.Lock()
        self._client: Requester | None = None
        # Once an API is out of reach or out of requests, the rest are skipped without asking.
        self._closed: dict[str, Unavailable] = {}
        if offline:
            self._close_both(Unavailable("GitHub cannot be asked offline"))

    def request(
        self, verb: str, path: str, *, body: Json = None, if_none_match: str | None = None
    ) -> Reply:
        return self._ask(_REST, verb, path, body, if_none_match)

    def graphql(self, query: str) -> Reply:
        """Errors come with status 200, beside the rows that did work."""
        return self._ask(_GRAPHQL, "POST", self._requester().graphql_url, {"query": query}, None)

    def _ask(self, api: str, verb: str, path: str, body: Json, etag: str | None) -> Reply:
        with self._lock:
            if api in self._closed:
                raise self._closed[api].with_traceback(None)
            try:
                return self._accept(api, path, self._send(verb, path, body, etag))
            except Unavailable as outage:
                # A smaller query may still be answered in time.
                if not (api == _GRAPHQL and isinstance(outage, TooSlow)):
                    self._closed[api] = outage
                raise

    def _close_both(self, reason: Unavailable) -> None:
        self._closed = {_REST: reason, _GRAPHQL: reason}

    def _requester(self) -> "Requester":
        from github import Auth, Consts, Github

        if not self._client:
            token = github_token()
            address = os.environ.get("GITHUB_API_URL") or Consts.DEFAULT_BASE_URL
            try:
                self._client = Github(
                    auth=Auth.Token(token) if token else None,
                    base_url=address.rstrip("/"),
                    timeout=PATIENCE,
                    retry=None,
                    lazy=True,
                    api_version=API_VERSION,
                    seconds_between_requests=None,
                    seconds_between_writes=None,
                ).requester
            except (AssertionError, ValueError) as error:
                raise Broken("GITHUB_API_URL must be an http or https address") from error
        return self._client

    def _send(self, verb: str, path: str, body: Json, etag: str | None) -> Reply:
        requester = self._requester()
        headers = {"If-None-Match": etag} if etag else None
        answers: list[Any] = []

        def ask() -> None:
            try:
                answers.append(requester.requestJson(verb, path, headers=headers, input=body))
            except Exception as error:
                answers.append(error)

        # The socket's time-out does not cover a reply that trickles, or an endless 202.
        asking = threading.Thread(target=ask, daemon=True)
        asking.start()
        asking.join(PATIENCE)
        if not answers:
            self._client = None
            raise TooSlow
        if isinstance(answers[0], Exception):
            raise _transport_failure(answers[0])
        status, reply_headers, text = answers[0]
        try:
            return Reply(status, reply_headers, json.loads(text))
        except (ValueError, RecursionError):
            return Reply(status, reply_headers, None)

    def _accept(self, api: str, path: str, reply: Reply) -> Reply:
        status, body = reply.status, reply.body
        if limit := _limit_in(reply):
            advice = "" if self.has_token else "; GITHUB_TOKEN raises it"
            refusal = RateLimited(f"{limit}{advice}")
            self._closed[api] = refusal
            if limit.is_secondary:
                self._close_both(refusal)
            # A success that also says "no more" is still an answer.
            if status >= 400:
                raise refusal
        if status == 401:
            rejected = Unavailable("GitHub refused the credentials; check GITHUB_TOKEN")
            self._close_both(rejected)
            raise rejected
        if status == 404:
            raise NotFound(f"GitHub has no {path} (404): it does not exist, or it is private")
        if status == 410:
            raise NotFound(f"GitHub says that {path} was deleted (410)")
        if status not in (200, 201, 304):
            problem = f"GitHub answered {path} with HTTP {status} {clip(reply.message)}".strip()
            if status == 403:
                raise Forbidden(problem)
            raise ServerFailure(problem) if status >= 500 else Broken(problem)
        if body is None and status != 304:
            raise Broken(f"the reply to {path} is not JSON; is a proxy in the way?")
        return reply


def _transport_failure(error: Exception) -> CannotCheck:
    import requests

    if isinstance(error, requests.Timeout) or "timed out" in str(error):
        return TooSlow()
    if isinstance(error, requests.ConnectionError):
        return Unavailable("GitHub cannot be reached; check the network and GITHUB_API_URL")
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return Broken("GitHub's reply was cut off")
    return Broken(f"GitHub's reply cannot be used: {clip(str(error) or type(error).__name__)}")
