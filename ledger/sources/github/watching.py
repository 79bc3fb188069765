"""The present state of many issues and pull requests, in as few requests as GitHub allows."""

from collections.abc import Collection, Iterator, Sequence

from ledger.model.errors import CannotCheck
from ledger.model.forge import is_elsewhere, refuse_elsewhere
from ledger.model.issue_facts import Facts, IssueFacts, PullRequestFacts
from ledger.model.refs import IssueRef
from ledger.sources.github import rest as rest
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
            item = self._github.get_pull_request(rest.moved_to(ref, item.html_url) or ref)
        moved = rest.moved_to(ref, item.html_url)
        repository = (moved or ref).repository
        if isinstance(item, rest.Issue):
            return _issue_facts(item, moved, self._github.is_private(repository))
        private = item.is_private or self._github.is_private(repository)
        return _pull_request_facts(item, moved, private)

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


def _issue_facts(issue: rest.Issue, moved: IssueRef | None, private: bool) -> IssueFacts:
    return IssueFacts(
        state=issue.state,
        state_reason=issue.state_reason,
        title=issue.title,
        labels=rest.label_names(issue.labels),
        created_at=issue.created_at,
        closed_at=issue.closed_at,
        comments=issue.comments,
        thumbs_up=(issue.reactions or {}).get("+1"),
        moved_to=moved and str(moved),
        private=private,
    )


def _pull_request_facts(
    pull: rest.PullRequest, moved: IssueRef | None, private: bool
) -> PullRequestFacts:
    return PullRequestFacts(
        state=pull.merge_state,
        title=pull.title,
        labels=rest.label_names(pull.labels),
        created_at=pull.created_at,
        closed_at=pull.closed_at,
        comments=pull.comments,
        draft=bool(pull.draft),
        base=pull.base.ref,
        merge_commit=pull.merge_commit,
        moved_to=moved and str(moved),
        private=private,
    )
