"""What `init` wrote."""

from collections.abc import Sequence
from dataclasses import dataclass

WORKFLOW = ".github/workflows/ledger.yml"


@dataclass(frozen=True)
class Ignored:
    file: str
    # Git's rule, as in `.gitignore:3:/site`.
    rule: str


@dataclass(frozen=True)
class Started:
    created: Sequence[str]
    kept: Sequence[str]
    ignored: Sequence[Ignored]
