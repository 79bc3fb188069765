"""What a bump means for the workspace: claims that would flip, and fixes that come with it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from ledger.claims.workspace import claim_files, load_workspace
from ledger.ecosystems import ecosystem_of
from ledger.engine.check_claim import refuse_retracted
from ledger.engine.check_many import open_run
from ledger.engine.run_context import RunContext
from ledger.engine.sweeps import check_at_releases, reads_release
from ledger.history.reading import open_history
from ledger.model.claim import Claim
from ledger.model.errors import CannotCheck
from ledger.model.issues import IssueFacts
from ledger.model.observation import Result
from ledger.model.outcome import Outcome
from ledger.model.reports.issues import Tracked
from ledger.model.reports.scan import Change, Fix, Flip, Scan
from ledger.scanning.context import ScanContext
from ledger.scanning.issue_links import find_mentions
from ledger.scanning.saving import TAG
from ledger.tracking.stages import track_recorded
from ledger.tracking.workarounds import Floors, repository_names

_PYTHON = ecosystem_of(None)
_WORST_FIRST = (Outcome.FAIL, Outcome.PARTIAL, Outcome.PASS)
# By a claim's id and a version.
Results = Mapping[tuple[str, str], Result]


def with_ledger(scan: Scan, root: Path, paths: Sequence[str], context: ScanContext) -> Scan:
    """Fills in each change's flips and fixes. Nothing is recorded. Raises LedgerError."""
    if not scan.comparison or scan.interrupted or not claim_files(root):
        return scan
    moved = [c for c in scan.comparison.changes if c.before and c.after and c.before != c.after]
    if not moved:
        return scan
    workspace = load_workspace(root)
    # The run is as `verify` opens it: with the workspace's indexes, and its claims' secrets.
    run, scrub = open_run(workspace, context.progress, offline=context.run.offline)
    with open_history(root) as history:
        corrections = history.corrections
        watched = [
            track_recorded(watch, workspace.by_id.get(watch.fixed_when or ""), history)
            for watch in workspace.watches
        ]
    released = list(_with_links([each for each in watched if each.fix.releases], paths, root))
    active = [claim for claim in workspace.claims if not corrections.retirement_of(claim.names)]
    claims = {change.name: _claims_about(change.name, active) for change in moved}
    results: dict[tuple[str, str], Result] = {}
    waiting = []
    for change in moved:
        for claim in claims[change.name]:
            for version in filter(None, (change.before, change.after)):
                if refusal := refuse_retracted(claim, corrections) or _refuse_existing(claim):
                    results[claim.id, version] = refusal
                else:
                    waiting.append((claim, version))

    def joined(change: Change) -> Change:
        if change not in moved:
            return change
        flips = (_flip(claim, change, results) for claim in claims[change.name])
        package = Floors({change.name: change.after}, run)
        issues = (each for each in released if _is_fixed_in(each, package, change.name))
        fixes = (_fix(tracked, change, results, run) for tracked in issues)
        return replace(change, flips=list(filter(None, flips)), fixes=list(filter(None, fixes)))

    try:
        results |= check_at_releases(waiting, run, scrub, context.progress)
        changes = list(map(joined, scan.comparison.changes))
    except KeyboardInterrupt:
        return replace(scan, interrupted=True)
    return replace(scan, comparison=replace(scan.comparison, changes=changes))


def _claims_about(package: str, claims: Sequence[Claim]) -> list[Claim]:
    """Without those that a scan saved, as this scan has checked the code itself."""
    about = [each for each in claims if _PYTHON.canonical_name(each.package_name or "") == package]
    return [claim for claim in about if reads_release(claim) and TAG not in claim.tags]


def _refuse_existing(claim: Claim) -> Result | None:
    reason = "it runs in an existing `environment`, where no other release can be installed"
    return Result(claim, Outcome.SKIPPED, reason) if claim.setup.existing else None


def _flip(claim: Claim, change: Change, results: Results) -> Flip | None:
    before, after = (results[claim.id, version or ""] for version in (change.before, change.after))
    if unchecked := [side for side in (after, before) if not side.outcome.is_verdict]:
        return Flip(claim.id, before.outcome, after.outcome, unchecked[0].reason)
    if before.outcome is after.outcome:
        return None
    ranks = [_WORST_FIRST.index(s.outcome) for s in (before, after) if s.outcome in _WORST_FIRST]
    fails = len(ranks) == 2 and ranks[1] < ranks[0] and not claim.expects(after.outcome)
    return Flip(claim.id, before.outcome, after.outcome, after.reason, fails)


def _with_links(watched: Sequence[Tracked], paths: Sequence[str], root: Path) -> Iterator[Tracked]:
    """Adds the places where the code links to each issue."""
    mentions = find_mentions(paths) if watched else []
    for tracked in watched:
        watch = tracked.watch
        own = [mention for mention in mentions if mention.ref.key == watch.key]
        linked = [f"{os.path.relpath(mention.file, root)}:{mention.line}" for mention in own]
        # A line's number in the claim file is older than the link that was just read there.
        files = {place.rpartition(":")[0] for place in linked}
        others = [place for place in watch.relied_on_at if place.rpartition(":")[0] not in files]
        yield replace(tracked, watch=replace(watch, relied_on_at=(*others, *linked)))


def _is_fixed_in(tracked: Tracked, package: Floors, name: str) -> bool:
    """By the claim that tests the fix, or else by the repository that the package names."""
    if tracked.fix.package:
        return _PYTHON.canonical_name(tracked.fix.package) == name
    fixes = tracked.fix.pull_requests.items()
    repositories = [each for ref, known in fixes for each in repository_names(ref, known.facts)]
    return bool(package.built_from(repositories))


def _fix(tracked: Tracked, change: Change, results: Results, run: RunContext) -> Fix | None:
    before, after = (_PYTHON.parse_version(each or "") for each in (change.before, change.after))
    having = {v: text for text in tracked.fix.releases or () if (v := _PYTHON.parse_version(text))}
    if not before or not after or before in having:
        return None
    brought = [text for version, text in having.items() if before < version and not after < version]
    # A higher release may be from a branch without the fix.
    if not brought or (after not in having and _was_out_when_read(tracked, change, run)):
        return None
    watch, item = tracked.watch, tracked.item
    check = results.get((watch.fixed_when or "", change.after or ""))
    if check and check.outcome in (Outcome.FAIL, Outcome.PARTIAL):
        return None
    # An issue that is open in spite of its fix may have been reopened.
    is_open = isinstance(item.facts, IssueFacts) and item.state == "open"
    can_go = not is_open or (check and check.outcome is Outcome.PASS)
    title = item.facts.title if item.facts else ""
    return Fix(watch.ref, title, brought[0], watch.relied_on_at if can_go else ())


def _was_out_when_read(tracked: Tracked, change: Change, run: RunContext) -> bool:
    """Whether the list of releases with the fix could have had the new one. If unknown, yes."""
    merged = [known for known in tracked.fix.pull_requests.values() if known.state == "merged"]
    read_at = min(known.refreshed_at or "" for known in merged)
    with suppress(CannotCheck):
        for release in run.releases(change.name):
            if read_at and release.version == change.after and release.published:
                return release.published <= read_at
    return True
