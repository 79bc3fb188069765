"""`draft`: what a package says of its public names, checked against the package itself."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from ledger.claims.workspace import Workspace
from ledger.drafting.statements import draft_statements
from ledger.ecosystems import ecosystem_of
from ledger.ecosystems.module_names import module_names
from ledger.engine.check_many import in_parallel, open_run, tasks_for
from ledger.engine.run_context import RunContext
from ledger.engine.setup_context import SetupContext
from ledger.model.claim import Claim
from ledger.model.errors import CannotCheck, LedgerError
from ledger.model.observation import Result
from ledger.model.outcome import Outcome
from ledger.model.progress import Progress
from ledger.model.replies import Listed
from ledger.model.reports.draft import (
    CheckedStatement,
    DocumentedName,
    Draft,
    Drafted,
    Statement,
    StatementKind,
    UncheckedModule,
)
from ledger.model.requests import ListRequest
from ledger.model.values import Record, clip, fold
from ledger.system.host import usable_cores
from ledger.system.scrubbing.scrubber import Scrubber

IMPORT_SECONDS = 20
# The worker gives up on an import by itself. Only one that is deaf to signals has to be killed.
_GRACE_SECONDS = 5
# Each holds the package in memory.
_MOST_SHARES = 4


def draft(
    shared_keys: Record, progress: Progress, *, with_examples: bool, timeout: int | None
) -> Draft:
    """`shared_keys` are the keys of a claim that say which environment to look in."""
    asked = Claim(shared_keys)
    run, scrub = open_run(Workspace(Path.cwd(), (asked,)), progress)
    seconds = timeout or IMPORT_SECONDS
    context = SetupContext(asked.setup, run)
    try:
        package = ecosystem_of(asked.package).pin(asked.package or "", context.release().version)
        base = asked.changed({"package": package, "timeout": timeout})
        listed = _list_names(context, seconds, progress)
        drafts = [draft_statements(name, base) for name in listed.documented]
        if with_examples:
            from ledger.drafting.examples import draft_examples

            drafts.append(draft_examples(listed.documented, context.metadata(), base))
    except CannotCheck as failure:
        raise LedgerError(scrub(str(failure))) from failure
    statements = [statement for drafted in drafts for statement in drafted.statements]
    results: dict[str, Result] = {}
    interrupted = False
    try:
        _check(statements, results, run, scrub, progress)
    except KeyboardInterrupt:
        interrupted = True
    by_target = {name.target: name for name in listed.documented}
    return Draft(
        release=context.title,
        package=package,
        statements=[
            _weighed(each, results.get(each.claim.id), by_target.get(each.target))
            for each in statements
        ],
        modules=listed.modules,
        names=listed.names,
        docstrings=len(listed.documented),
        unchecked_modules=_unchecked_modules(listed, scrub),
        not_drafted=_not_drafted(drafts, listed),
        with_examples=with_examples,
        interrupted=interrupted,
    )


def claims_to_keep(report: Draft, *, passing_too: bool) -> list[Claim]:
    """Each expects what was found, so that `verify` speaks up when that changes."""
    claims = []
    for checked in report.statements:
        if checked.outcome is Outcome.FAIL:
            claims.append(checked.statement.claim.changed({"expect": "FAIL"}))
        elif passing_too and checked.outcome is Outcome.PASS:
            claims.append(checked.statement.claim)
    return claims


def _list_names(context: SetupContext, seconds: int, progress: Progress) -> Listed:
    roots = sorted(set(module_names(context.modules(), context.environment().search_path)))
    progress.announce(f"reading the docstrings of {context.title}")
    return context.list_names(ListRequest(roots, seconds), seconds + _GRACE_SECONDS)


def _check(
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


def _weighed(
    statement: Statement, result: Result | None, name: DocumentedName | None
) -> CheckedStatement:
    if not result:
        return CheckedStatement(statement, Outcome.SKIPPED, "the run was interrupted", name)
    # An example can go wrong for many reasons that are not the vendor's fault.
    is_example = statement.kind is StatementKind.EXAMPLE
    if is_example and result.outcome in (Outcome.FAIL, Outcome.PARTIAL):
        return CheckedStatement(
            statement, Outcome.INCONCLUSIVE, result.reason, name, to_review=True
        )
    return CheckedStatement(statement, result.outcome, result.reason, name)


def _unchecked_modules(listed: Listed, scrub: Scrubber) -> list[UncheckedModule]:
    return [
        UncheckedModule(name, clip(fold(scrub(reason)), 300))
        for name, reason in sorted(listed.unchecked.items())
    ]


def _not_drafted(drafts: Sequence[Drafted], listed: Listed) -> dict[str, int]:
    counts = Counter(reason for drafted in drafts for reason in drafted.passed_over)
    counts["modules of tests, examples or set-up scripts"] = listed.scripts
    return {reason: number for reason, number in counts.most_common() if number}
