"""After a refresh is recorded: tries the fixes, and says where every watched issue stands."""

from collections.abc import Iterable

from msgspec.structs import replace

from ledger.claims.workspace import Workspace
from ledger.engine.check_claim import refuse_retracted
from ledger.engine.run_context import RunContext
from ledger.engine.sweeps import ReleaseChoice, plan_releases, reads_release, run_sweeps
from ledger.history.issues import known_issue
from ledger.history.reading import open_history
from ledger.history.recording import Recorder
from ledger.history.standing import standings
from ledger.model.errors import CannotCheck
from ledger.model.progress import Progress
from ledger.model.reports.issues import Fix, IssueLook, Tracking
from ledger.model.sweep import Sweep
from ledger.system.scrubbing.scrubber import Scrubber
from ledger.tracking.stages import fix_of, track


def conclude(
    workspace: Workspace,
    recorder: Recorder,
    run: RunContext,
    scrub: Scrubber,
    jobs: int | None,
    progress: Progress,
) -> Tracking:
    looks = recorder.issue_looks
    problems = [look for look in looks if look.problem]
    if not recorder.dry and not run.offline:
        run.keep_environments()
        problems += _try_fixes(workspace, run, scrub, jobs, progress)
    with open_history(workspace.root) as history:
        tracked = track(workspace.watches, standings(workspace.claims, history), history)
    refreshed = sum(look.facts is not None for look in looks)
    return Tracking(tracked, refreshed, recorder.issue_entries, problems)


def _try_fixes(
    workspace: Workspace, run: RunContext, scrub: Scrubber, jobs: int | None, progress: Progress
) -> list[IssueLook]:
    """Runs each `fixed_when` on the first and the newest release that should have the fix.

    The verdicts are recorded as a sweep's are. What could not be checked is returned.
    """
    fixes_by_claim = _fixes_to_try(workspace)
    problems, sweeps = [], []
    for claim_id, fixes in fixes_by_claim.items():
        try:
            every_release = plan_releases(workspace.by_id[claim_id], run, ReleaseChoice())
            sweeps.append(_narrowed(every_release, fixes.values()))
        except CannotCheck as failure:
            problems += [IssueLook(key, problem=scrub(str(failure))) for key in fixes]
    report = run_sweeps(sweeps, run, scrub, progress, jobs=jobs)
    if report.interrupted:
        raise KeyboardInterrupt
    for sweep in report.sweeps:
        claim_id = sweep.claim.id
        for point in sweep.points:
            if point.asked and point.outcome and not point.verdict:
                problem = f"{claim_id} is {point.outcome} at {point.version}: {point.reason}"
                problems += [IssueLook(key, problem=problem) for key in fixes_by_claim[claim_id]]
    return problems


def _fixes_to_try(workspace: Workspace) -> dict[str, dict[str, Fix]]:
    """By the id of the claim that tests them, and then by the key of the watched issue."""
    fixes: dict[str, dict[str, Fix]] = {}
    with open_history(workspace.root) as history:
        corrections = history.corrections
        for watch in workspace.watches:
            claim = workspace.by_id.get(watch.fixed_when or "")
            if not claim or not reads_release(claim) or not known_issue(watch.ref, history).facts:
                continue
            if refuse_retracted(claim, corrections) or corrections.retirement_of(claim.names):
                continue
            fixes.setdefault(claim.id, {})[watch.key] = fix_of(watch, claim, history)
    return fixes


def _narrowed(sweep: Sweep, fixes: Iterable[Fix]) -> Sweep:
    """For a fix that is not merged, only the newest release is tried."""
    available = [point.version for point in sweep.points if not point.left_out]
    wanted: set[str] = set()
    for fix in fixes:
        if not fix.is_merged:
            wanted.update(available[-1:])
        elif fix.releases:
            wanted.update([fix.releases[0], fix.releases[-1]])
    points = []
    for point in sweep.points:
        if point.version in wanted:
            points.append(point)
        else:
            points.append(replace(point, asked=False, left_out=point.left_out or "not tried"))
    return replace(sweep, points=points)
