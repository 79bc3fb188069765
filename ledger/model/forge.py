"""The one GitHub that is asked, and addresses that are somewhere else.

The same `owner/name#N` may exist on two hosts, and be about different things.
"""

import os
import re

from ledger.model.errors import Broken
from ledger.model.refs import IssueRef, is_address, short_ref

_PUBLIC = "github.com"
_HOST = re.compile(r"https?://(?:[^/?#]*@)?(?:www\.)?([^/]*?)\.?(?::80|:443)?(?:/|$)")


def configured_host() -> str:
    """The host in the addresses of the issues that the API answers for."""
    api_url = os.environ.get("GITHUB_API_URL", "").rstrip("/")
    api = _host(api_url)
    if not api or api == f"api.{_PUBLIC}":
        return _PUBLIC
    if server := _host(os.environ.get("GITHUB_SERVER_URL", "")):
        return server
    # GitHub Enterprise has its API in one of these two places. Any other is a proxy.
    if api_url.endswith("/api/v3"):
        return api
    return api.removeprefix("api.") if api.startswith("api.") else _PUBLIC


def is_elsewhere(ref: str) -> bool:
    return is_address(ref) and _host(ref) != configured_host()


def is_public(address: str) -> bool:
    return _host(address) == _PUBLIC


def resolve(ref: str) -> IssueRef:
    """`owner/name#N`. One that is elsewhere keeps its host in front, and so a name of its own."""
    if is_elsewhere(ref):
        return IssueRef(f"https://{_host(ref)}/{short_ref(ref)}")
    return IssueRef(short_ref(ref))


def why_refused(address: str) -> str:
    return (
        f"{short_ref(address)} is on {_host(address)}, and the configured GitHub is "
        f"{configured_host()}. If that is a GitHub too, set GITHUB_SERVER_URL and GITHUB_API_URL."
    )


def refuse_elsewhere(ref: str) -> None:
    if is_elsewhere(ref):
        raise Broken(why_refused(ref))


def _host(address: str) -> str | None:
    found = _HOST.match(address.strip().lower())
    return found[1] if found else None
