"""`sweep`: claims on every release, or on every commit. The standing verdicts are left alone."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from ledger.claims.workspace import Selection, Workspace
from ledger.engine.check_claim import refuse_retracted
from ledger.engine.check_many import MOST_JOBS, default_jobs, in_parallel, open_world, tasks_for
from ledger.engine.claim_context import ClaimContext
from ledger.engine.run_context import RunContext
from ledger.history.reading import History, open_history
from ledger.history.sweep_recording import SweepRecorder
from ledger.history.sweeps import swept_entries
from ledger.model.claim import Claim
from ledger.model.errors import CannotCheck, LedgerError
from ledger.model.observation import Result
from ledger.model.progress import Progress
from ledger.model.reports.sweep import SweepReport
from ledger.model.sweep import Point, Sweep
from ledger.probes import KINDS
from ledger.system.interruptions import signals_held
from ledger.system.scrubbing.scrubber import Scrubber

NOT_ASKED = "outside --releases"


@dataclass(frozen=True)
class SweepOptions:
    releases: str = ""
    commits: bool = False
    pre: bool = False
    yanked: bool = False
    refresh: bool = False
    jobs: int | None = None


def sweep(
    workspace: Workspace, selection: Selection, options: SweepOptions, progress: Progress
) -> SweepReport:
    run, scrub = open_world(workspace, progress)
    claims = selection.apply(workspace.claims)
    passed_over = {claim.id: why for claim in claims if (why := _obstacle(claim, options))}
    if len(passed_over) == len(claims):
        raise LedgerError(f"{claims[0].id} cannot be swept: {passed_over[claims[0].id]}.")
    with open_history(workspace.root) as history:
        corrections = history.corrections
    plan = _plan_commits if options.commits else plan_releases
    sweeps, failures = [], {}
    for claim in claims:
        if claim.id in passed_over:
            continue
        if refusal := refuse_retracted(claim, corrections):
            failures[claim.id] = f"{refusal.reason}."
            continue
        try:
            sweeps.append(plan(claim, run, options))
        except CannotCheck as failure:
            failures[claim.id] = scrub(str(failure))
    if not sweeps:
        raise LedgerError(next(iter(failures.values())))
    passed_over |= {name: reason.removesuffix(".") for name, reason in failures.items()}
    report = run_sweeps(sweeps, run, scrub, options, progress)
    return replace(report, passed_over=passed_over, incomplete=bool(failures))


def run_sweeps(
    sweeps: Sequence[Sweep],
    run: RunContext,
    scrub: Scrubber,
    options: SweepOptions,
    progress: Progress,
) -> SweepReport:
    if not options.refresh:
        with open_history(run.root) as history:
            sweeps = [_with_known(planned, history) for planned in sweeps]
    recorder = SweepRecorder(run.root, sweeps)
    known = sum(bool(point.entry) for planned in sweeps for point in planned.points)
    try:
        ran, interrupted = _run(sweeps, recorder, run, scrub, options, progress)
    finally:
        # Whatever ends the run, what was finished is kept.
        with signals_held():
            recorded = recorder.finish()
    return SweepReport(recorded, ran, known, {}, interrupted)


def _obstacle(claim: Claim, options: SweepOptions) -> str | None:
    if not claim.probes:
        return "it has no probe"
    if options.commits:
        return None if _git_files(claim) else "it reads no `git:` file"
    if not claim.package or not any(KINDS[p.kind].reads_release(p) for p in claim.probes):
        return "it is not about a `package`"
    return None


def _git_files(claim: Claim) -> list[str]:
    locations = [
        location for probe in claim.probes for location in KINDS[probe.kind].locations(probe)
    ]
    return [location.removeprefix("git:") for location in locations if location.startswith("git:")]


def _plan_commits(claim: Claim, run: RunContext, options: SweepOptions) -> Sweep:
    repository, tip = ClaimContext(claim, run).commit(claim.ref)
    changes = repository.changes(tip, _git_files(claim))
    points = [
        Point(commit[:8], day, parents=[p[:8] for p in parents]) for commit, day, parents in changes
    ]
    return Sweep(claim, "commit", points)


def plan_releases(claim: Claim, run: RunContext, options: SweepOptions) -> Sweep:
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        bare = options.releases[:1].isdigit()
        wanted = SpecifierSet(f"=={options.releases}" if bare else options.releases)
    except InvalidSpecifier:
        raise LedgerError("--releases takes a specifier, such as '>=3,<4'.") from None
    points = []
    for release in run.index.releases(str(claim.package_name)):
        reasons = {
            "yanked": release.yanked and not options.yanked,
            "pre-release": release.prerelease and not options.pre,
            NOT_ASKED: not wanted.contains(release.version, prereleases=True),
        }
        day = release.published and release.published[:10]
        left_out = next(filter(reasons.get, reasons), None)
        points.append(
            Point(release.version, day, release.yanked, left_out, asked=not reasons[NOT_ASKED])
        )
    return Sweep(claim, "release", points)


def _with_known(planned: Sweep, history: History) -> Sweep:
    entries = swept_entries(planned.claim, planned.axis, history)
    known = {v: e for v, e in entries.items() if not history.corrections.retraction_of(e)}
    points = [
        point.judged_by(known[point.version])
        if point.version in known and not point.left_out
        else point
        for point in planned.points
    ]
    return replace(planned, points=points)


def _run(
    sweeps: Sequence[Sweep],
    recorder: SweepRecorder,
    run: RunContext,
    scrub: Scrubber,
    options: SweepOptions,
    progress: Progress,
) -> tuple[int, bool]:
    """How many checks ran, and whether the run was interrupted."""
    by_point: dict[tuple[str | None, str], list[Claim]] = {}
    for planned in sweeps:
        for point in planned.points:
            if not point.left_out and not point.entry:
                key = planned.claim.package_name, point.version
                at = planned.claim.at_commit if options.commits else planned.claim.at_release
                by_point.setdefault(key, []).append(at(point.version))
    ran = []

    def receive(finished: tuple[str, Result]) -> None:
        recorder.add(*finished)
        ran.append(finished)
        progress.advance()

    def tick() -> None:
        recorder.tick()
        progress.show()

    tasks = [partial(_check_at, key[1], claims, run, scrub) for key, claims in by_point.items()]
    jobs = options.jobs or default_jobs()
    run.sandbox.limit(jobs)
    # Installing is mostly waiting for the index, so the next releases install while probes run.
    threads = max(jobs, min(jobs * 2, MOST_JOBS))
    try:
        with progress.counting(sum(map(len, by_point.values())), "checks"):
            in_parallel(tasks, run, threads, receive, tick)
    except KeyboardInterrupt:
        return len(ran), True
    return len(ran), False


def _check_at(
    version: str, claims: Sequence[Claim], run: RunContext, scrub: Scrubber
) -> Iterator[tuple[str, Result]]:
    for task in tasks_for(claims, run, scrub):
        yield from ((version, result) for result in task())
    # The verdicts are recorded, so twenty copies of a large environment would only fill the disk.
    for setup in {claim.setup for claim in claims}:
        with suppress(OSError):
            run.discard_if_large(setup)
