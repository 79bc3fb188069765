"""`verify`: run the probes, and record what changed."""

from collections.abc import Mapping, Sequence

from msgspec import Struct, field

from ledger.claims.relations import in_shard, in_waves
from ledger.claims.workspace import Selection, Workspace
from ledger.engine.check_claim import refuse_retracted
from ledger.engine.check_many import in_parallel, open_run, tasks_for
from ledger.engine.run_context import RunContext
from ledger.history.corrections import Corrections
from ledger.history.reading import History, open_history
from ledger.history.recording import Recorder
from ledger.history.standing import standings
from ledger.model.claim import Claim
from ledger.model.errors import LedgerError
from ledger.model.observation import Result
from ledger.model.outcome import Outcome
from ledger.model.progress import Progress
from ledger.model.reports.checks import Verification
from ledger.system.concurrency import signals_held
from ledger.system.scrubbing.scrubber import Scrubber


class VerifyOptions(Struct, frozen=True):
    selection: Selection = field(default_factory=Selection)
    stale: bool = False
    # Which one, counting from 1, and of how many.
    shard: tuple[int, int] = (1, 1)
    jobs: int | None = None
    offline: bool = False
    refresh: bool = False
    record: bool = True
    strict: bool = False


def verify(workspace: Workspace, options: VerifyOptions, progress: Progress) -> Verification:
    """Checks the selected claims. A run of all of them also refreshes the watched issues."""
    is_partial = options.selection or options.stale or options.shard[0] > 1
    tracks = bool(workspace.watches) and not is_partial
    with open_history(workspace.root) as history:
        claims = [] if tracks and not workspace.claims else _choose(workspace, options, history)
        corrections = history.corrections
    if not claims and not tracks:
        why = "Nothing is stale." if options.stale else "This shard is empty."
        return Verification([], nothing_to_do=why)
    run, scrub = open_run(workspace, progress, offline=options.offline, refresh=options.refresh)
    recorder = Recorder(workspace.root, dry=not options.record)
    interrupted = False
    try:
        try:
            with progress.counting(len(claims), "claims"):
                _check_in_waves(claims, run, scrub, options, corrections, recorder, progress)
            if tracks:
                from ledger.tracking.refresh import refresh

                recorder.issue_looks.extend(refresh(workspace, run, scrub, progress))
        finally:
            # Whatever ends the run, what was finished is kept.
            with signals_held():
                recorder.finish()
    except KeyboardInterrupt:
        interrupted = True
    finished = [recorder.recorded[claim.id] for claim in claims if claim.id in recorder.recorded]
    tracking = None
    if tracks and not interrupted:
        from ledger.tracking.conclude import conclude

        tracking = conclude(workspace, recorder, run, scrub, options.jobs, progress)
    return Verification(
        finished,
        options.record,
        interrupted,
        tracking=tracking,
        lacks_sandbox=run.sandbox.was_missed,
        strict=options.strict,
    )


def _choose(workspace: Workspace, options: VerifyOptions, history: History) -> list[Claim]:
    def active(claims: Sequence[Claim]) -> list[Claim]:
        return [claim for claim in claims if not history.corrections.retirement_of(claim.names)]

    claims = active(options.selection.apply(workspace.claims))
    if not claims:
        raise LedgerError("every selected claim is retired. Retract the retirement to check it.")
    if options.stale:
        due = {s.claim.id for s in standings(workspace.claims, history) if s.is_due}
        claims = [claim for claim in claims if claim.id in due]
    if options.shard != (1, 1):
        ours = {claim.id for claim in in_shard(workspace.claims, *options.shard)}
        claims = [claim for claim in claims if claim.id in ours]
    return active(workspace.with_dependencies(claims))


def _check_in_waves(
    claims: Sequence[Claim],
    run: RunContext,
    scrub: Scrubber,
    options: VerifyOptions,
    corrections: Corrections,
    recorder: Recorder,
    progress: Progress,
) -> None:
    outcomes: dict[str, Outcome] = {}

    def receive(result: Result) -> None:
        outcomes[result.claim.id] = result.outcome
        recorder.add(result)
        progress.advance()

    def tick() -> None:
        recorder.tick()
        progress.show()

    for wave in in_waves(claims):
        for claim in wave:
            if refusal := refuse_retracted(claim, corrections) or _unmet(claim, outcomes):
                receive(refusal)
        ready = [claim for claim in wave if claim.id not in outcomes]
        in_parallel(tasks_for(ready, run, scrub), run, options.jobs, receive, tick)


def _unmet(claim: Claim, outcomes: Mapping[str, Outcome]) -> Result | None:
    if not claim.probes:
        return None
    for name in claim.depends_on:
        if outcomes.get(name) is not Outcome.PASS:
            reason = f"it depends on {name}, which is {outcomes.get(name, 'retired')}"
            return Result(claim, Outcome.SKIPPED, reason)
    return None
