"""What the cache holds."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct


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
