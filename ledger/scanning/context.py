"""What the steps of one scan share."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from msgspec import Struct

from ledger.engine.check_many import in_parallel
from ledger.engine.run_context import RunContext
from ledger.model.progress import Progress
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
        self, items: Sequence[T], work: Callable[[T], R], noun: str, jobs: int | None = None
    ) -> list[R]:
        """In parallel, with the results in the order of the items. `noun` names the progress."""
        results: dict[int, R] = {}

        def task(number: int) -> Iterator[tuple[int, R]]:
            yield number, work(items[number])

        self.as_found(range(len(items)), task, lambda found: results.update([found]), noun, jobs)
        return [results[number] for number in range(len(items))]

    def as_found(
        self,
        items: Sequence[T],
        work: Callable[[T], Iterator[R]],
        keep: Callable[[R], None],
        noun: str,
        jobs: int | None = None,
    ) -> None:
        """In parallel. `keep` gets all that the work yields before any interruption."""

        def task(item: T) -> Iterator[Callable[[], None]]:
            for result in work(item):
                yield partial(keep, result)
            yield self.progress.advance

        with self.progress.counting(len(items), noun):
            tasks = [partial(task, item) for item in items]
            in_parallel(tasks, self.run, jobs, lambda step: step(), self.progress.show)
