"""Other repositories' issues and pull requests that a project's files link to."""

from msgspec import Struct

from ledger.model.refs import IssueRef
from ledger.model.reports.issues import Tracked


class Mention(Struct, frozen=True):
    ref: IssueRef
    file: str
    line: int
    # Whether its address says so. That saves a request.
    is_pull_request: bool = False


class Floor(Struct, frozen=True):
    """A dependency's lowest allowed release, if it has a lower bound."""

    package: str
    version: str | None
    has_fix: bool | None = None


class Workaround(Struct, frozen=True):
    """An issue, and whether the project still needs to work around it."""

    tracked: Tracked
    # Of the dependencies that are built from its repository.
    floors: tuple[Floor, ...] = ()
    removable: bool | None = None


class Link(Struct, frozen=True):
    mention: Mention
    workaround: Workaround
