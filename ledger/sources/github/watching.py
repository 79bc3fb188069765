"""The present state of many issues and pull requests, in as few requests as GitHub allows."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from ledger.model.errors import CannotCheck
from ledger.model.issues import Facts, IssueRef, decode_facts, is_elsewhere, refuse_elsewhere
from ledger.sources.github import rest
from ledger.sources.github.api import (
    GitHubApi,
    GraphqlError,
    NotFound,
    Reply,
    ServerFailure,
    TooSlow,
)
from ledger.sources.github.graphql_nodes import batch_query, facts_in_row
from ledger.sources.github.items import GitHub

BATCH = 100
# Each failure may take ten seconds, so there are few before REST takes over.
_MOST_HALVINGS = 4
_MOST_SILENCES = 2


class Batches:
    def __init__(self, api: GitHubApi) -> None:
        self._api = api
        self._is_usable = api.has_token
        self._size = BATCH
        self._halvings = self._silences = 0

    def read(self, refs: Sequence[IssueRef]) -> dict[IssueRef, Facts]:
        """The facts of those that GraphQL could tell of."""
        found: dict[IssueRef, Facts] = {}
        waiting = list(refs)
        while waiting and self._is_usable:
            batch = waiting[: self._size]
            try:
                reply = self._api.graphql(batch_query(batch))
            except TooSlow:
                self._silences += 1
                self._halve(len(batch))
            except ServerFailure:
                self._halve(len(batch))
            except CannotCheck:
                self._is_usable = False
            else:
                found |= _good_rows(batch, reply)
                if any(map(_is_overload, reply.errors)):
                    self._halve(len(batch))
                    waiting = [ref for ref in waiting if ref not in found]
                else:
                    waiting = waiting[len(batch) :]
        return found

    def _halve(self, failed_size: int) -> None:
        self._size = failed_size // 2
        self._halvings += 1
        if not self._size or self._halvings > _MOST_HALVINGS or self._silences >= _MOST_SILENCES:
            self._is_usable = False


def _is_overload(error: GraphqlError) -> bool:
    """An error about one item has a path, and a smaller query would meet it again."""
    return not error.path or error.type == "RESOURCE_LIMITS_EXCEEDED"


def _good_rows(refs: Sequence[IssueRef], reply: Reply) -> dict[IssueRef, Facts]:
    spoiled = {error.path[0] for error in reply.errors if error.path}
    found = {}
    for position, ref in enumerate(refs):
        if (alias := f"r{position}") not in spoiled:
            with suppress(ValueError):
                found[ref] = facts_in_row(ref, reply.data.get(alias))
    return found


class Tracker:
    def __init__(self, github: GitHub) -> None:
        self._github = github
        self._batches = Batches(github.api)

    def refresh(
        self, refs: Sequence[IssueRef], pull_requests: Collection[str]
    ) -> Iterator[tuple[IssueRef, Facts | CannotCheck]]:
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

    def _ask_rest(self, ref: IssueRef, is_pull_request: bool) -> Facts:
        item = self._find(ref, is_pull_request)
        if isinstance(item, rest.Issue) and item.pull_request is not None:
            item = self._github.get_pull_request(IssueRef(rest.moved_to(ref, item.html_url) or ref))
        moved = rest.moved_to(ref, item.html_url)
        is_known_private = isinstance(item, rest.PullRequest) and item.is_private
        private = is_known_private or self._github.is_private(IssueRef(moved or ref).repository)
        facts = {
            "title": item.title,
            "labels": rest.label_names(item.labels),
            "created_at": item.created_at,
            "closed_at": item.closed_at,
            "comments": item.comments,
            "moved_to": moved,
            "private": private,
        }
        if isinstance(item, rest.PullRequest):
            facts |= {"type": "pull_request", "state": item.merge_state, "draft": bool(item.draft)}
            facts |= {"base": item.base.ref, "merge_commit": item.merge_commit}
        else:
            facts |= {"type": "issue", "state": item.state, "state_reason": item.state_reason}
            facts["thumbs_up"] = (item.reactions or {}).get("+1")
        return decode_facts(facts)

    def _find(self, ref: IssueRef, is_pull_request: bool) -> rest.Issue | rest.PullRequest:
        """Asks for the likelier kind first."""
        as_issue, as_pull_request = self._github.get_issue, self._github.get_pull_request
        try:
            return as_pull_request(ref) if is_pull_request else as_issue(ref)
        except NotFound as absent:
            try:
                return as_issue(ref) if is_pull_request else as_pull_request(ref)
            except NotFound:
                raise absent from None
