"""The present state of many issues and pull requests, in as few requests as GitHub allows."""

from collections.abc import Collection, Iterator, Sequence

from ledger.model.errors import CannotCheck
from ledger.model.forge import is_elsewhere, refuse_elsewhere
from ledger.model.refs import split_ref
from ledger.model.values import Json, Record
from ledger.subjects.github import (
    GitHub,
    in_private_repository,
    issue_facts,
    moved_to,
    parsed,
    pull_request_facts,
)
from ledger.subjects.github_api import NotFound
from ledger.subjects.graphql_batches import BATCH, Batches


class Tracker:
    def __init__(self, github: GitHub) -> None:
        self._github = github
        self._batches = Batches(github.api)

    def refresh(
        self, refs: Sequence[str], pull_requests: Collection[str]
    ) -> Iterator[tuple[str, Record | CannotCheck]]:
        """In the order given, so that whoever runs out of requests has read the first ones."""
        for start in range(0, len(refs), BATCH):
            batch = refs[start : start + BATCH]
            found = self._batches.read([ref for ref in batch if not is_elsewhere(ref)])
            for ref in batch:
                try:
                    refuse_elsewhere(ref)
                    # REST also follows transfers, which GraphQL reports as not found.
                    yield ref, found.get(ref) or self._ask_rest(ref, ref in pull_requests)
                except CannotCheck as failure:
                    yield ref, failure

    def _ask_rest(self, ref: str, is_pull_request: bool) -> Record:
        first, second = ("pulls", "issues") if is_pull_request else ("issues", "pulls")
        try:
            body = self._github.get(ref, first)
        except NotFound as absent:
            try:
                body = self._github.get(ref, second)
            except NotFound:
                raise absent from None
        if isinstance(body, dict) and "pull_request" in body:
            body = self._github.get(moved_to(ref, body.get("html_url")) or ref, "pulls")
        facts = parsed(ref, _from_rest, body)
        moved = moved_to(ref, body.get("html_url"))
        private = in_private_repository(body) or self._github.is_private(split_ref(moved or ref)[0])
        return facts | {"moved_to": moved, "private": private}


def _from_rest(body: Json) -> Record:
    is_pull_request = "base" in body
    facts = pull_request_facts(body) if is_pull_request else issue_facts(body)
    keys = ("draft", "base", "merge_commit") if is_pull_request else ("state_reason",)
    thumbs = {"thumbs_up": facts["reactions"].get("+1")} if "reactions" in facts else {}
    return {
        "type": "pull_request" if is_pull_request else "issue",
        "title": str(body.get("title", "")),
        "labels": sorted(label["name"] for label in body.get("labels", ())),
        **{key: facts[key] for key in ("state", "created_at", "closed_at", "comments", *keys)},
        **thumbs,
    }
