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

        def keep(numbered: tuple[int, R]) -> None:
            results.update([numbered])
            self.progress.advance()

        with self.progress.counting(len(items), noun):
            tasks = [partial(task, number) for number in range(len(items))]
            in_parallel(tasks, self.run, jobs, keep, self.progress.show)
        return [results[number] for number in range(len(items))]
