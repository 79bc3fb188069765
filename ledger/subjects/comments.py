"""One comment of our own on an issue: made once, and edited from then on."""

import os
from collections.abc import Callable
from contextlib import suppress
from itertools import count

from ledger.model.errors import Broken, CannotCheck, Unavailable
from ledger.model.refs import split_ref
from ledger.model.values import Record
from ledger.subjects.github import moved_to, parsed
from ledger.subjects.github_api import GitHubApi, NotFound

_PAGE = 100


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
    earlier = _find(api, ref, author, is_ours)
    if earlier and _same(earlier["body"], text):
        return "unchanged", earlier["html_url"]
    edit = earlier and f"/repos/{split_ref(ref)[0]}/issues/comments/{earlier['id']}"
    done = "edited" if edit else "posted"
    try:
        reply = api.request(
            "PATCH" if edit else "POST", edit or f"{_path(ref)}/comments", body={"body": text}
        )
        return done, parsed(ref, lambda body: str(body["html_url"]), reply.body)
    except CannotCheck as failure:
        # The reply may be all that was lost. Looking is safe; sending again is not.
        with suppress(CannotCheck):
            if (found := _find(GitHubApi(), ref, author, is_ours)) and _same(found["body"], text):
                return done, found["html_url"]
        raise Broken(
            f"{failure}. Run it again: a comment that did arrive is not doubled"
        ) from failure


def _path(ref: str) -> str:
    return "/repos/{}/issues/{}".format(*split_ref(ref))


def _same(one: str, other: str) -> bool:
    return one.replace("\r\n", "\n").strip() == other.strip()


def _own_login(api: GitHubApi) -> str:
    try:
        return parsed(
            "the token's user", lambda user: str(user["login"]), api.request("GET", "/user").body
        )
    except Broken as refusal:
        # A workflow's token may not ask who it is.
        if os.environ.get("GITHUB_ACTIONS") and "403" in str(refusal):
            return "github-actions[bot]"
        raise


def _find(api: GitHubApi, ref: str, author: str, is_ours: Callable[[str], bool]) -> Record | None:
    def ours(comments: list[Record]) -> list[Record]:
        by_us = [
            c for c in comments if (c["user"] or {}).get("login", "").lower() == author.lower()
        ]
        return [{k: c[k] for k in ("id", "body", "html_url")} for c in by_us if is_ours(c["body"])]

    for page in count(1):
        reply = api.request("GET", f"{_path(ref)}/comments?per_page={_PAGE}&page={page}")
        if not isinstance(reply.body, list):
            raise Broken(f"GitHub's list of the comments on {ref} is malformed")
        if found := parsed(ref, ours, reply.body):
            return found[0]
        if len(reply.body) < _PAGE and 'rel="next"' not in reply.headers.get("link", ""):
            break
    return None
