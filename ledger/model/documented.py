"""What a package says of its public names, and the statements that are drafted from it."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

from ledger.model.claim import Claim


class DocumentedName(Struct, frozen=True):
    """One public object, under its best public path."""

    target: str
    # As `inspect.getdoc` gives it, and so as a claim's `source.docstring` reads it.
    docstring: str
    what: Literal["module", "class", "function", "method", "property"]
    # For people to read, such as "(self, text, *, end='')". None if there is none to read.
    signature: str | None = None


class StatementKind(StrEnum):
    PARAMETER = "parameter"
    DEFAULT = "default"
    EXAMPLE = "example"


class Statement(Struct, frozen=True):
    """One thing that the vendor says, and the ordinary claim that checks it."""

    kind: StatementKind
    target: str
    # The parameter's. An example has none.
    name: str | None
    quote: str
    claim: Claim


class Drafted(Struct, frozen=True):
    """What came of some of the vendor's words."""

    statements: list[Statement] = []
    # Why, once for each thing that was passed over. It reads on from a count: "defaults in prose".
    passed_over: list[str] = []
