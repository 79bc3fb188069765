"""The present state of many issues and pull requests, in as few requests as GitHub allows."""

from collections.abc import Collection, Iterator, Sequence

from ledger.model.errors import CannotCheck
from ledger.model.issues import Facts, IssueRef, decode_facts, is_elsewhere, refuse_elsewhere
from ledger.sources.github import rest
from ledger.sources.github.api import NotFound
from ledger.sources.github.graphql_batches import BATCH, Batches
from ledger.sources.github.items import GitHub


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
