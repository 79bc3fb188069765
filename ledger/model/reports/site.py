"""What `site build` made."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Built:
    out: Path
    claims: int
    withheld: int
    # Why there is no explorer, if there is none.
    no_explorer: str | None
