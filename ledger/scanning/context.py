"""What the steps of one scan share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from ledger.claims.workspace import Workspace
from ledger.engine.check_many import in_parallel, open_run
from ledger.engine.run_context import RunContext
from ledger.model.errors import CannotCheck, LedgerError
from ledger.model.outcome import Judgement
from ledger.model.progress import NoProgress, Progress
from ledger.model.values import Record
from ledger.system.scrubbing.scrubber import Scrubber

T = TypeVar("T")
R = TypeVar("R")


class ScanContext(Struct, frozen=True):
    run: RunContext
    scrub: Scrubber
    progress: Progress
    # `--python`, `--with` and the like, as keys of a claim.
    options: Record
    requires_python: str = ""

    def for_each(
        self, items: Iterable[T], work: Callable[[T], R], noun: str = "", jobs: int | None = None
    ) -> list[R]:
        """In parallel, with the results in the order of the items. Raises CannotCheck."""
        items = list(items)
        results: dict[int, R] = {}
        failures: dict[int, CannotCheck] = {}

        def task(number: int) -> Iterator[dict[int, R]]:
            try:
                yield {number: work(items[number])}
            except CannotCheck as failure:
                # Raised in a task, it would stop the whole run.
                failures[number] = failure

        self.as_found(range(len(items)), task, results.update, noun, jobs)
        if failures:
            raise failures[min(failures)]
        return [results[number] for number in range(len(items))]

    def as_found(
        self,
        items: Sequence[T],
        work: Callable[[T], Iterator[R]],
        keep: Callable[[R], None],
        noun: str = "",
        jobs: int | None = None,
    ) -> None:
        """In parallel. `keep` gets all that the work yields before any interruption.

        With a `noun`, the items are counted in the progress.
        """
        progress = self.progress if noun and items else NoProgress()

        def task(item: T) -> Iterator[Callable[[], None]]:
            for result in work(item):
                yield partial(keep, result)
            yield progress.advance

        with progress.counting(len(items), noun):
            tasks = [partial(task, item) for item in items]
            in_parallel(tasks, self.run, jobs, lambda step: step(), progress.show)

    def why_not(self, failure: CannotCheck) -> Judgement:
        return Judgement(failure.outcome, self.scrub(str(failure)))


@contextmanager
def open_scan(
    workspace: Workspace, progress: Progress, options: Record, project: Path | None = None
) -> Iterator[ScanContext]:
    """Packages come from where `project` takes them. A CannotCheck leaves it as a LedgerError."""
    run, scrub = open_run(workspace, progress, project=project)
    try:
        yield ScanContext(run, scrub, progress, options)
    except CannotCheck as failure:
        raise LedgerError(scrub(str(failure))) from failure
