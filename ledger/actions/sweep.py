"""`sweep`: claims on every release, or on every commit. The standing verdicts are left alone."""

from dataclasses import dataclass, replace

from ledger.claims.workspace import Selection, Workspace
from ledger.engine.check_claim import refuse_retracted
from ledger.engine.check_many import open_run
from ledger.engine.run_sweeps import run_sweeps
from ledger.engine.sweep_plans import (
    ReleaseChoice,
    git_files,
    plan_commits,
    plan_releases,
    reads_release,
)
from ledger.history.reading import open_history
from ledger.model.claim import Claim
from ledger.model.errors import CannotCheck, LedgerError
from ledger.model.progress import Progress
from ledger.model.reports.sweep import SweepReport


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
    run, scrub = open_run(workspace, progress)
    claims = selection.apply(workspace.claims)
    passed_over = {claim.id: why for claim in claims if (why := _obstacle(claim, options))}
    if len(passed_over) == len(claims):
        raise LedgerError(f"{claims[0].id} cannot be swept: {passed_over[claims[0].id]}.")
    with open_history(workspace.root) as history:
        corrections = history.corrections
    choice = ReleaseChoice(options.releases, options.pre, options.yanked)
    sweeps, failures = [], {}
    for claim in claims:
        if claim.id in passed_over:
            continue
        if refusal := refuse_retracted(claim, corrections):
            failures[claim.id] = f"{refusal.reason}."
            continue
        try:
            if options.commits:
                sweeps.append(plan_commits(claim, run))
            else:
                sweeps.append(plan_releases(claim, run, choice))
        except CannotCheck as failure:
            failures[claim.id] = scrub(str(failure))
    if not sweeps:
        raise LedgerError(next(iter(failures.values())))
    passed_over |= {name: reason.removesuffix(".") for name, reason in failures.items()}
    report = run_sweeps(sweeps, run, scrub, progress, jobs=options.jobs, refresh=options.refresh)
    return replace(report, passed_over=passed_over, incomplete=bool(failures))


def _obstacle(claim: Claim, options: SweepOptions) -> str | None:
    if not claim.probes:
        return "it has no probe"
    if options.commits and not git_files(claim):
        return "it reads no `git:` file"
    if not options.commits and not reads_release(claim):
        return "it is not about a `package`"
    return None
