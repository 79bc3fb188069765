"""`sweep`: claims on every release, or on every commit. The standing verdicts are left alone."""

from msgspec.structs import replace

from ledger.claims.workspace import Selection, Workspace
from ledger.engine.check_claim import refuse_retracted
from ledger.engine.check_many import open_run
from ledger.engine.sweeps import (
    ReleaseChoice,
    git_files,
    plan_commits,
    plan_releases,
    reads_release,
    run_sweeps,
)
from ledger.history.reading import open_history
from ledger.model.claim import Claim
from ledger.model.errors import CannotCheck, LedgerError
from ledger.model.progress import Progress
from ledger.model.reports.checks import SweepReport


def sweep(
    workspace: Workspace,
    selection: Selection,
    progress: Progress,
    *,
    releases: str = "",
    pre: bool = False,
    yanked: bool = False,
    commits: bool = False,
    refresh: bool = False,
    jobs: int | None = None,
) -> SweepReport:
    """`releases` is a range of versions. With `refresh`, what the history has is run again."""
    if not selection:
        raise LedgerError("name the claims to sweep; '*' takes them all.")
    run, scrub = open_run(workspace, progress)
    claims = selection.apply(workspace.claims)
    passed_over = {claim.id: why for claim in claims if (why := obstacle(claim, commits))}
    if len(passed_over) == len(claims):
        raise LedgerError(f"{claims[0].id} cannot be swept: {passed_over[claims[0].id]}.")
    with open_history(workspace.root) as history:
        corrections = history.corrections
    choice = ReleaseChoice(releases, pre, yanked)
    sweeps, failures = [], {}
    for claim in claims:
        if claim.id in passed_over:
            continue
        if refusal := refuse_retracted(claim, corrections):
            failures[claim.id] = f"{refusal.reason}."
            continue
        try:
            plan = plan_commits(claim, run) if commits else plan_releases(claim, run, choice)
            sweeps.append(plan)
        except CannotCheck as failure:
            failures[claim.id] = scrub(str(failure))
    if not sweeps:
        raise LedgerError(next(iter(failures.values())))
    passed_over |= {name: reason.removesuffix(".") for name, reason in failures.items()}
    report = run_sweeps(sweeps, run, scrub, progress, jobs=jobs, refresh=refresh)
    return replace(report, passed_over=passed_over, incomplete=bool(failures))


def obstacle(claim: Claim, commits: bool) -> str | None:
    """Why it cannot be swept."""
    if not claim.probes:
        return "it has no probe"
    if commits and not git_files(claim):
        return "it reads no `git:` file"
    if not commits and claim.setup.own_project:
        return "its `package` is a folder, which has no releases. Name the index's package there"
    if not commits and not reads_release(claim):
        return "it is not about a `package`"
    if not commits and claim.setup.existing:
        return (
            "a sweep installs each release afresh, so it cannot use `environment`. "
            'In its place write `with: ["."]` for your project, and `pytest` probes for its tests'
        )
    return None
