"""Checks many claims in parallel, and stops cleanly when interrupted."""

import queue
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from ledger.claims.workspace import Workspace
from ledger.engine.check_claim import check
from ledger.engine.claim_context import ClaimContext, worker_key
from ledger.engine.run_context import RunContext
from ledger.engine.secrets import scrubber_for, secrets_of
from ledger.model.claim import Claim
from ledger.model.concealing import concealing
from ledger.model.observation import Result
from ledger.model.progress import Progress
from ledger.model.requests import Question
from ledger.probes import KINDS
from ledger.probes.quotes import quote_probe
from ledger.system.concurrency import signals_held
from ledger.system.host import usable_cores
from ledger.system.scrubbing.scrubber import Scrubber

T = TypeVar("T")
Task = Callable[[], Iterator[T]]
MOST_JOBS = 16


class _Gate:
    """Lets tasks run together, and a timed claim run while nothing else does."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._working = 0
        # Those that wait to be alone, or are. No task starts while there are any.
        self._asking = 0

    @contextmanager
    def working(self) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: not self._asking)
            self._working += 1
        try:
            yield
        finally:
            with self._changed:
                self._working -= 1
                self._changed.notify_all()

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Within `working`: waits until every other task has ended, or is waiting here too."""
        with self._changed:
            self._asking += 1
            self._working -= 1
            self._changed.wait_for(lambda: not self._working)
            self._working += 1
        try:
            yield
        finally:
            with self._changed:
                self._asking -= 1
                self._changed.notify_all()


def default_jobs() -> int:
    """More than there are cores, as much of the work is waiting for an index or a disk."""
    return min(usable_cores() * 2, MOST_JOBS)


def open_run(
    workspace: Workspace,
    progress: Progress,
    *,
    offline: bool = False,
    refresh: bool = False,
    also: Sequence[Claim] = (),
    project: Path | None = None,
) -> tuple[RunContext, Scrubber]:
    """A new run, and the scrubber for its text.

    `also` are claims from outside the claim files, whose secrets must be scrubbed too.
    Packages come from where `project` takes them; by default, the workspace.
    """
    scrub = scrubber_for(project or workspace.root, [*workspace.claims, *also])
    run = RunContext(
        workspace.root, lambda work: progress.announce(scrub(work)), offline, refresh, project
    )
    run.sandbox.warn = progress.warn
    if any(claim.package for claim in workspace.claims):
        run.sandbox.try_ahead()
    return run, scrub


def in_parallel(
    tasks: Sequence[Task[T]],
    run: RunContext,
    jobs: int | None,
    receive: Callable[[T], None],
    tick: Callable[[], None] = lambda: None,
) -> None:
    """Runs the tasks in threads, and hands all that they yield to `receive`.

    `receive` and `tick` run in this thread. What finished before an interruption is received.
    """
    waiting = iter(tasks)
    # Not a SimpleQueue, whose timed wait never ends if a signal comes just as the time is up.
    done: queue.Queue[tuple[T] | BaseException | None] = queue.Queue()
    stopping, gate = threading.Event(), run.once(_Gate, _Gate)

    def work() -> None:
        try:
            for task in waiting:
                with gate.working():
                    for item in task():
                        # A probe that we killed has not failed; it has no result.
                        if stopping.is_set():
                            return
                        done.put((item,))
        except BaseException as error:
            done.put(error)
        finally:
            done.put(None)

    # Daemon threads, so that one stuck on the network cannot delay the exit.
    threads = [threading.Thread(target=work, daemon=True) for _ in tasks[: jobs or default_jobs()]]
    running = len(threads)
    with signals_held() as deliver_signals:
        try:
            for thread in threads:
                thread.start()
            while running:
                with suppress(queue.Empty):
                    message = done.get(timeout=0.05)
                    if isinstance(message, BaseException):
                        raise message
                    if message:
                        receive(*message)
                    else:
                        running -= 1
                deliver_signals()
                tick()
        except BaseException:
            stopping.set()
            run.processes.stop()
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join(1 / len(threads))
            while not done.empty():
                if isinstance(message := done.get(), tuple):
                    receive(*message)
            raise


def tasks_for(claims: Sequence[Claim], run: RunContext, scrub: Scrubber) -> list[Task[Result]]:
    """One task per group of claims that can share a worker, and one for each other claim."""
    groups: dict[Hashable, list[Claim]] = {}
    # Timed claims come last, so that the others do not stop and start for each.
    for number, claim in enumerate(sorted(claims, key=_takes_times)):
        key: Hashable = number
        if _only_inspects(claim):
            key = worker_key(claim), _top_module(claim.probes[0].target)
        groups.setdefault(key, []).append(claim)
    return [partial(_check_together, group, run, scrub) for group in groups.values()]


def _takes_times(claim: Claim) -> bool:
    control = claim.control
    return any(probe.is_timed for probe in (*claim.probes, *(control.probes if control else ())))


def _only_inspects(claim: Claim) -> bool:
    if not claim.probes or claim.control:
        return False
    return all(KINDS[probe.kind].question for probe in claim.probes)


def _check_together(claims: Sequence[Claim], run: RunContext, scrub: Scrubber) -> Iterator[Result]:
    # Whatever goes wrong here goes wrong again for each claim, and is reported there.
    with suppress(Exception):
        _ask_ahead(claims, run, scrub)
    for claim in claims:
        with run.once(_Gate, _Gate).alone() if _takes_times(claim) else nullcontext():
            result = check(claim, run, scrub)
        yield result


def _ask_ahead(claims: Sequence[Claim], run: RunContext, scrub: Scrubber) -> None:
    by_module: dict[str, list[Question]] = {}
    for claim in claims:
        for probe in filter(None, (*claim.probes, quote_probe(claim))):
            if ask := KINDS[probe.kind].question:
                by_module.setdefault(_top_module(probe.target), []).append(ask(probe))
    if not by_module or not claims[0].probes:
        return
    secrets = secrets_of(claims[0])
    # The last words of a worker that dies are cut here, and must not be cut through a secret.
    with concealing((scrub.knowing(secrets) if secrets else scrub).portion):
        for questions in by_module.values():
            ClaimContext(claims[0], run).prepare(questions)


def _top_module(target: str) -> str:
    """Of a dotted name, or of npm's SPECIFIER#EXPORT."""
    return target.partition("#")[0].partition(".")[0]
