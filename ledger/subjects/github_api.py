"""GitHub's API through PyGithub's requester, with its unsafe defaults off.

Left alone, PyGithub repeats writes, sleeps out rate limits, and reads a proxy's HTML page as an
unmerged pull request. So calls go one at a time, and status and shape are checked here.
"""

import json
import os
import threading
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

from ledger.model.errors import Broken, CannotCheck, Unavailable
from ledger.model.times import stamp, to_minute
from ledger.model.values import Json, clip
from ledger.subjects.repositories import github_token

if TYPE_CHECKING:
    from github.Requester import Requester

# Later versions drop `merge_commit_sha`.
API_VERSION = "2022-11-28"
PATIENCE = 5


class NotFound(Broken):
    """A 404 or a 410: missing, deleted or private. Never an answer about state."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: dict[str, str]
    body: Json


class GitHubApi:
    def __init__(self, offline: bool = False) -> None:
        self.has_token = github_token() is not None
        self._lock = threading.Lock()
        self._client: Requester | None = None
        # Once GitHub is out of reach or out of requests, the rest are skipped without asking.
        self._closed = "GitHub cannot be asked offline" if offline else None

    def request(
        self, verb: str, path: str, *, body: Json = None, headers: dict[str, str] | None = None
    ) -> Reply:
        with self._lock:
            if self._closed:
                raise Unavailable(self._closed)
            try:
                return self._interpret(path, *self._send(verb, path, body, headers))
            except Unavailable as outage:
                self._closed = str(outage)
                raise

    def graphql(self, query: str) -> Reply:
        return self.request("POST", self._requester().graphql_url, body={"query": query})

    def stop(self, reason: Unavailable) -> None:
        self._closed = str(reason)

    def _requester(self) -> "Requester":
        from github import Auth, Consts, Github

        if not self._client:
            token = github_token()
            self._client = Github(
                auth=Auth.Token(token) if token else None,
                base_url=(os.environ.get("GITHUB_API_URL") or Consts.DEFAULT_BASE_URL).rstrip("/"),
                timeout=PATIENCE,
                retry=None,
                lazy=True,
                api_version=API_VERSION,
                seconds_between_requests=None,
                seconds_between_writes=None,
            ).requester
        return self._client

    def _send(
        self, verb: str, path: str, body: Json, headers: dict[str, str] | None
    ) -> tuple[int, dict[str, Any], str]:
        answers: list[Any] = []

        def ask() -> None:
            try:
                answers.append(requester.requestJson(verb, path, headers=headers, input=body))
            except Exception as error:
                answers.append(error)

        try:
            requester = self._requester()
        except (AssertionError, ValueError) as error:
            raise Broken("GITHUB_API_URL must be an http or https address") from error
        # The socket's time-out does not cover a reply that trickles, or an endless 202.
        asking = threading.Thread(target=ask, daemon=True)
        asking.start()
        asking.join(PATIENCE + 1)
        if not answers:
            self._client = None
            raise Unavailable(f"GitHub did not answer within {PATIENCE} s")
        if isinstance(answers[0], Exception):
            raise _transport_failure(answers[0])
        status, reply_headers, text = answers[0]
        return status, reply_headers, text

    def _interpret(self, path: str, status: int, headers: dict[str, Any], text: str) -> Reply:
        try:
            body = json.loads(text)
        except (ValueError, RecursionError):
            body = None
        message = clip(str(body.get("message", ""))) if isinstance(body, dict) else ""
        spent = headers.get("x-ratelimit-remaining") == "0" or "retry-after" in headers
        if status == 429 or (status == 403 and (spent or "rate limit" in message.lower())):
            raise self.rate_limited(headers)
        if status == 401:
            raise Unavailable("GitHub refused the credentials; check GITHUB_TOKEN")
        if status == 404:
            raise NotFound(f"GitHub has no {path} (404): it does not exist, or it is private")
        if status == 410:
            raise NotFound(f"GitHub says that {path} was deleted (410)")
        if status not in (200, 201, 304):
            raise Broken(f"GitHub answered {path} with HTTP {status} {message}".strip())
        if body is None and status != 304:
            raise Broken(f"the reply to {path} is not JSON; is a proxy in the way?")
        return Reply(status, headers, body)

    def rate_limited(self, headers: dict[str, str]) -> Unavailable:
        until = ""
        try:
            if "retry-after" in headers:
                reset = datetime.now(UTC) + timedelta(seconds=int(headers["retry-after"]))
            else:
                reset = datetime.fromtimestamp(int(headers["x-ratelimit-reset"]), UTC)
            until = f" until {to_minute(stamp(reset))}"
        except (KeyError, ValueError, OverflowError, OSError):
            pass
        advice = "" if self.has_token else "; GITHUB_TOKEN raises it"
        return Unavailable(f"GitHub's rate limit is used up{until}{advice}")


def _transport_failure(error: Exception) -> CannotCheck:
    import requests

    if isinstance(error, requests.Timeout) or "timed out" in str(error):
        return Unavailable(f"GitHub did not answer within {PATIENCE} s")
    if isinstance(error, requests.ConnectionError):
        return Unavailable("GitHub cannot be reached; check the network and GITHUB_API_URL")
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return Broken("GitHub's reply was cut off")
    return Broken(f"GitHub's reply cannot be used: {clip(str(error) or type(error).__name__)}")
