"""Watched issues: what is known of each, and how far its fix has come."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from ledger.model.entry import Entry, IssueEntry
from ledger.model.issues import Facts, IssueFacts, IssueRef, PullRequestFacts, Watch
from ledger.model.outcome import Outcome


class IssueLook(Struct, frozen=True):
    """A fresh look at an issue or a pull request. `problem` says what could not be read."""

    key: str
    facts: Facts | None = None
    problem: str | None = None


class KnownIssue(Struct, frozen=True):
    """What the history has of an issue or a pull request. One that was never read has no facts."""

    facts: Facts | None = None
    entry: Entry | None = None
    refreshed_at: str | None = None
    problem: str | None = None

    @property
    def state(self) -> str | None:
        return self.facts.state if self.facts else None

    @property
    def state_reason(self) -> str | None:
        return self.facts.state_reason if isinstance(self.facts, IssueFacts) else None

    @property
    def closed_at(self) -> str | None:
        return self.facts.closed_at if self.facts else None


class Fix(Struct, frozen=True):
    """What the pull requests said to fix an issue come to. Any one that is merged will do."""

    pull_requests: Mapping[IssueRef, KnownIssue]
    package: str | None
    # The versions that have it, lowest first; None while that is unknown.
    releases: list[str] | None

    @property
    def states(self) -> set[str | None]:
        return {pull_request.state for pull_request in self.pull_requests.values()}

    @property
    def is_merged(self) -> bool:
        return "merged" in self.states

    @property
    def is_closed_unmerged(self) -> bool:
        return self.states == {"closed"}


class Tracked(Struct, frozen=True):
    watch: Watch
    item: KnownIssue
    fix: Fix
    stage: str
    alerts: tuple[str, ...]
    # The newest verdict of `fixed_when` that bears on the fix, and at which version.
    check: tuple[Outcome, str | None] | None

    @property
    def heading(self) -> str:
        """Its stage, unless the first one would pass for more than is known."""
        if self.stage == "reported" and not self.item.facts:
            return "Not read yet"
        if self.stage == "reported" and self.fix.is_closed_unmerged and self.is_pull_request:
            return "Closed without merging"
        return self.stage.capitalize()

    @property
    def is_pull_request(self) -> bool:
        return isinstance(self.item.facts, PullRequestFacts)

    @property
    def released_in(self) -> str | None:
        return self.fix.releases[0] if self.fix.releases else None


class Tracking(Struct, frozen=True):
    """What `verify` did about the watched issues."""

    issues: Sequence[Tracked]
    refreshed: int
    entries: Sequence[IssueEntry]
    problems: Sequence[IssueLook]


class Followed(Struct, frozen=True):
    """An issue that `watch` was given, as the workspace now has it."""

    watch: Watch
    changed: bool
