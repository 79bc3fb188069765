"""What a package says of itself, the statements drafted from that, and what came of them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from enum import IntEnum, StrEnum, auto
from typing import Literal

from msgspec import Struct

from ledger.model.claim import Claim, Tally
from ledger.model.outcome import Outcome
from ledger.model.reports import COULD_NOT_CHECK, FINDING, INTERRUPTED


class DocumentedName(Struct, frozen=True):
    """One public object, under its best public path."""

    target: str
    # As `inspect.getdoc` gives it, and so as a claim's `source.docstring` reads it.
    docstring: str
    what: Literal["module", "class", "function", "method", "property"]
    # For people to read, such as "(self, text, *, end='')". None if there is none to read.
    signature: str | None = None
    # From the top of site-packages. The line is the docstring's first if the source has it
    # verbatim, and otherwise the definition's.
    file: str | None = None
    line: int | None = None
    is_verbatim: bool = False

    def line_of(self, words: str) -> int | None:
        """Where the first line of the docstring that starts with these words is in the file."""
        if not (self.line and self.is_verbatim):
            return self.line
        return self.line + f"\n{self.docstring}".partition(f"\n{words}")[0].count("\n")


class PublicModule(Struct, frozen=True):
    name: str
    # Its own file, from the top of site-packages; or the place of `failing_import`.
    file: str | None
    line: int = 1
    # The entries of its `__all__`, each with its line.
    exports: dict[str, int] = {}
    # The line of code that asks for a part which the package lacks.
    failing_import: str | None = None


class StatementKind(StrEnum):
    PARAMETER = "parameter"
    DEFAULT = "default"
    EXAMPLE = "example"
    NAME = "name"
    KEYWORD = "keyword"
    EXPORT = "export"
    EXTRA = "extra"


class Origin(StrEnum):
    """Where a statement stands."""

    README = "readme"
    DOCS = "docs"
    # An `__all__`, or the module itself.
    MODULE = "module"
    DOCSTRING = "docstring"


class Harm(IntEnum):
    """What a false statement spoils, the worst first."""

    IMPORT = auto()
    README = auto()
    DOCS = auto()
    EXPORTS = auto()
    DOCSTRINGS = auto()


_HARM_OF = {
    Origin.README: Harm.README,
    Origin.DOCS: Harm.DOCS,
    Origin.MODULE: Harm.EXPORTS,
    Origin.DOCSTRING: Harm.DOCSTRINGS,
}


class Statement(Struct, frozen=True):
    """One thing that the vendor says, and the ordinary claim that checks it."""

    kind: StatementKind
    target: str
    # The parameter, the keyword or the extra.
    name: str | None
    quote: str
    claim: Claim
    origin: Origin = Origin.DOCSTRING
    # In the vendor's text: from the top of the sdist, or of site-packages for code.
    # A project's are all from the top of its folder.
    file: str | None = None
    line: int | None = None

    @property
    def is_import(self) -> bool:
        """Whether it only says that a module imports."""
        probe = self.claim.probes[0]
        return probe.kind == "module" and not probe.options

    @property
    def harm(self) -> Harm:
        is_whole_package = self.is_import and "." not in self.target
        return Harm.IMPORT if is_whole_package else _HARM_OF[self.origin]


class Written(Struct, frozen=True):
    # As the user gave it.
    file: str
    # Counts of the claims that were new, and of those that the file or its workspace had.
    added: int
    known: int
    added_watches: int = 0
    # The folder whose claims/ holds the file, if there is one.
    workspace: str | None = None
    # The ids, as they stand in the claim files, of the offered claims that expect a FAIL.
    findings: tuple[str, ...] = ()
    # What the file now records of this draft.
    tally: Tally | None = None


class Baseline(Struct, frozen=True):
    """With `--known`."""

    file: str
    # The ids of its claims that expect a FAIL which is no longer found.
    fixed: Sequence[str] = ()


class CheckedStatement(Struct, frozen=True):
    statement: Statement
    outcome: Outcome
    reason: str
    # Whose docstring says it, with the real signature. None for the README.
    documented: DocumentedName | None = None
    # An example that did not give what it shows. Its outcome is INCONCLUSIVE.
    to_review: bool = False
    # A FAIL that the `--known` file expects.
    known: bool = False

    @property
    def only_imports(self) -> bool:
        return self.outcome is Outcome.PASS and self.statement.is_import


class UncheckedModule(Struct, frozen=True):
    name: str
    reason: str


class Draft(Struct, frozen=True):
    # As in "rich 14.0.0", and the requirement for exactly that release.
    release: str
    package: str
    statements: Sequence[CheckedStatement]
    # Counts of the modules that were read, of their public names, and of those with a docstring.
    modules: int
    names: int
    docstrings: int
    unchecked_modules: Sequence[UncheckedModule]
    # How many things were passed over, by why. A reason reads on from its count.
    not_drafted: Mapping[str, int]
    # Counts of the README and the pages of docs that were read, and of their Python blocks.
    pages: int = 0
    blocks: int = 0
    # The pages that were not read in full, by how their locations start, with any text they gave.
    unread: Mapping[str, str | None] = {}
    # Whether we failed to read one. A block that does not parse is only passed over.
    missed_pages: bool = False
    with_examples: bool = False
    # What was not reached is then SKIPPED.
    interrupted: bool = False
    # If it was to be saved: what was written, or why nothing was.
    written: Written | None = None
    not_saved: str | None = None
    baseline: Baseline | None = None
    # Of a project: its folder from the current one. The statements' files are in it.
    folder: str | None = None

    @property
    def exit_status(self) -> int:
        if self.not_saved:
            return COULD_NOT_CHECK
        if self.interrupted:
            return INTERRUPTED
        if self.contradictions:
            return FINDING
        return COULD_NOT_CHECK if self.is_incomplete else 0

    @property
    def contradictions(self) -> list[CheckedStatement]:
        """Those that are not known, the most harmful first."""
        new = [each for each in self.statements if each.outcome is Outcome.FAIL and not each.known]
        return sorted(new, key=lambda each: each.statement.harm)

    @property
    def tally(self) -> Tally:
        counts = self.counts
        return Tally(
            self.package, counts[Outcome.PASS] + counts[Outcome.FAIL], counts[Outcome.FAIL]
        )

    @property
    def has_verdict(self) -> bool:
        """That an empty `__init__.py` imports is none, beside modules that do not."""
        decided = [each for each in self.statements if each.outcome.is_verdict]
        return any(not (self.unchecked_modules and each.only_imports) for each in decided)

    @property
    def is_incomplete(self) -> bool:
        """An example that breaks does not count: many start a server, or never end."""
        if self.missed_pages or (self.unchecked_modules and not self.has_verdict):
            return True
        broken = [each.statement for each in self.statements if each.outcome is Outcome.ERROR]
        return not self.modules or any(each.kind is not StatementKind.EXAMPLE for each in broken)

    @property
    def counts(self) -> dict[Outcome, int]:
        """Of every outcome, in their order."""
        counts = Counter(each.outcome for each in self.statements)
        return {outcome: counts[outcome] for outcome in Outcome}
