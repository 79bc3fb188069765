"""The history as its readers see it: entries, their evidence, and what stands."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from ledger.history import mending
from ledger.history.corrections import KINDS, Corrections
from ledger.history.store.index import Index
from ledger.history.store.indexing import open_index, warn
from ledger.history.store.journal import Damage, Missing
from ledger.history.store.runs import in_doubt
from ledger.model.claim import Claim
from ledger.model.entry import (
    SHORT_ID,
    Entry,
    IssueEntry,
    JudgedEntry,
    Redaction,
    ReleaseEntry,
    Retraction,
    VerdictEntry,
)
from ledger.model.errors import DamagedHistory, LedgerError
from ledger.model.evidence import AlteredClaim, Evidence, RecordedEnvironment
from ledger.model.standing import Latest
from ledger.model.values import Json, count

_NEVER = Latest()
_SEE_AUDIT = "Run `ledger audit` to restore what is missing, or to accept that it is gone."


def line_of(entry: Entry) -> tuple[str, ...]:
    """Equal for entries of which the later takes the place of the earlier."""
    if isinstance(entry, ReleaseEntry):
        return entry.kind, entry.sweep, entry.point
    return (entry.kind,)


def successors(
    entries: Sequence[Entry], last_observed: Entry | None, corrections: Corrections
) -> dict[str, Entry]:
    """By id, for one claim's or issue's entries, oldest first. A retracted one succeeds nothing."""
    newest: dict[tuple[str, ...], Entry] = {}
    # After a merge, what was last observed need not be what was last written.
    if last_observed and not corrections.retraction_of(last_observed):
        newest[line_of(last_observed)] = last_observed
    found = {}
    for entry in reversed(entries):
        if not isinstance(entry, JudgedEntry | IssueEntry):
            continue
        if not corrections.retraction_of(entry):
            newest.setdefault(line_of(entry), entry)
        if (later := newest.get(line_of(entry))) and later.id != entry.id:
            found[entry.id] = later
    return found


class History:
    def __init__(self, index: Index, time: str | None = None, hindsight: bool = True) -> None:
        """With `time`, as things stood then: with today's corrections, or with only its own."""
        self.index, self.time, self._hindsight = index, time, hindsight
        self._loaded: dict[str, Entry] = {}
        self._shared_blobs: dict[str, Json] = {}

    @cached_property
    def latest(self) -> Mapping[str, Latest]:
        known = self.index.latest_at(self.time) if self.time else self.index.latest()
        if not self.has_gaps:
            return known
        doubtful = self._runs_in_doubt()
        for name, latest in known.items():
            if latest.entry and (latest.observed_run in doubtful or not self.held(latest.entry)):
                known[name] = replace(latest, entry=None, doubted=latest.entry)
        return known

    @cached_property
    def has_gaps(self) -> bool:
        return bool(self.index.missing_runs() or self.corrections.acceptances)

    def _runs_in_doubt(self) -> set[int]:
        acceptances = self.corrections.acceptances
        dropped = {self.index.run_of(entry.id): entry.until for entry in acceptances if entry.until}
        return in_doubt(self.index.links(), self.index.missing_runs(), dropped, self.time)

    @cached_property
    def corrections(self) -> Corrections:
        entries = self.index.entries_of_kinds(KINDS)
        return Corrections([entry for entry in entries if self._counts(entry)])

    def _counts(self, entry: Entry) -> bool:
        # What was redacted is gone, whatever day is asked about.
        if not self.time or entry.recorded_at <= self.time or isinstance(entry, Redaction):
            return True
        return self._hindsight and isinstance(entry, Retraction)

    def latest_of(self, names: Collection[str]) -> Latest:
        """The last observation and the last attempt under any of a claim's names."""
        known = [self.latest[name] for name in names if name in self.latest]
        if not known:
            return _NEVER
        if len(known) == 1 and not known[0].why:
            return known[0]
        observed = max(known, key=lambda latest: latest.observed_run)
        last = max(known, key=lambda latest: latest.attempted_run)
        reason = self.reason(last.why) if last.why else last.reason
        return observed.attempted(
            last.attempted_run, last.attempted_at, last.outcome, reason, last.why
        )

    def last_known(self, latest: Latest) -> VerdictEntry | None:
        """The last verdict that is known to have been observed, though a gap may hide a later."""
        doubted = self.held(latest.doubted) if latest.doubted else None
        entry = self.entry(latest.entry) if latest.entry else doubted
        return entry if isinstance(entry, VerdictEntry) else None

    def held(self, name: str) -> Entry | None:
        """That entry, unless it went with a missing run."""
        return self._loaded.get(name) or self.index.entry(name)

    def load_standing_entries(self, names: Iterable[str]) -> None:
        """Reads these claims' entries in one query, to save one for each."""
        ids = [entry for name in names if (entry := self.latest.get(name, _NEVER).entry)]
        self._loaded |= {entry.id: entry for entry in self.index.entries_with_ids(ids)}

    def entry(self, name: str) -> Entry:
        if entry := self.held(name):
            return entry
        raise DamagedHistory(f"entry {name[:SHORT_ID]} is missing; a run confirms it")

    def find(self, prefix: str) -> Entry | None:
        """Ids shorten as in git: to any unique prefix of four digits or more."""
        if not re.fullmatch("[0-9a-f]{4,64}", prefix := prefix.lower()):
            return None
        found = list(self.index.entries_with_prefix(prefix))
        if len(found) > 1:
            some = ", ".join(entry.short_id for entry in found[:5])
            raise LedgerError(
                f"{prefix} is the start of several entries ({some}). Give more digits."
            )
        return found[0] if found else None

    def entries(self, names: Collection[str] | None = None) -> Iterator[Entry]:
        """Oldest first: all of them, or those about any of these names."""
        return self.index.entries(names)

    def story(self, names: Collection[str]) -> list[Entry]:
        """A claim's entries, and the corrections that reach them from elsewhere."""
        own = list(self.entries(names))
        reaching = self.corrections.reaching(own)
        if not reaching:
            return own
        return list(self.index.entries_with_ids([entry.id for entry in (*own, *reaching)]))

    def successor(self, entry: Entry, claim: Claim | None) -> Entry | None:
        """The entry that has taken this one's place, if any that was not retracted has."""
        names = claim.names if claim else [str(entry.about)]
        last = self.last_known(self.latest_of(names))
        return successors(list(self.entries(names)), last, self.corrections).get(entry.id)

    def swept_entries(self, names: Collection[str], sweep: str) -> dict[str, ReleaseEntry]:
        """The latest entry for each release, retracted or not."""
        swept = (entry for entry in self.entries(names) if isinstance(entry, ReleaseEntry))
        return {entry.point: entry for entry in swept if entry.sweep == sweep}

    def heads(self, names: Collection[str]) -> list[str]:
        """A claim's latest entries: one, or after a merge several."""
        return self.index.heads(names)

    def blob(self, name: str) -> Json:
        """None if it is missing."""
        try:
            return self.index.journal.read_blob(name)
        except Missing:
            if name not in self.corrections.gone and name not in self.corrections.redacted:
                warn(f"some of the history's blobs are missing. {_SEE_AUDIT}")
            return None
        except Damage as damage:
            raise DamagedHistory(f"{self.index.journal.blob_file(name)}: {damage}") from None

    def shared_blob(self, name: str) -> Json:
        """A blob that many entries name, read once."""
        if name not in self._shared_blobs:
            self._shared_blobs[name] = self.blob(name)
        return self._shared_blobs[name]

    def lacks_blobs(self, entry: Entry) -> bool:
        kept = (name for name in entry.blobs.values() if name not in self.corrections.redacted)
        return not all(self.index.journal.blob_path(name).exists() for name in kept)

    def reason(self, blob: str) -> str:
        """Of a skip or an error."""
        blob = self.corrections.remainder_of(blob)
        if redaction := self.corrections.redacted.get(blob):
            return f"the reason was redacted: {redaction.reason}"
        reason = self.shared_blob(blob)
        return "the reason is missing from the history" if reason is None else str(reason)

    def entry_json(self, entry: Entry) -> Json:
        """As it is stored, with any keys that this version does not know."""
        return json.loads(self.index.entry_text(entry.id))

    def evidence_of(self, entry: Entry) -> Evidence:
        return mending.typed_evidence(self.evidence_json(entry))

    def environment_of(self, entry: Entry, latest: Latest = _NEVER) -> RecordedEnvironment:
        return mending.typed_environment(self.environment_json(entry, latest))

    def evidence_json(self, entry: Entry) -> Json:
        blob = self.corrections.remainder_of(entry.blobs["evidence"])
        if redaction := self.corrections.redacted.get(blob):
            reason = f"The output was redacted: {redaction.reason}"
            return {"reason": reason, "probes": [], "read": {}, "redacted": True}
        if (stored := self.blob(blob)) is None:
            reason = "The output is missing from the history."
            return {"reason": reason, "probes": [], "read": {}, "missing": True}
        return mending.mended_evidence(stored)

    def environment_json(self, entry: Entry, latest: Latest = _NEVER) -> Json:
        """Where the entry was made; with `latest`, where it was last confirmed."""
        name = entry.blobs["environment"]
        if latest.environments and latest.slot:
            name = (self.shared_blob(latest.environments) or {}).get(latest.slot, name)
        return mending.mended_environment(self.shared_blob(name))

    def claim_of(self, entry: Entry) -> Claim:
        """The claim as it stood, with its scripts; an AlteredClaim if that cannot be had."""
        blobs = entry.blobs
        if (definition := self.blob(blobs["definition"])) is None:
            return mending.lost_claim(entry)
        scripts = {
            path: self.shared_blob(blobs[f"script {n}"])
            for n, (path, _) in enumerate(entry.scripts)
        }
        claim = mending.mended_claim(Claim(definition, scripts), entry)
        if why := self.why_not_repeatable(entry):
            return AlteredClaim(claim.definition, claim.scripts, why=why)
        return claim

    def why_not_repeatable(self, entry: Entry) -> str | None:
        """What stands in the way even of someone who has the claim as it was."""
        if self.lacks_blobs(entry):
            return mending.MISSING
        return None if mending.is_exact(self.environment_json(entry)) else mending.SCRUBBED


@contextmanager
def open_history(root: Path) -> Iterator[History]:
    with open_index(root) as index:
        history = History(index)
        missing = index.missing_runs()
        if missing and (missing := missing.difference(history.corrections.gone)):
            warn(
                f"the history lacks {count(len(missing), 'run')}, such as "
                f"{min(missing)[:SHORT_ID]}. A claim that was not checked since has no verdict "
                f"until it runs again. {_SEE_AUDIT}"
            )
        yield history


@contextmanager
def open_snapshot(root: Path) -> Iterator[History]:
    """The history as it is now, for a long read that nobody else should have to wait for."""
    with ExitStack() as until_the_end:
        with open_history(root) as history:
            copy = until_the_end.enter_context(history.index.private_copy())
        yield History(copy)
