"""Uses without their places, so that moving or repeating one asks nothing new of a release."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

from msgspec.structs import replace

from ledger.model.reports.scan import Checked, Notice
from ledger.uses.records import Use

Finding = TypeVar("Finding", Checked, Notice)


class DistinctUses:
    """Each of `uses` stands for all that differ only in their place. Its `line` is its number."""

    def __init__(self, placed: Iterable[Use]) -> None:
        alike = defaultdict(list)
        for use in placed:
            alike[replace(use, file="", line=0)].append(use)
        order = sorted(alike, key=repr)
        self.uses = [replace(use, line=number) for number, use in enumerate(order)]
        self._placed = [alike[use] for use in order]

    def placed(self, findings: Sequence[Finding]) -> list[Finding]:
        """What was found of `uses`, at every place that they stand for, in the places' order."""
        everywhere = dict.fromkeys(
            replace(finding, file=use.file, line=use.line)
            for finding in findings
            for use in self._placed[finding.line]
        )
        return sorted(everywhere, key=lambda finding: (finding.file, finding.line))
