"""Many issues and pull requests in one GraphQL query, which shrinks until GitHub can answer it."""

from collections.abc import Sequence
from contextlib import suppress

from ledger.model.errors import CannotCheck
from ledger.model.issues import Facts, IssueRef
from ledger.sources.github.api import GitHubApi, ServerFailure, TooSlow
from ledger.sources.github.graphql_nodes import batch_query, facts_in_row
from ledger.sources.github.replies import GraphqlError, Reply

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
