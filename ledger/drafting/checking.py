"""Checks thousands of drafted statements quickly, with the verdicts that `verify` would give."""

from collections.abc import Iterable, Sequence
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

    Each goes into `results` as it ends, so that an interruption loses none. Those that are
    there already are left as they are.
    """

    def keep(result: Result) -> None:
        results[result.claim.id] = result
        progress.advance()

    def keep_if_harmless(result: Result) -> None:
        if result.outcome in (Outcome.PASS, Outcome.INCONCLUSIVE):
            keep(result)

    def open_claims(among: Iterable[Statement]) -> list[Claim]:
        """Without their quotes, which were only just read and are slow to look for again."""
        return [
            each.claim.changed({"source": None}) for each in among if each.claim.id not in results
        ]

    with progress.counting(len(statements) - len(results), "statements"):
        claims = open_claims(each for each in statements if each.kind is not StatementKind.EXAMPLE)
        progress.announce("reading the signatures")
        with run.skimming():
            in_parallel(tasks_for(claims, run, scrub), run, None, keep_if_harmless, progress.show)
        claims = open_claims(statements)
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
