"""Which releases or commits a sweep tries, and checking and recording claims there."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from msgspec import Struct

from ledger.ecosystems import at_release, ecosystem_of
from ledger.engine.check_many import MOST_JOBS, default_jobs, in_parallel, tasks_for
from ledger.engine.claim_context import ClaimContext
from ledger.engine.run_context import RunContext
from ledger.history.reading import History, open_history
from ledger.history.sweep_recording import SweepRecorder
from ledger.history.sweeps import swept_entries
from ledger.model.claim import Claim
from ledger.model.errors import LedgerError
from ledger.model.observation import Result
from ledger.model.progress import Progress
from ledger.model.reports.checks import SweepReport
from ledger.model.sweep import Point, Sweep
from ledger.probes import KINDS
from ledger.system.concurrency import signals_held
from ledger.system.scrubbing.scrubber import Scrubber

NOT_ASKED = "outside --releases"


class ReleaseChoice(Struct, frozen=True):
    # A range of versions, in the ecosystem's own notation; all if it is empty.
    versions: str = ""
    pre: bool = False
    yanked: bool = False


def plan_releases(claim: Claim, run: RunContext, choice: ReleaseChoice) -> Sweep:
    """Every release is listed; those that are not to be tried say why."""
    assert claim.package
    try:
        is_asked = ecosystem_of(claim.package).read_range(choice.versions)
    except ValueError as problem:
        raise LedgerError(f"--releases {problem}") from None
    points = []
    for release in run.releases(claim.package):
        asked = is_asked(release.version)
        left_out = None
        if release.yanked and not choice.yanked:
            left_out = "yanked"
        elif release.prerelease and not choice.pre:
            left_out = "pre-release"
        elif not asked:
            left_out = NOT_ASKED
        day = release.published and release.published[:10]
        points.append(Point(release.version, day, release.yanked, left_out, asked=asked))
    return Sweep(claim, "release", points)


def plan_commits(claim: Claim, run: RunContext) -> Sweep:
    """The commits that changed a file which the claim reads."""
    repository, tip = ClaimContext(claim, run).commit(claim.ref)
    changes = repository.changes(tip, git_files(claim))
    points = [
        Point(commit[:8], day, parents=[p[:8] for p in parents]) for commit, day, parents in changes
    ]
    return Sweep(claim, "commit", points)


def git_files(claim: Claim) -> list[str]:
    """The paths that its probes read from its repository."""
    locations = [
        location for probe in claim.probes for location in KINDS[probe.kind].locations(probe)
    ]
    return [location.removeprefix("git:") for location in locations if location.startswith("git:")]


def reads_release(claim: Claim) -> bool:
    """Whether another release of its package could give another verdict."""
    if not claim.package or claim.setup.own_project:
        return False
    return any(KINDS[probe.kind].reads_release(probe) for probe in claim.probes)


def run_sweeps(
    sweeps: Sequence[Sweep],
    run: RunContext,
    scrub: Scrubber,
    progress: Progress,
    *,
    jobs: int | None = None,
    refresh: bool = False,
) -> SweepReport:
    """Only with `refresh` is a point run again whose verdict the history has."""
    if not refresh:
        with open_history(run.root) as history:
            sweeps = [_with_known(planned, history) for planned in sweeps]
    recorder = SweepRecorder(run.root, sweeps)
    known = sum(bool(point.entry) for planned in sweeps for point in planned.points)
    ran, interrupted = 0, False

    def receive(finished: tuple[str, Result]) -> None:
        nonlocal ran
        recorder.add(*finished)
        ran += 1
        progress.advance()

    def tick() -> None:
        recorder.tick()
        progress.show()

    waiting = _waiting(sweeps)
    tasks = [
        partial(_check_at, version, claims, run, scrub) for (_, version), claims in waiting.items()
    ]
    jobs = jobs or default_jobs()
    # Installing is mostly waiting for the index, so the next releases install while probes run.
    threads = max(jobs, min(jobs * 2, MOST_JOBS))
    try:
        run.sandbox.limit(jobs)
        with progress.counting(sum(map(len, waiting.values())), "checks"):
            in_parallel(tasks, run, threads, receive, tick)
    except KeyboardInterrupt:
        interrupted = True
    finally:
        # Whatever ends the run, what was finished is kept.
        with signals_held():
            recorded = recorder.finish()
    return SweepReport(recorded, ran, known, {}, interrupted)


def check_at_releases(
    wanted: Sequence[tuple[Claim, str]], run: RunContext, scrub: Scrubber, progress: Progress
) -> dict[tuple[str, str], Result]:
    """Each claim at a version, as a sweep runs it, by its id and that version. Records nothing."""
    by_version: dict[str, list[Claim]] = {}
    for claim, version in wanted:
        by_version.setdefault(version, []).append(at_release(claim, version))
    results: dict[tuple[str, str], Result] = {}

    def receive(finished: tuple[str, Result]) -> None:
        version, result = finished
        results[result.claim.id, version] = result
        progress.advance()

    tasks = [partial(_check_at, *each, run, scrub) for each in by_version.items()]
    with progress.counting(len(wanted), "claims"):
        in_parallel(tasks, run, None, receive, progress.show)
    return results


def _with_known(planned: Sweep, history: History) -> Sweep:
    entries = swept_entries(planned.claim, planned.axis, history)
    points = []
    for point in planned.points:
        entry = entries.get(point.version)
        if entry and not point.left_out and not history.corrections.retraction_of(entry):
            points.append(point.judged_by(entry))
        else:
            points.append(point)
    return Sweep(planned.claim, planned.axis, points)


def _waiting(sweeps: Sequence[Sweep]) -> dict[tuple[str | None, str], list[Claim]]:
    """The claims still to be checked, by package and version, so that those share an install."""
    waiting: dict[tuple[str | None, str], list[Claim]] = {}
    for planned in sweeps:
        claim = planned.claim
        for point in planned.points:
            if point.left_out or point.entry:
                continue
            if planned.axis == "commit":
                moved = claim.at_commit(point.version)
            else:
                moved = at_release(claim, point.version)
            waiting.setdefault((claim.package_name, point.version), []).append(moved)
    return waiting


def _check_at(
    version: str, claims: Sequence[Claim], run: RunContext, scrub: Scrubber
) -> Iterator[tuple[str, Result]]:
    for task in tasks_for(claims, run, scrub):
        yield from ((version, result) for result in task())
    # The verdicts are recorded, so twenty copies of a large environment would only fill the disk.
    for setup in {claim.setup for claim in claims}:
        with suppress(OSError):
            run.discard_if_large(setup)
