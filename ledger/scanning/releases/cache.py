"""Keeps results for the day, and by uses without their places, so that code may move."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from ledger.claims.parsed import tool_stamp
from ledger.model.outcome import Judgement
from ledger.model.reports.scan import Checked, Notice
from ledger.model.times import today
from ledger.model.values import sha256
from ledger.scanning.context import ScanContext
from ledger.system.files import write_record
from ledger.uses.records import Use

Finding = TypeVar("Finding", Checked, Notice)


# A judgement's cause cannot be read back, and no report needs it.
class _CachedJudgement(Judgement, frozen=True):
    cause: None = None


class CachedUse(Checked, frozen=True):
    judgement: _CachedJudgement


def cache_file(question: object, context: ScanContext) -> Path:
    """With the day, as what is installed beside a release is resolved anew each day."""
    key = sha256(msgspec.json.encode((tool_stamp(), question, today())))
    return context.run.cache / "parsed" / f"{key}.scan.json"


def keep(path: Path, record: object) -> None:
    with suppress(OSError, UnicodeError):
        write_record(path, record)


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
