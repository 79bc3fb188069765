"""One line of the history: a record for each kind. `docs/history.md` explains the keys.

Fields stand in the order in which they are written, and one at its default is not written.
"""

from collections.abc import Mapping, Sequence
from typing import TypeAlias, get_args

import msgspec

from ledger.model.errors import DamagedHistory
from ledger.model.outcome import Outcome

SHORT_ID = 12


class _Line(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    # These are empty until the entry is added to a run.
    id: str = ""
    recorded_at: str = ""
    actor: str = ""
    previous: tuple[str, ...] = ()

    @property
    def short_id(self) -> str:
        return self.id[:SHORT_ID]

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def about(self) -> str | None:
        """The id of a claim, or the reference of a watched issue."""
        return self.claim or self.ref

    # What may be asked of any entry. The kinds that have an answer have a field of that name.

    @property
    def claim(self) -> str | None:
        return None

    @property
    def ref(self) -> str | None:
        return None

    @property
    def target(self) -> str | None:
        """The id of the entry that this one corrects or reviews."""
        return None

    @property
    def reason(self) -> str | None:
        return None

    @property
    def verdict(self) -> Outcome | None:
        return None

    @property
    def version(self) -> str | None:
        return None

    @property
    def private(self) -> bool:
        return False

    @property
    def scripts(self) -> Sequence[tuple[str, str | None]]:
        """The path of each script that ran, and the hash of its text."""
        return ()

    @property
    def blobs(self) -> Mapping[str, str]:
        return {}


class Judged(_Line, frozen=True, kw_only=True):
    """What a verdict has, whether `verify` or `sweep` gave it."""

    claim: str
    says: str
    verdict: Outcome
    basis: str
    version: str | None
    quoted: bool | None
    release: str | None
    shelf_life_days: int | None = msgspec.field(name="keeps")
    stage: str | None = None
    rule: str | None = None
    rule_edited: bool | None = None
    private: bool
    digests: dict[str, str]
    scripts: list[tuple[str, str | None]]
    blobs: dict[str, str]
    causes: list[str]

    def differs_from(self, digests: Mapping[str, str]) -> set[str]:
        """The parts of the claim that were edited since."""
        return {part for part, value in digests.items() if self.digests[part] != value}

    @property
    def revised(self) -> str | None:
        """What we changed before this check. A new verdict then shows no change in the world."""
        if self.causes == ["tool"]:
            return "tool"
        return next((cause for cause in ("claim", "probe") if cause in self.causes), None)

    def is_reworded_in(self, later: "Entry") -> bool:
        """Whether the later verdict is about other words, and so says nothing of these."""
        return isinstance(later, Judged) and later.digests["wording"] != self.digests["wording"]


class VerdictEntry(Judged, frozen=True, kw_only=True, tag="verdict"):
    """A change in what `verify` found."""


class ReleaseEntry(Judged, frozen=True, kw_only=True, tag="release"):
    """A sweep's verdict at one release or commit."""

    sweep: str
    point: str


class IssueEntry(_Line, frozen=True, kw_only=True, tag="issue"):
    ref: str
    state: str
    changes: list[str]
    private: bool
    blobs: dict[str, str]


class Review(_Line, frozen=True, kw_only=True, tag="review"):
    claim: str
    target: str
    verdict: Outcome
    version: str | None
    private: bool
    scripts: list[tuple[str, str | None]]
    blobs: dict[str, str]
    agrees: bool
    reason: str


class Retraction(_Line, frozen=True, kw_only=True, tag="retraction"):
    """Of one entry, the `target`; or of all that rests on a `script` whose hash is `code`."""

    claim: str | None = None
    ref: str | None = None
    target: str | None = None
    script: str | None = None
    code: str | None = None
    reason: str


class Redaction(_Line, frozen=True, kw_only=True, tag="redaction"):
    """Of the evidence of `target`; or without one, of the reason of a skip or an error."""

    claim: str | None = None
    ref: str | None = None
    target: str | None = None
    blob: str
    reason: str
    # `words`, the hashes of what may have been the secret; or `remainder`, a copy without them.
    blobs: dict[str, str] = {}


class Retirement(_Line, frozen=True, kw_only=True, tag="retirement"):
    claim: str
    reason: str


class Acceptance(_Line, frozen=True, kw_only=True, tag="acceptance"):
    """That these runs and blobs are gone for good."""

    gone: list[str]
    until: str | None = None
    reason: str


class UnknownEntry(_Line, frozen=True, kw_only=True, tag=False):
    """Of a kind that a later version wrote. It is listed, and changes nothing."""

    kind: str
    claim: str | None = None
    ref: str | None = None
    target: str | None = None
    reason: str | None = None
    private: bool = False
    blobs: dict[str, str] = {}


JudgedEntry: TypeAlias = VerdictEntry | ReleaseEntry
# The entries that hold a claim as it stood, its evidence and its environment.
CheckedEntry: TypeAlias = JudgedEntry | Review
CorrectingEntry: TypeAlias = Retraction | Redaction | Retirement | Review | Acceptance
KnownEntry: TypeAlias = JudgedEntry | IssueEntry | CorrectingEntry
Entry: TypeAlias = KnownEntry | UnknownEntry

_KINDS = {kind.__struct_config__.tag for kind in get_args(KnownEntry)}
_DECODER: msgspec.json.Decoder[KnownEntry] = msgspec.json.Decoder(KnownEntry)


def decode_entry(kind: str, line: str) -> Entry:
    try:
        if kind in _KINDS:
            return _DECODER.decode(line)
        return msgspec.json.decode(line, type=UnknownEntry)
    except msgspec.ValidationError as error:
        raise DamagedHistory(f"an entry of kind {kind} is malformed: {error}") from None
