"""`replay`: an entry again, from its recorded pins and probe source; and review by another."""

from collections.abc import Sequence

from ledger.claims.workspace import Workspace
from ledger.ecosystems import as_recorded
from ledger.engine.check_claim import check
from ledger.engine.check_many import in_parallel, open_run
from ledger.engine.secrets import tidy_reason
from ledger.history.freshness import changed_readings, seen_otherwise
from ledger.history.lookup import find
from ledger.history.reading import History, open_history
from ledger.history.recording import verdict_entry
from ledger.history.run_writer import Draft, actor
from ledger.model.claim import Claim
from ledger.model.entry import JudgedEntry, Review
from ledger.model.errors import LedgerError
from ledger.model.evidence import AlteredClaim, Evidence
from ledger.model.observation import Result
from ledger.model.progress import Progress
from ledger.model.reports.corrections import Replay


def replay(
    workspace: Workspace, names: Sequence[str], review: str | None, progress: Progress
) -> list[Replay]:
    note = None if review is None else tidy_reason(workspace, review)
    with open_history(workspace.root) as history:
        entries = [_replayable(workspace, history, name, bool(note)) for name in names]
        recorded = []
        for entry in entries:
            claim = _as_it_stood(workspace, history, entry)
            claim = as_recorded(claim, entry.release, history.environment_of(entry))
            recorded.append((claim, history.evidence_of(entry)))
    replays = []
    with progress.counting(len(entries), "entries"):
        for entry, (claim, evidence) in zip(entries, recorded, strict=True):
            result = _run(workspace, claim, evidence.read, progress)
            if what := _no_longer_there(result, evidence):
                reason = f"{what} is not what it was; check out the commit that recorded it"
                result = result.as_error(reason)
            replays.append(Replay(entry, result, reviewed=bool(note)))
            progress.advance()
    if note:
        _record_reviews(workspace, replays, note)
    return replays


def _replayable(workspace: Workspace, history: History, name: str, reviewing: bool) -> JudgedEntry:
    entry = find(workspace, history, name).entry
    if not isinstance(entry, JudgedEntry):
        raise LedgerError(f"{name} has no verdict to replay. `ledger log` lists the entries.")
    if reviewing and entry.actor.casefold() == actor(workspace.root).casefold():
        raise LedgerError(f"you recorded {entry.short_id}, so someone else has to review it.")
    if reviewing and history.corrections.retraction_of(entry):
        raise LedgerError(f"{entry.short_id} is retracted, so there is nothing to review.")
    if why := history.why_not_repeatable(entry):
        remedy = "`ledger verify` checks the claim as it is now."
        raise LedgerError(f"{entry.short_id} cannot be replayed: {why}. {remedy}")
    return entry


def _as_it_stood(workspace: Workspace, history: History, entry: JudgedEntry) -> Claim:
    """Scrubbing may have taken a local path out of the record; the claim file still has it."""
    recorded = history.claim_of(entry)
    candidates = [recorded]
    for present in workspace.claims:
        if recorded.id in present.names:
            # A limit that has been raised since is the remedy for a replay that runs out.
            if present.memory:
                candidates[0] = recorded.changed({"memory": present.memory})
            pin = {key: recorded.definition.get(key) for key in ("package", "ref", "control")}
            candidates += [present, present.changed(pin)]
    for claim in candidates:
        if not isinstance(claim, AlteredClaim) and not entry.differs_from(claim.digests):
            return claim
    raise LedgerError(
        f"{entry.short_id} was recorded without a local path or a secret that it needs, "
        "and its claim has changed since. Check out the commit that recorded it."
    )


def _run(workspace: Workspace, claim: Claim, read: dict[str, str], progress: Progress) -> Result:
    run, scrub = open_run(workspace, progress, also=[claim])
    run.pinned = read
    results: list[Result] = []
    in_parallel([lambda: iter([check(claim, run, scrub)])], run, 1, results.append, progress.show)
    [result] = results
    return result


def _no_longer_there(result: Result, evidence: Evidence) -> str | None:
    """What has changed so that a replay would be about something else."""
    if "package" in changed_readings(result, evidence):
        return "package"
    # Issues and pull requests can only be read as they are now.
    changes = seen_otherwise(result, evidence)
    return next((what for probe, what in changes if not probe.item), None)


def _record_reviews(workspace: Workspace, replays: Sequence[Replay], note: str) -> None:
    with open_history(workspace.root) as history:
        draft = Draft(history, "replay")
        for done in replays:
            if not done.result.outcome.is_verdict:
                continue
            found = verdict_entry(done.result, draft, causes=[])
            review = Review(
                claim=str(done.entry.claim),
                target=done.entry.id,
                verdict=found.verdict,
                version=found.version,
                private=found.private,
                scripts=found.scripts,
                blobs=found.blobs,
                agrees=bool(done.agrees),
                reason=note,
            )
            draft.append(review, [str(done.entry.about)])
        if draft.entries:
            draft.write()
