"""Checks claims at the points of their planned sweeps, and records the verdicts."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ledger.ecosystems import at_release
from ledger.engine.check_many import MOST_JOBS, default_jobs, in_parallel, tasks_for
from ledger.engine.run_context import RunContext
from ledger.history.reading import History, open_history
from ledger.history.sweep_recording import SweepRecorder
from ledger.history.sweeps import swept_entries
from ledger.model.claim import Claim
from ledger.model.observation import Result
from ledger.model.progress import Progress
from ledger.model.reports.checks import SweepReport
from ledger.model.sweep import Sweep
from ledger.system.interruptions import signals_held
from ledger.system.scrubbing.scrubber import Scrubber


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


def _with_known(planned: Sweep, history: History) -> Sweep:
    entries = swept_entries(planned.claim, planned.axis, history)
    points = []
    for point in planned.points:
        entry = entries.get(point.version)
        if entry and not point.left_out and not history.corrections.retraction_of(entry):
            points.append(point.judged_by(entry))
        else:
            points.append(point)
    return replace(planned, points=points)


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
