"""What the cache holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Part:
    name: str
    items: int
    bytes: int


@dataclass(frozen=True)
class CacheContents:
    path: Path
    parts: Sequence[Part]
    # How many items were pruned, if that was asked for.
    removed: int | None = None

    @property
    def bytes(self) -> int:
        return sum(part.bytes for part in self.parts)
