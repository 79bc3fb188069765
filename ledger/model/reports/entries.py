"""What `log` and `show` found in the history."""

from collections.abc import Sequence

from msgspec import Struct

from ledger.model.claim import Claim
from ledger.model.entry import Entry
from ledger.model.evidence import Evidence, RecordedEnvironment
from ledger.model.standing import Standing
from ledger.model.sweep import Sweep
from ledger.model.values import Json


class Logged(Struct, frozen=True):
    entry: Entry
    retracted: bool


class RecordedCheck(Struct, frozen=True):
    """What was run for a verdict, and what that showed."""

    claim: Claim
    evidence: Evidence
    environment: RecordedEnvironment
    # As they are stored, with any keys that this version does not know.
    stored_evidence: Json
    stored_environment: Json


class OpenedEntry(Logged, frozen=True):
    stored: Json
    # Its retraction and its reviews.
    remarks: Sequence[Logged]
    check: RecordedCheck | None
    stored_issue_facts: Json


class Shown(Struct, frozen=True):
    standing: Standing | None
    sweep: Sweep | None
    opened: OpenedEntry | None
