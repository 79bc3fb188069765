"""What a source of statements is given, and what it gives. `package.py` lists the sources."""

import re
from collections.abc import Callable, Sequence
from typing import TypeAlias

from msgspec import Struct

from ledger.engine.setup_context import SetupContext
from ledger.model.claim import Claim
from ledger.model.observation import Result
from ledger.model.reports.draft import DocumentedName, PublicModule, Statement
from ledger.model.values import Record, digest

_LONGEST_STEM = 110
_QUOTE_WORDS = 14


class Subject(Struct, frozen=True):
    """The release whose words are read."""

    # Gives its metadata, its sdist and its installed files.
    context: SetupContext
    documented: Sequence[DocumentedName]
    # The keys that all its claims share, such as `package`.
    base: Claim
    modules: Sequence[PublicModule] = ()


class Drafted(Struct, frozen=True):
    statements: list[Statement] = []
    # Why, once for each thing that was passed over. It reads on from a count: "defaults in prose".
    passed_over: list[str] = []
    # What the source has had to find out already. It is never a FAIL.
    settled: list[Result] = []
    # How many were read.
    pages: int = 0
    blocks: int = 0
    # As in `Draft`.
    unread: dict[str, str | None] = {}
    missed_pages: bool = False


# A source reads words and makes claims of them. Only their check can accuse the vendor.
Source: TypeAlias = Callable[[Subject], Drafted]


def vendors_claim(base: Claim, name: str, says: str, probe: Record, **source: str) -> Claim:
    """`name` becomes its id, and `source` says where the vendor's words stand."""
    source = {"by": "vendor", **source}
    return base.changed({"id": claim_id(name), "says": says, "source": source, "probe": [probe]})


def first_words(text: str, most: int = _QUOTE_WORDS) -> str:
    return " ".join(text.split()[:most])


def claim_id(words: str) -> str:
    """Ids are lower-case, so a digest keeps `Path` and `path` apart whatever else is drafted."""
    stem = re.sub(r"[^a-z0-9._-]+", "-", words.lower())[-_LONGEST_STEM:].lstrip("._-")
    return stem if stem == words else f"{stem}-{digest(words)[:6]}".lstrip("-")
