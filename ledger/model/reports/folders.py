"""What `init`, `site build` and `cache` found or made."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

WORKFLOW = ".github/workflows/ledger.yml"
SCAN_WORKFLOW = ".github/workflows/ledger-scan.yml"


class Ignored(Struct, frozen=True):
    file: str
    # Git's rule, as in `.gitignore:3:/site`.
    rule: str


class Started(Struct, frozen=True):
    created: Sequence[str]
    kept: Sequence[str]
    ignored: Sequence[Ignored]


class Built(Struct, frozen=True):
    out: Path
    claims: int
    withheld: int
    # Why there is no explorer, if there is none.
    no_explorer: str | None


class Part(Struct, frozen=True):
    name: str
    items: int
    bytes: int


class CacheContents(Struct, frozen=True):
    path: Path
    parts: Sequence[Part]
    # How many items were pruned, if that was asked for.
    removed: int | None = None

    @property
    def bytes(self) -> int:
        return sum(part.bytes for part in self.parts)
