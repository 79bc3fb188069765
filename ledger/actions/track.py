"""Refreshes the watched issues, finds the releases that have their fixes, and tries those."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import msgspec

from ledger.actions.sweep import SweepOptions, plan_releases, run_sweeps
from ledger.claims.workspace import Workspace
from ledger.engine.check_claim import refuse_retracted
from ledger.engine.run_context import RunContext
from ledger.history.issues import known_issue
from ledger.history.reading import open_history
from ledger.history.recording import Recorder
from ledger.history.standing import standings
from ledger.history.sweeps import Sweep
from ledger.model.errors import CannotCheck
from ledger.model.issue_facts import (
    Facts,
    PullRequestFacts,
    decode_facts,
    encode_facts,
    releases_key,
    updated_facts,
)
from ledger.model.progress import Progress
from ledger.model.refs import IssueRef
from ledger.model.reports.issues import IssueLook
from ledger.model.watch import Watch
from ledger.probes import KINDS
from ledger.publish.terminal.issues import Tracking
from ledger.sources.github.watching import Tracker
from ledger.system.scrubbing.scrubber import Scrubber
from ledger.tracking.stages import fix_of, fix_refs, track


def refresh(
    workspace: Workspace, run: RunContext, scrub: Scrubber, progress: Progress
) -> Iterator[IssueLook]:
    """Each item once, as soon as it is read, so that an interruption keeps it."""
    watches = workspace.watches
    with open_history(workspace.root) as history:
        before = {watch.key: known_issue(watch.ref, history).facts for watch in watches}
        refs = {ref.key: ref for w in watches for ref in (w.ref, *fix_refs(w, before[w.key]))}
        age = {key: history.latest_of([key]).observed_run for key in refs}
    fixes = {ref for watch in watches for ref in fix_refs(watch, before[watch.key])}
    fixes |= {p.target for c in workspace.claims for p in c.probes if p.kind == "pull_request"}
    tracker, seen = Tracker(run.github), dict(before)
    # Whatever the rate limit cut off last time is now the oldest, and goes first.
    waiting = [refs[key] for key in sorted(refs, key=age.__getitem__)]
    while waiting:
        packages = _packages(workspace, seen)
        with progress.counting(len(waiting), "issues"):
            for ref, facts in tracker.refresh(waiting, fixes):
                if isinstance(facts, CannotCheck):
                    yield IssueLook(ref.key, problem=scrub(str(facts)))
                else:
                    seen[ref.key] = updated_facts(seen.get(ref.key), facts)
                    facts, problem = _with_releases(ref, facts, packages.get(ref.key, set()), run)
                    yield IssueLook(ref.key, _scrubbed(facts, scrub), problem and scrub(problem))
                progress.advance()
                progress.show()
        # The pull requests that have just turned out to close an issue.
        found = {ref.key: ref for watch in watches for ref in fix_refs(watch, seen[watch.key])}
        waiting = [ref for key, ref in found.items() if key not in refs]
        refs |= found
        fixes.update(waiting)


def _packages(workspace: Workspace, facts: Mapping[str, Facts | None]) -> dict[str, set[str]]:
    """For each possible fix, the packages whose releases are to have it."""
    packages: dict[str, set[str]] = {}
    for watch in workspace.watches:
        if watch.fixed_when and (package := workspace.by_id[watch.fixed_when].package_name):
            for ref in (watch.ref, *fix_refs(watch, facts[watch.key])):
                packages.setdefault(ref.key, set()).add(package)
    return packages


def _scrubbed(facts: Facts, scrub: Scrubber) -> Facts:
    stored = encode_facts(facts)
    # The type is a word of ours, even where a variable such as GITHUB_EVENT_NAME holds it too.
    return decode_facts(scrub(stored) | {"type": stored["type"]})


def _with_releases(
    ref: IssueRef, facts: Facts, packages: set[str], run: RunContext
) -> tuple[Facts, str | None]:
    """A merged pull request's facts with the releases that have it, and what stood in the way."""
    if not isinstance(facts, PullRequestFacts) or not facts.merge_commit:
        return facts, None
    from ledger.sources.git.tags import versions_containing

    name = IssueRef(facts.moved_to or ref).repository
    releases: dict[str, list[str] | None] = {}
    problem = None
    try:
        repository, project = run.repository(name), name.partition("/")[2]
        for package in (None, *sorted(packages)):
            tagged = versions_containing(repository, facts.merge_commit, [project, package or ""])
            if tagged is None:
                releases[releases_key(package)] = None
            elif package:
                releases[releases_key(package)] = _published(package, tagged, run)
            else:
                releases[releases_key(package)] = [*map(str, tagged)]
    except CannotCheck as failure:
        problem = f"its releases are unknown: {failure}"
    return msgspec.structs.replace(facts, releases=releases), problem


def _published(package: str, tagged: Sequence[object], run: RunContext) -> list[str]:
    from packaging.version import Version

    releases = run.index.releases(package)
    return [r.version for r in releases if not r.yanked and Version(r.version) in tagged]


def conclude(
    workspace: Workspace,
    recorder: Recorder,
    run: RunContext,
    scrub: Scrubber,
    jobs: int | None,
    progress: Progress,
) -> Tracking:
    """After the refresh is recorded: tries the fixes, and says where everything stands."""
    problems = [look for look in recorder.sightings if look.problem]
    if not recorder.dry and not run.offline:
        run.keep_environments()
        problems += _try_fixes(workspace, run, scrub, jobs, progress)
    with open_history(workspace.root) as history:
        tracked = track(workspace.watches, standings(workspace.claims, history), history)
    refreshed = sum(bool(look.facts) for look in recorder.sightings)
    return Tracking(tracked, refreshed, recorder.issue_entries, problems)


def _try_fixes(
    workspace: Workspace, run: RunContext, scrub: Scrubber, jobs: int | None, progress: Progress
) -> list[IssueLook]:
    """Runs each `fixed_when` on the first and the newest release that should have the fix.

    The verdicts are recorded as a sweep's are. What could not be checked is returned.
    """
    wanted: dict[str, dict[Watch, list[str] | None]] = {}
    with open_history(workspace.root) as history:
        for watch in workspace.watches:
            claim = workspace.by_id.get(watch.fixed_when or "")
            if not (claim and claim.package and known_issue(watch.ref, history).facts):
                continue
            corrections = history.corrections
            halted = refuse_retracted(claim, corrections) or corrections.retirement_of(claim.names)
            if not halted and any(KINDS[probe.kind].reads_release(probe) for probe in claim.probes):
                fix = fix_of(watch, claim, history)
                releases = (fix.releases or []) if fix.is_merged else None
                wanted.setdefault(claim.id, {})[watch] = releases
    problems, sweeps = [], []
    for name, watches in wanted.items():
        try:
            sweeps.append(_plan(plan_releases(workspace.by_id[name], run, SweepOptions()), watches))
        except CannotCheck as failure:
            problems += [IssueLook(watch.key, problem=scrub(str(failure))) for watch in watches]
    report = run_sweeps(sweeps, run, scrub, SweepOptions(jobs=jobs), progress)
    if report.interrupted:
        raise KeyboardInterrupt
    for sweep in report.sweeps:
        for point in sweep.points:
            if point.asked and point.outcome and not point.verdict:
                problem = f"{sweep.claim.id} is {point.outcome} at {point.version}: {point.reason}"
                problems += [
                    IssueLook(watch.key, problem=problem) for watch in wanted[sweep.claim.id]
                ]
    return problems


def _plan(whole: Sweep, watches: Mapping[Watch, list[str] | None]) -> Sweep:
    newest = [point.version for point in whole.points if not point.left_out][-1:]
    versions = {
        v
        for listed in watches.values()
        for v in (newest if listed is None else listed[:1] + listed[-1:])
    }
    points = [
        point
        if point.version in versions
        else replace(point, asked=False, left_out=point.left_out or "not tried")
        for point in whole.points
    ]
    return replace(whole, points=points)
