"""Watched issues as JSON, and the words and totals that the terminal and the site share."""

from collections.abc import Sequence

from ledger.model.issues import ALERTS, STAGES
from ledger.model.reports.issues import Followed, Tracked, Tracking
from ledger.model.values import Json


def tracking_json(tracking: Tracking) -> Json:
    return {
        "refreshed": tracking.refreshed,
        "changed": [entry.ref for entry in tracking.entries],
        "skipped": [{"ref": look.key, "reason": look.problem} for look in tracking.problems],
        "alerts": {issue.watch.ref: issue.alerts for issue in tracking.issues if issue.alerts},
    }


def issue_json(tracked: Tracked) -> Json:
    watch, facts = tracked.watch, tracked.item.facts
    return {
        "ref": watch.ref,
        "state": tracked.item.state,
        "stage": tracked.stage,
        "released_in": tracked.released_in,
        "alerts": list(tracked.alerts),
        "triage": watch.triage,
        "claims": list(watch.claims),
        "relied_on_at": list(watch.relied_on_at),
        "vendor": watch.vendor,
        "note": watch.note,
        "fixes": [ref for ref in tracked.fix.pull_requests if ref != watch.ref],
        "title": facts and facts.title,
        "state_reason": tracked.item.state_reason,
        "labels": facts and facts.labels,
        "moved_to": facts and facts.moved_to,
        "refreshed_at": tracked.item.refreshed_at,
        "problem": tracked.item.problem,
    }


def issues_json(issues: Sequence[Tracked]) -> Json:
    summary = {"stages": stage_counts(issues), "alerts": alert_counts(issues)}
    return {"issues": list(map(issue_json, issues)), "summary": summary}


def followed_json(issues: Sequence[Followed]) -> Json:
    rows = [
        {
            "ref": each.watch.ref,
            "changed": each.changed,
            "file": each.watch.file,
            "line": each.watch.line,
            "fixed_when": each.watch.fixed_when,
            "claims": list(each.watch.claims),
        }
        for each in issues
    ]
    return {"issues": rows}


def stage_counts(issues: Sequence[Tracked]) -> dict[str, int]:
    return {stage: sum(tracked.stage == stage for tracked in issues) for stage in STAGES}


def alert_counts(issues: Sequence[Tracked]) -> dict[str, int]:
    return {alert: sum(alert in tracked.alerts for tracked in issues) for alert in ALERTS}


def problem_of(tracked: Tracked) -> str | None:
    """What could not be read of it, or of a fix."""
    problems = (known.problem for known in (tracked.item, *tracked.fix.pull_requests.values()))
    return next(filter(None, problems), None)


def progress_text(tracked: Tracked) -> str:
    """Where its fix is, in a phrase."""
    watch, item, fix = tracked.watch, tracked.item, tracked.fix
    if item.state == "closed" and item.state_reason:
        parts = [f"closed as {item.state_reason.replace('_', ' ')}"]
    else:
        parts = [item.state] if item.state else []
    if item.facts and item.facts.moved_to:
        parts.append(f"now {item.facts.moved_to}")
    for ref, pull_request in fix.pull_requests.items():
        if ref != watch.ref:
            parts.append(f"fix {ref} {pull_request.state or 'not read'}")
    if tracked.released_in:
        parts.append(f"released in {tracked.released_in}")
    if fix.is_merged and fix.releases is None:
        parts.append("release unknown")
    if tracked.check:
        verdict, version = tracked.check
        parts.append(f"{watch.fixed_when} is {verdict}" + (f" at {version}" if version else ""))
    if not item.state:
        parts.append("its own state is unknown")
    return "; ".join(parts)
