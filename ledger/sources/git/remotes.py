"""Reaches a git server, and learns whether the repository there takes a login to read."""

import base64
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec import Struct

from ledger.model.errors import Broken, CannotCheck, Unavailable
from ledger.model.values import clip, fold
from ledger.sources.git.command import Answer, Git
from ledger.sources.git.settings import anonymous, with_logins
from ledger.sources.github.api import github_server, github_token

LISTING_TIMEOUT = 10
_NEEDS_LOGIN = re.compile(
    r"could not read (Username|Password)|Authentication failed|error: 40[13]|denied"
)
_UNREACHABLE = re.compile(r"unable to (access|connect)|Could not resolve|Connection |Timeout|slow")
_UNTRUSTED = re.compile(r"certificate (problem|verif)|SSL: .*certificate")


class Access(Struct, frozen=True):
    """A way in that worked, and what the server then listed."""

    env: Mapping[str, str]
    private: bool
    listing: str

    @property
    def default_branch(self) -> str | None:
        found = re.match(r"ref: (\S+)\tHEAD", self.listing)
        return found[1] if found else None

    @property
    def object_format(self) -> str:
        return "sha256" if re.search(r"(?m)^[0-9a-f]{64}\t", self.listing) else "sha1"


class Remote(Struct, frozen=True):
    name: str
    address: str

    def reach(self) -> Access:
        """It is private unless it can be read with nothing of the user's."""
        if "@" in self.address or self.address.startswith("ssh:"):
            return self._log_in()
        env = anonymous()
        answer = self._list(env)
        if answer.code == 0:
            return Access(env, False, answer.output)
        if answer.problem.startswith("Timeout") and not self._is_rewritten():
            raise self.failure(answer.problem)
        access = self._log_in()
        # A server that only faltered must not have its evidence hidden as private.
        if not _NEEDS_LOGIN.search(answer.problem) and self._list(env).code == 0:
            return Access(env, False, access.listing)
        return access

    def failure(self, problem: str) -> CannotCheck:
        cannot = f"{self.name} cannot be fetched"
        if _UNTRUSTED.search(problem):
            remedy = "name its authority in git's http.sslCAInfo"
            return Unavailable(f"{cannot}: the server's certificate is not trusted; {remedy}")
        if _NEEDS_LOGIN.search(problem):
            return Unavailable(
                f"{self.name} needs credentials, or does not exist; {self._advice()}"
            )
        if is_unreachable(problem):
            return Unavailable(f"{cannot}: the git server cannot be reached")
        return Broken(f"{cannot}: {clip(fold(problem))}")

    def _log_in(self) -> Access:
        problems = []
        for env in self._logins():
            answer = self._list(env)
            if answer.code == 0:
                return Access(env, True, answer.output)
            problems.append(answer.problem)
        raise self.failure(problems[0])

    def _logins(self) -> Iterator[dict[str, str]]:
        if self._takes_token and (token := github_token()):
            login = base64.b64encode(f"x-access-token:{token}".encode()).decode()
            # Bound to the server, as `insteadOf` may send the request to another.
            key = f"http.{github_server()}/.extraHeader"
            yield with_logins((key, f"Authorization: Basic {login}"))
        yield with_logins()

    @property
    def _takes_token(self) -> bool:
        address = self.address.lower()
        return address.startswith("http") and address.startswith(f"{github_server().lower()}/")

    def _advice(self) -> str:
        if not self._takes_token:
            return "give git a login for it, through a credential helper, ~/.netrc or an SSH key"
        if github_token():
            return "the GitHub token that is set was refused, so check that it may read it"
        return "set GITHUB_TOKEN"

    def _list(self, env: Mapping[str, str]) -> Answer:
        wanted = ("--symref", "--", self.address, "HEAD", "refs/heads/*")
        return _in_no_repository(env).run("ls-remote", *wanted, timeout=LISTING_TIMEOUT)

    def _is_rewritten(self) -> bool:
        used = _in_no_repository(with_logins()).run("ls-remote", "--get-url", "--", self.address)
        return used.output != self.address


def is_unreachable(problem: str) -> bool:
    return bool(_UNREACHABLE.search(problem)) and "returned error" not in problem


def _in_no_repository(env: Mapping[str, str]) -> Git:
    return Git(Path("/"), {**env, "GIT_DIR": os.devnull})
