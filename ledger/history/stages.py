"""How far a watched issue's fix has come, and what about it needs attention."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ledger.history.issues import Known, known
from ledger.history.reading import History
from ledger.history.standing import Standing
from ledger.history.sweeps import recorded_sweep
from ledger.model.claim import Claim
from ledger.model.outcome import Outcome
from ledger.model.values import Record
from ledger.model.watch import Watch

ALERTS = {
    "regressed": "The fix worked, and a later release fails again.",
    "closed-but-reproduces": "It is closed, and still fails where it should be fixed.",
    "closed-unmerged": "The fix was closed without being merged.",
    "merged-unreleased": "The fix is merged, and no release has it.",
    "fixed-but-open": "It is fixed, and still open.",
}


@dataclass(frozen=True)
class Fix:
    """What the pull requests said to fix an issue come to. Any one that is merged will do."""

    pull_requests: Mapping[str, Known]
    package: str | None

    @property
    def states(self) -> set[str | None]:
        return {found.facts.get("state") for found in self.pull_requests.values()}

    @property
    def releases(self) -> list[str] | None:
        """The versions that have it, lowest first; None while that is unknown."""
        merged = [f.facts for f in self.pull_requests.values() if f.facts.get("state") == "merged"]
        lists = [facts.get(releases_key(self.package)) for facts in merged]
        versions = {version for listed in lists for version in listed or ()}
        if not versions:
            return [] if lists and None not in lists else None
        from packaging.version import Version

        return sorted(versions, key=Version)


@dataclass(frozen=True)
class Tracked:
    watch: Watch
    item: Known
    fix: Fix
    stage: str
    alerts: tuple[str, ...]
    # The newest verdict of `fixed_when` that bears on the fix, and at which version.
    check: tuple[Outcome, str | None] | None

    @property
    def released_in(self) -> str | None:
        return next(iter(self.fix.releases or ()), None)


def releases_key(package: str | None) -> str:
    """Where a pull request's facts list its versions: those tagged, or those also published."""
    return f"releases of {package.lower()}" if package else "releases"


def fix_refs(watch: Watch, facts: Record) -> Sequence[str]:
    if facts.get("type") == "pull_request":
        return [watch.ref, *watch.fixes]
    return watch.fixes or facts.get("closers", ())


def fix_of(watch: Watch, claim: Claim | None, history: History) -> Fix:
    refs = fix_refs(watch, known(watch.key, history).facts)
    return Fix({ref: known(ref, history) for ref in refs}, claim.package_name if claim else None)


def track(
    watches: Sequence[Watch], standings: Sequence[Standing], history: History
) -> list[Tracked]:
    by_id = {standing.claim.id: standing for standing in standings}
    return [_track(watch, by_id.get(watch.fixed_when or ""), history) for watch in watches]


def _track(watch: Watch, standing: Standing | None, history: History) -> Tracked:
    item = known(watch.key, history)
    fix = fix_of(watch, standing.claim if standing else None, history)
    checks = _checks(standing, fix, item.facts, history) if standing else []
    verdicts = [verdict for verdict, _ in checks]
    passes, fails = (verdicts[-1:] == [outcome] for outcome in (Outcome.PASS, Outcome.FAIL))
    regressed = fails and Outcome.PASS in verdicts
    declined = item.facts.get("state_reason") in ("not_planned", "duplicate")
    done = item.facts.get("state") in ("closed", "merged") and not declined
    unmerged = fix.states == {"closed"}
    is_pull_request = item.facts.get("type") == "pull_request"
    reached = {
        "verified": passes,
        "released": bool(fix.releases),
        "merged": "merged" in fix.states,
        "proposed": "open" in fix.states or is_pull_request,
        "reported": True,
    }
    alerts = {
        "regressed": regressed,
        "closed-but-reproduces": done
        and fails
        and not regressed
        and not (is_pull_request and unmerged),
        "closed-unmerged": unmerged,
        "merged-unreleased": fix.releases == [],
        "fixed-but-open": passes and item.facts.get("state") == "open",
    }
    stage = next(filter(reached.get, reached))
    return Tracked(
        watch, item, fix, stage, tuple(filter(alerts.get, ALERTS)), checks[-1] if checks else None
    )


def _checks(
    standing: Standing, fix: Fix, facts: Record, history: History
) -> list[tuple[Outcome, str | None]]:
    """The verdicts that bear on the fix, oldest release first. One from before it says nothing."""
    claim, entry, closed = standing.claim, standing.entry, facts.get("closed_at")
    current = standing.verdict if "undermined" not in standing.flags else None
    if not claim.get("package") or (entry and not entry.get("release")):
        # No release to place it by: it counts if what it reads can change, and was read since.
        since = max(
            (f.facts.get("closed_at") or "" for f in fix.pull_requests.values()), default=""
        )
        is_live = (
            entry and entry.get("keeps") and str(standing.latest.observed_at) >= (closed or since)
        )
        return [(current, None)] if current and is_live and fix.releases != [] else []
    sweep = recorded_sweep(claim, history, "release")
    points = sweep.line if sweep else []
    verdicts = {point.version: point.verdict for point in points}
    if entry and current:
        verdicts[entry.get("release")] = current
    if "merged" in fix.states:
        bearing = fix.releases or []
    else:
        bearing = [point.version for point in points if closed and (point.day or "") > closed[:10]]
        # With no known fix, the newest release can show that it is fixed, however old it is.
        if not bearing and points and verdicts[points[-1].version] is Outcome.PASS:
            bearing = [points[-1].version]
    return [(verdict, version) for version in bearing if (verdict := verdicts.get(version))]
