"""Which releases or commits a sweep of a claim tries."""

from dataclasses import dataclass

from ledger.ecosystems import ecosystem_of
from ledger.engine.claim_context import ClaimContext
from ledger.engine.run_context import RunContext
from ledger.model.claim import Claim
from ledger.model.errors import LedgerError
from ledger.model.sweep import Point, Sweep
from ledger.probes import KINDS

NOT_ASKED = "outside --releases"


@dataclass(frozen=True)
class ReleaseChoice:
    # A range of versions, in the ecosystem's own notation; all if it is empty.
    versions: str = ""
    pre: bool = False
    yanked: bool = False


def plan_releases(claim: Claim, run: RunContext, choice: ReleaseChoice) -> Sweep:
    """Every release is listed; those that are not to be tried say why."""
    assert claim.package
    try:
        is_asked = ecosystem_of(claim.package).read_range(choice.versions)
    except ValueError as problem:
        raise LedgerError(f"--releases {problem}") from None
    points = []
    for release in run.releases(claim.package):
        asked = is_asked(release.version)
        left_out = None
        if release.yanked and not choice.yanked:
            left_out = "yanked"
        elif release.prerelease and not choice.pre:
            left_out = "pre-release"
        elif not asked:
            left_out = NOT_ASKED
        day = release.published and release.published[:10]
        points.append(Point(release.version, day, release.yanked, left_out, asked=asked))
    return Sweep(claim, "release", points)


def plan_commits(claim: Claim, run: RunContext) -> Sweep:
    repository, tip = ClaimContext(claim, run).commit(claim.ref)
    changes = repository.changes(tip, git_files(claim))
    points = [
        Point(commit[:8], day, parents=[p[:8] for p in parents]) for commit, day, parents in changes
    ]
    return Sweep(claim, "commit", points)


def git_files(claim: Claim) -> list[str]:
    locations = [
        location for probe in claim.probes for location in KINDS[probe.kind].locations(probe)
    ]
    return [location.removeprefix("git:") for location in locations if location.startswith("git:")]


def reads_release(claim: Claim) -> bool:
    """Whether another release of its package could give another verdict."""
    return bool(claim.package) and any(KINDS[p.kind].reads_release(p) for p in claim.probes)
