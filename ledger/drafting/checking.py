"""Checks thousands of drafted statements quickly, with the verdicts that `verify` would give."""

from collections.abc import Sequence
from itertools import chain

from ledger.engine.check_many import in_parallel, tasks_for
from ledger.engine.run_context import RunContext
from ledger.model.claim import Claim
from ledger.model.observation import Result
from ledger.model.outcome import Outcome
from ledger.model.progress import Progress
from ledger.model.reports.draft import Statement, StatementKind
from ledger.system.host import usable_cores
from ledger.system.scrubbing.scrubber import Scrubber

# Each holds the package in memory.
_MOST_SHARES = 4


def check_statements(
    statements: Sequence[Statement],
    results: dict[str, Result],
    run: RunContext,
    scrub: Scrubber,
    progress: Progress,
) -> None:
    """Most statements are true, and are skimmed. The rest are checked just as `verify` would.

    Each goes into `results` as it ends, so that an interruption loses none.
    """

    def keep(result: Result) -> None:
        results[result.claim.id] = result
        progress.advance()

    def keep_if_harmless(result: Result) -> None:
        if result.outcome in (Outcome.PASS, Outcome.INCONCLUSIVE):
            keep(result)

    with progress.counting(len(statements), "statements"):
        claims = [each.claim for each in statements if each.kind is not StatementKind.EXAMPLE]
        progress.announce("reading the signatures")
        with run.skimming():
            in_parallel(tasks_for(claims, run, scrub), run, None, keep_if_harmless, progress.show)
        claims = [each.claim for each in statements if each.claim.id not in results]
        progress.announce(f"checking {len(claims)} of them apart")
        tasks = [task for share in _shares(claims) for task in tasks_for(share, run, scrub)]
        in_parallel(tasks, run, None, keep, progress.show)


def _shares(claims: Sequence[Claim]) -> list[list[Claim]]:
    """The modules are dealt out to the cores, since one worker's forks take turns."""
    by_module: dict[tuple[str, ...], list[Claim]] = {}
    for claim in claims:
        by_module.setdefault(tuple(claim.probes[0].target.split(".")[:2]), []).append(claim)
    groups, cores = list(by_module.values()), min(usable_cores(), _MOST_SHARES)
    return [list(chain(*groups[core::cores])) for core in range(cores)]
