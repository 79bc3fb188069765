"""One comment of our own on an issue: made once, and edited from then on."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from ledger.model.errors import Broken, CannotCheck, Unavailable
from ledger.model.issues import IssueRef
from ledger.model.values import digest
from ledger.sources.github.api import Forbidden, GitHubApi, NotFound, RateLimited
from ledger.sources.github.rest import Comment, Located, User, Written, decode, moved_to
from ledger.system.files import cache_root, write_atomically

_PAGE = 100


def post_comment(ref: IssueRef, text: str, is_ours: Callable[[str], bool]) -> tuple[str, str]:
    """What was done (posted, edited or unchanged), and the comment's address."""
    api = GitHubApi()
    if not api.has_token:
        raise Unavailable("posting needs GITHUB_TOKEN")
    author = _own_login(api)
    # A write to a moved issue would be redirected, and PyGithub does not follow that.
    with suppress(NotFound):
        issue = decode(api.request("GET", ref.api_path("issues")).body, Located, ref)
        ref = IssueRef(moved_to(ref, issue.html_url) or ref)
    earlier = _earlier(api, ref, author, is_ours, text)
    if earlier and earlier.says(text):
        return "unchanged", earlier.html_url
    if earlier:
        done, verb = "edited", "PATCH"
        path = f"/repos/{ref.repository}/issues/comments/{earlier.id}"
    else:
        done, verb, path = "posted", "POST", _comments_path(ref)
    try:
        reply = api.request(verb, path, body={"body": text})
        address = decode(reply.body, Written, ref).html_url
    except RateLimited:
        raise
    except CannotCheck as failure:
        # The reply may be all that was lost. Looking is safe; sending again is not.
        with suppress(CannotCheck):
            if (found := _earlier(GitHubApi(), ref, author, is_ours, text)) and found.says(text):
                return done, found.html_url
        raise Broken(
            f"{failure}. Run it again: a comment that did arrive is not doubled"
        ) from failure
    with suppress(OSError):
        write_atomically(_receipt(address), "")
    return done, address


def _comments_path(ref: IssueRef) -> str:
    return ref.api_path("issues") + "/comments"


def _receipt(address: str) -> Path:
    """A file that exists if this machine wrote the comment."""
    return cache_root() / "replies" / f"posted-{digest(address)}"


def _own_login(api: GitHubApi) -> str | None:
    """None for an App whose name GitHub does not tell."""
    with suppress(Forbidden):
        user = api.request("GET", "/user").body
        return decode(user, User, "the token's user").login.lower()
    # An App's token, as a workflow's is, may ask only GraphQL who it is.
    try:
        viewer = api.graphql("query { viewer { login } }").data.get("viewer")
        login = decode(viewer, User, "the token's App").login
    except CannotCheck:
        return None
    return login.lower().removesuffix("[bot]") + "[bot]"


def _earlier(
    api: GitHubApi, ref: IssueRef, author: str | None, is_ours: Callable[[str], bool], text: str
) -> Comment | None:
    """Our comment about this claim. Anybody can copy the marker, so the author decides."""
    marked = (comment for comment in _comments(api, ref) if is_ours(comment.body or ""))
    if author:
        return next((comment for comment in marked if comment.author == author), None)
    by_apps = [comment for comment in marked if comment.author.endswith("[bot]")]
    for comment in by_apps:
        if comment.says(text) or _receipt(comment.html_url).exists():
            return comment
    if by_apps:
        raise Broken(
            f"{by_apps[0].author} has cited this claim on {ref}, and GitHub does not say whether "
            "that is this token's App. Nothing was sent; try again when its GraphQL API answers"
        )
    return None


def _comments(api: GitHubApi, ref: IssueRef) -> Iterator[Comment]:
    for page in count(1):
        reply = api.request("GET", f"{_comments_path(ref)}?per_page={_PAGE}&page={page}")
        if not isinstance(reply.body, list):
            raise Broken(f"GitHub's list of the comments on {ref} is malformed")
        yield from (decode(body, Comment, ref) for body in reply.body)
        if len(reply.body) < _PAGE and 'rel="next"' not in reply.headers.get("link", ""):
            return
