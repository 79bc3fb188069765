"""What `draft` found."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import Struct

from ledger.model.documented import DocumentedName, Statement, StatementKind
from ledger.model.outcome import Outcome


class CheckedStatement(Struct, frozen=True):
    statement: Statement
    outcome: Outcome
    reason: str
    # Whose docstring says it, with the real signature. None for the README.
    documented: DocumentedName | None = None
    # An example that did not give what it shows. Its outcome is INCONCLUSIVE.
    to_review: bool = False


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
    with_examples: bool = False
    # What was not reached is then SKIPPED.
    interrupted: bool = False

    @property
    def contradictions(self) -> list[CheckedStatement]:
        return [each for each in self.statements if each.outcome is Outcome.FAIL]

    @property
    def has_verdict(self) -> bool:
        return any(each.outcome.is_verdict for each in self.statements)

    @property
    def is_incomplete(self) -> bool:
        """An example that breaks does not count: many start a server, or never end."""
        if self.unchecked_modules and not self.has_verdict:
            return True
        broken = [each.statement for each in self.statements if each.outcome is Outcome.ERROR]
        return not self.modules or any(each.kind is not StatementKind.EXAMPLE for each in broken)

    @property
    def counts(self) -> dict[Outcome, int]:
        """Of every outcome, in their order."""
        counts = Counter(each.outcome for each in self.statements)
        return {outcome: counts[outcome] for outcome in Outcome}
