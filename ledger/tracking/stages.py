"""How far a watched issue's fix has come, and what about it needs attention."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ledger.ecosystems import ecosystem_of
from ledger.history.issues import known_issue
from ledger.history.reading import History
from ledger.history.state import state_of
from ledger.model.claim import Claim
from ledger.model.issues import Facts, IssueRef, PullRequestFacts, Watch, releases_key
from ledger.model.outcome import Outcome
from ledger.model.reports.issues import Fix, KnownIssue, Tracked
from ledger.model.standing import Standing
from ledger.model.sweep import Point

# A verdict of `fixed_when`, and the version at which it was given.
Check = tuple[Outcome, str | None]


def track(
    watches: Sequence[Watch], standings: Sequence[Standing], history: History
) -> list[Tracked]:
    by_id = {standing.claim.id: standing for standing in standings}
    return [_track(watch, by_id.get(watch.fixed_when or ""), history) for watch in watches]


def _track(watch: Watch, standing: Standing | None, history: History) -> Tracked:
    item = known_issue(watch.ref, history)
    fix = fix_of(watch, standing.claim if standing else None, history)
    checks = _checks(standing, fix, item, history) if standing else []
    verdicts = [verdict for verdict, _ in checks]
    stage, alerts = _stage(fix, verdicts), tuple(_alerts(item, fix, verdicts))
    return Tracked(watch, item, fix, stage, alerts, checks[-1] if checks else None)


def track_unchecked(watch: Watch, package: str | None, seen: Mapping[str, KnownIssue]) -> Tracked:
    """From fresh looks alone, which are by key."""
    item = seen[watch.key]
    pull_requests = {ref: seen.get(ref.key, KnownIssue()) for ref in fix_refs(watch, item.facts)}
    fix = Fix(pull_requests, package, _releases(pull_requests.values(), package))
    return Tracked(watch, item, fix, _stage(fix, []), tuple(_alerts(item, fix, [])), None)


def track_recorded(watch: Watch, claim: Claim | None, history: History) -> Tracked:
    """From the history, without the verdicts of `claim`, which is its `fixed_when`."""
    item, fix = known_issue(watch.ref, history), fix_of(watch, claim, history)
    return Tracked(watch, item, fix, _stage(fix, []), tuple(_alerts(item, fix, [])), None)


def _stage(fix: Fix, verdicts: Sequence[Outcome]) -> str:
    if verdicts and verdicts[-1] is Outcome.PASS:
        return "verified"
    if fix.releases:
        return "released"
    if fix.is_merged:
        return "merged"
    if "open" in fix.states:
        return "proposed"
    return "reported"


def _alerts(item: KnownIssue, fix: Fix, verdicts: Sequence[Outcome]) -> Iterator[str]:
    newest = verdicts[-1] if verdicts else None
    if newest is Outcome.FAIL and Outcome.PASS in verdicts:
        yield "regressed"
    elif newest is Outcome.FAIL and _is_closed_as_fixed(item, fix):
        yield "closed-but-reproduces"
    if fix.is_closed_unmerged:
        yield "closed-unmerged"
    if fix.releases == []:
        yield "merged-unreleased"
    if newest is Outcome.PASS and item.state == "open":
        yield "fixed-but-open"


def _is_closed_as_fixed(item: KnownIssue, fix: Fix) -> bool:
    if isinstance(item.facts, PullRequestFacts) and fix.is_closed_unmerged:
        return False
    if item.state_reason in ("not_planned", "duplicate"):
        return False
    return item.state in ("closed", "merged")


def fix_refs(watch: Watch, facts: Facts | None) -> Sequence[IssueRef]:
    if isinstance(facts, PullRequestFacts):
        return [watch.ref, *watch.fixes]
    if watch.fixes or not facts:
        return watch.fixes
    return [IssueRef(closer) for closer in facts.closers or ()]


def fix_of(watch: Watch, claim: Claim | None, history: History) -> Fix:
    refs = fix_refs(watch, known_issue(watch.ref, history).facts)
    pull_requests = {ref: known_issue(ref, history) for ref in refs}
    package = claim.package_name if claim else None
    return Fix(pull_requests, package, _releases(pull_requests.values(), package))


def _releases(pull_requests: Iterable[KnownIssue], package: str | None) -> list[str] | None:
    lists = [
        known.facts.releases.get(releases_key(package))
        for known in pull_requests
        if isinstance(known.facts, PullRequestFacts) and known.state == "merged"
    ]
    if versions := {version for listed in lists for version in listed or ()}:
        return ecosystem_of(package).sort_versions(versions)
    return [] if lists and None not in lists else None


def _checks(standing: Standing, fix: Fix, item: KnownIssue, history: History) -> list[Check]:
    """The verdicts that bear on the fix, oldest release first. One from before it says nothing."""
    entry = standing.entry
    current = None if "undermined" in standing.flags else standing.verdict
    if not standing.claim.package or (entry and not entry.release):
        # No release to place it by: it counts if what it reads can change, and was read since.
        if current and fix.releases != [] and _was_read_since_closing(standing, fix, item):
            return [(current, None)]
        return []
    sweep = state_of(standing, history).sweep
    points = sweep.line if sweep and sweep.axis == "release" else []
    verdicts = {point.version: point.verdict for point in points}
    if entry and entry.release and current:
        verdicts[entry.release] = current
    elif entry and entry.release and any(point.entry == entry for point in points):
        # What is undermined shows nothing.
        verdicts[entry.release] = None
    if fix.is_merged:
        bearing = fix.releases or []
    else:
        closed = item.closed_at
        bearing = [point.version for point in points if closed and (point.day or "") > closed[:10]]
        # With no known fix, the newest release can show that it is fixed, however old it is.
        if not bearing and points and verdicts[points[-1].version] is Outcome.PASS:
            bearing = [points[-1].version]
    versions = [point.version for point in points]
    if bearing and bearing[-1] in versions:
        newer = points[versions.index(bearing[-1]) + 1 :]
        bearing = [*bearing, *(p.version for p in newer if _may_have_fix(p, fix))]
    return [(verdict, version) for version in bearing if (verdict := verdicts.get(version))]


def _may_have_fix(point: Point, fix: Fix) -> bool:
    """A higher release may be from a branch without it, but only a look since can tell."""
    if not fix.is_merged:
        return True
    merged = [known for known in fix.pull_requests.values() if known.state == "merged"]
    read_at = min(known.refreshed_at or "" for known in merged)
    if not point.entry or point.entry.recorded_at <= read_at:
        return False
    return not point.day or point.day >= read_at[:10] or any(known.problem for known in merged)


def _was_read_since_closing(standing: Standing, fix: Fix, item: KnownIssue) -> bool:
    if not standing.entry or not standing.entry.shelf_life_days:
        return False
    fix_closed_at = max((known.closed_at or "" for known in fix.pull_requests.values()), default="")
    return str(standing.latest.observed_at) >= (item.closed_at or fix_closed_at)
