"""GitHub's API through PyGithub's requester, with its unsafe defaults off.

Left alone, PyGithub repeats writes, sleeps out rate limits, and reads a proxy's HTML page as an
unmerged pull request. So calls go one at a time, and status and shape are checked here.
"""

import json
import os
import threading
from typing import TYPE_CHECKING, Any

from ledger.model.errors import Broken, CannotCheck, Unavailable
from ledger.model.values import Json, clip
from ledger.sources.github.replies import Reply, limit_in
from ledger.sources.github.settings import github_token

if TYPE_CHECKING:
    from github.Requester import Requester

# Later versions drop `merge_commit_sha`.
API_VERSION = "2022-11-28"
# Seconds for a whole reply. GitHub itself gives up on a request after ten.
PATIENCE = 11
# Each has an hourly limit of its own, and either may be down alone.
_REST, _GRAPHQL = "REST", "GraphQL"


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
        if limit := limit_in(reply):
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
