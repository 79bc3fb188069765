"""One comment of our own on an issue: made once, and edited from then on."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from ledger.model.errors import Broken, CannotCheck, Unavailable
from ledger.model.files import cache_root, write_atomically
from ledger.model.refs import split_ref
from ledger.model.values import Record, digest
from ledger.subjects.github import moved_to, parsed
from ledger.subjects.github_api import Forbidden, GitHubApi, NotFound, RateLimited

_PAGE = 100


@dataclass(frozen=True)
class Comment:
    id: int
    author: str
    text: str
    address: str

    def says(self, text: str) -> bool:
        return self.text.replace("\r\n", "\n").strip() == text.strip()


def post_comment(ref: str, text: str, is_ours: Callable[[str], bool]) -> tuple[str, str]:
    """What was done (posted, edited or unchanged), and the comment's address."""
    api = GitHubApi()
    if not api.has_token:
        raise Unavailable("posting needs GITHUB_TOKEN")
    author = _own_login(api)
    # A write to a moved issue would be redirected, and PyGithub does not follow that.
    with suppress(NotFound):
        ref = (
            moved_to(ref, parsed(ref, dict, api.request("GET", _path(ref)).body).get("html_url"))
            or ref
        )
    earlier = _earlier(api, ref, author, is_ours, text)
    if earlier and earlier.says(text):
        return "unchanged", earlier.address
    if earlier:
        done, verb, path = (
            "edited",
            "PATCH",
            f"/repos/{split_ref(ref)[0]}/issues/comments/{earlier.id}",
        )
    else:
        done, verb, path = "posted", "POST", f"{_path(ref)}/comments"
    try:
        reply = api.request(verb, path, body={"body": text})
        address = parsed(ref, lambda body: str(body["html_url"]), reply.body)
    except RateLimited:
        raise
    except CannotCheck as failure:
        # The reply may be all that was lost. Looking is safe; sending again is not.
        with suppress(CannotCheck):
            if (found := _earlier(GitHubApi(), ref, author, is_ours, text)) and found.says(text):
                return done, found.address
        raise Broken(
            f"{failure}. Run it again: a comment that did arrive is not doubled"
        ) from failure
    with suppress(OSError):
        write_atomically(_receipt(address), "")
    return done, address


def _path(ref: str) -> str:
    return "/repos/{}/issues/{}".format(*split_ref(ref))


def _receipt(address: str) -> Path:
    """A file that exists if this machine wrote the comment."""
    return cache_root() / "replies" / f"posted-{digest(address)}"


def _own_login(api: GitHubApi) -> str | None:
    """None for an App whose name GitHub does not tell."""
    with suppress(Forbidden):
        user = api.request("GET", "/user").body
        return parsed("the token's user", lambda body: str(body["login"]).lower(), user)
    # An App's token, as a workflow's is, may ask only GraphQL who it is.
    try:
        login = api.graphql("query { viewer { login } }").body["data"]["viewer"]["login"]
        return str(login.lower().removesuffix("[bot]") + "[bot]")
    except (CannotCheck, KeyError, TypeError, AttributeError):
        return None


def _earlier(
    api: GitHubApi, ref: str, author: str | None, is_ours: Callable[[str], bool], text: str
) -> Comment | None:
    """Our comment about this claim. Anybody can copy the marker, so the author decides."""
    marked = (comment for comment in _comments(api, ref) if is_ours(comment.text))
    if author:
        return next((comment for comment in marked if comment.author == author), None)
    by_apps = [comment for comment in marked if comment.author.endswith("[bot]")]
    for comment in by_apps:
        if comment.says(text) or _receipt(comment.address).exists():
            return comment
    if by_apps:
        raise Broken(
            f"{by_apps[0].author} has cited this claim on {ref}, and GitHub does not say whether "
            "that is this token's App. Nothing was sent; try again when its GraphQL API answers"
        )
    return None


def _comments(api: GitHubApi, ref: str) -> Iterator[Comment]:
    for page in count(1):
        reply = api.request("GET", f"{_path(ref)}/comments?per_page={_PAGE}&page={page}")
        if not isinstance(reply.body, list):
            raise Broken(f"GitHub's list of the comments on {ref} is malformed")
        yield from (parsed(ref, _comment, body) for body in reply.body)
        if len(reply.body) < _PAGE and 'rel="next"' not in reply.headers.get("link", ""):
            return


def _comment(body: Record) -> Comment:
    author = (body["user"] or {}).get("login", "")
    return Comment(body["id"], author.lower(), body["body"] or "", body["html_url"])
