"""What `scan` found."""

from collections.abc import Sequence
from itertools import chain
from typing import Literal

from msgspec import Struct

from ledger.model.issues import IssueRef
from ledger.model.observation import Arguments
from ledger.model.outcome import Judgement, Outcome
from ledger.model.reports import COULD_NOT_CHECK, FINDING, INTERRUPTED
from ledger.model.reports.draft import Baseline, Written
from ledger.model.reports.issues import Tracked
from ledger.model.values import Record

# `from` and `to` are the two sides of a package that moved.
At = Literal["floor", "locked", "newest", "from", "to"]
WORST_FIRST = (
    *(Outcome.FAIL, Outcome.ERROR, Outcome.SKIPPED),
    *(Outcome.INCONCLUSIVE, Outcome.PASS, Outcome.UNCHECKED),
)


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


class Subject(Struct, frozen=True):
    """What a use needs of a package: a name, unless a further field says more of it."""

    target: str
    keyword: str | None = None
    arguments: Arguments | None = None
    # The parameters of a subclass's method, without `self`.
    override: str | None = None
    # The names that a subclass defines, of which an instance is made.
    defines: tuple[str, ...] | None = None
    # Whether the name is read from an instance of its class.
    on_instance: bool = False
    # Whether it must be a module, so that an attribute of that name will not do.
    is_module: bool = False

    def __str__(self) -> str:
        if self.override is not None:
            return f"{self.target}(overridden with {self.override or 'no parameters'})"
        if self.defines is not None:
            return f"{self.target}(abstract methods)"
        if self.arguments:
            return f"{self.target}({self.arguments})"
        if self.keyword:
            return f"{self.target}({self.keyword}=)"
        return self.target


class Checked(Struct, frozen=True):
    """One use of the vendor's API in the user's code."""

    subject: Subject
    file: str
    line: int
    judgement: Judgement
    package: str
    version: str
    # None with `--package`, which checks the one release that it names.
    at: At | None = None
    # Set on a finding that a comment on its line accepts.
    accepted: str | None = None
    # Of a broken use: the first release that broke it.
    breaks_in: str | None = None
    # A likely replacement, as the user would write it: `a.b.new_name`, or `new_keyword=`.
    replacement: str | None = None
    # Whether it would fail, and is INCONCLUSIVE because the code has a way around that.
    guarded: bool = False
    # Of a broken use: whether the file of known findings expects it.
    known: bool = False

    @property
    def name(self) -> str:
        return str(self.subject)

    @property
    def keyword(self) -> str | None:
        return self.subject.keyword


class Place(Struct, frozen=True, order=True):
    file: str
    line: int
    # The vendor's name that goes out of sight there, and how, such as "passed on".
    name: str = ""
    how: str = ""


class Remark(Struct, frozen=True):
    """Why a file, or one line of it, was not read or was passed over."""

    # Empty if it is about no one file.
    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}" if self.file else self.message


class Notice(Struct, frozen=True):
    """Worth knowing, but no break."""

    kind: Literal["deprecated", "default", "extra", "undeclared"]
    name: str
    file: str
    line: int
    package: str
    version: str
    reason: str


class Tried(Struct, frozen=True):
    """A dependency at one release: one end of its range, or what `--package` names."""

    version: str
    # PASS or FAIL; otherwise it could not be installed or imported.
    outcome: Outcome
    # Which of those, in a few words such as "cannot be installed", and then why.
    problem: str = ""
    detail: str = ""
    # The names that the code uses unguarded, and that this release does not have.
    lacks: Sequence[str] = ()
    # The keys of a claim that say which environment that was.
    keys: Record = {}

    @property
    def reason(self) -> str:
        return ": ".join(filter(None, (self.problem, self.detail)))


class Dependency(Struct, frozen=True):
    name: str
    # As the project file has it, and where. Empty when any release will do.
    declared: str
    file: str
    line: int
    # UNCHECKED when the code does not use it. `reason` explains all but PASS and FAIL.
    outcome: Outcome
    reason: str = ""
    has_lower_bound: bool = True
    floor: Tried | None = None
    locked: Tried | None = None
    newest: Tried | None = None
    # When the floor cannot be tried: the lowest release that can be. Its uses are `at` the floor.
    stand_in: Tried | None = None
    # The lowest release from the floor on that was seen to have all that the code needs.
    needs: str | None = None
    # The first later one that was seen not to, and what that one lacks.
    breaks_in: str | None = None
    broken_names: Sequence[str] = ()
    # What limits those two, such as releases beside them that could not be tried.
    notes: Sequence[str] = ()
    # Of one that the project imports but does not declare: the dependency that brings it.
    through: str | None = None


class Flip(Struct, frozen=True):
    """A claim of the workspace's that a move would give another outcome."""

    claim: str
    before: Outcome
    after: Outcome
    reason: str
    # Whether it held, would no longer hold, and does not expect that.
    fails: bool = False

    @property
    def is_unchecked(self) -> bool:
        return (self.before, self.after) == (Outcome.PASS, Outcome.ERROR)


class Fix(Struct, frozen=True):
    """A watched issue whose fix comes with a move."""

    ref: IssueRef
    title: str
    released_in: str
    # The places of the workarounds that can then go.
    relied_on_at: Sequence[str] = ()


class Change(Struct, frozen=True):
    """A package that moved: in the lock, by its bound, or by `--upgrade`."""

    name: str
    # None for one that came or went.
    before: str | None
    after: str | None
    file: str
    line: int
    # UNCHECKED when the code does not reach it.
    outcome: Outcome
    reason: str = ""
    # What others need of it instead, as in "fastapi 0.79.1 needs pydantic<2".
    conflicts: Sequence[str] = ()
    flips: Sequence[Flip] = ()
    fixes: Sequence[Fix] = ()
    # The imported packages that need it, and through which it was checked.
    through: Sequence[str] = ()


class Comparison(Struct, frozen=True):
    """With `--since` or `--upgrade`. The scan's findings are then only the new ones."""

    # As the user gave it: the revision, or the requirements.
    against: str
    changes: Sequence[Change] = ()
    # How many broken uses were left out, as they were broken before.
    already_broken: int = 0


class Scan(Struct, frozen=True):
    # What `--package` named, as in "click 8.1.7, rich 13.0.0". Empty for a whole project.
    release: str
    uses: Sequence[Checked]
    unread: Sequence[Remark | str]
    dependencies: Sequence[Dependency] = ()
    # With `--package`: each of them.
    packages: Sequence[Tried] = ()
    unfollowed: Sequence[Place] = ()
    # What could not be read of the project files, and requirements with no releases to check.
    problems: Sequence[Remark | str] = ()
    passed_over: Sequence[Remark | str] = ()
    links: Sequence[Link] = ()
    # What `--write` saved.
    written: Written | None = None
    notices: Sequence[Notice] = ()
    # Whether notices count as findings.
    strict: bool = False
    # Whether it was stopped, so that this is only what was known by then.
    interrupted: bool = False
    comparison: Comparison | None = None
    baseline: Baseline | None = None

    @property
    def exit_status(self) -> int:
        """1 for a broken use, and 2 for an ERROR or for what was left unchecked."""
        if self.interrupted:
            return INTERRUPTED
        outcomes = self._outcomes()
        if Outcome.ERROR in outcomes:
            return COULD_NOT_CHECK
        if Outcome.FAIL in outcomes or (self.strict and self.notices):
            return FINDING
        checked = self.uses or self.comparison or (self.links and not self.dependencies)
        if self.unread or self.problems or Outcome.SKIPPED in outcomes or not checked:
            return COULD_NOT_CHECK
        return 0

    def _outcomes(self) -> set[Outcome]:
        """Those that count: not what is known, nor what a package did before it moved."""
        uses = [use for use in self.uses if use.at != "from"]
        counted = [use for use in uses if not use.known]
        troubled = {use.package for use in counted if not use.judgement.outcome.is_verdict}
        # A package that fails for its known uses alone has nothing to add to its other uses.
        excused = {use.package for use in uses if use.known} - troubled
        wholes = [(each.outcome, {each.name}) for each in self.dependencies]
        outcomes = {use.judgement.outcome for use in counted}
        if self.comparison:
            # A move that makes an import crash is a FAIL, though the uses behind it are ERRORs.
            outcomes &= {Outcome.FAIL}
            for change in self.comparison.changes:
                names = set() if change.conflicts else {change.name, *change.through}
                wholes.append((change.outcome, names))
                outcomes |= {Outcome.FAIL for flip in change.flips if flip.fails}
                outcomes |= {Outcome.ERROR for flip in change.flips if flip.is_unchecked}
        else:
            ends = chain(
                *((each.locked, each.newest) for each in self.dependencies if each.name in excused)
            )
            outcomes |= {end.outcome for end in ends if end} - {Outcome.FAIL}
        outcomes |= {each.outcome for each in self.packages if each.outcome is not Outcome.FAIL}
        return outcomes | {
            outcome
            for outcome, names in wholes
            if outcome is not Outcome.FAIL or not names & excused
        }
