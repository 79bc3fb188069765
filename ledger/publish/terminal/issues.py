"""The report of `issues`."""

from collections import Counter
from collections.abc import Sequence

from ledger.model.reports.issues import Tracked, Tracking
from ledger.model.times import age, now
from ledger.model.values import Json, count
from ledger.model.watch import ALERTS, STAGES
from ledger.publish.terminal.layout import Row, heading, paragraphs, table

_MOST_PROBLEMS = 10


def tracking_json(tracking: Tracking) -> Json:
    return {
        "refreshed": tracking.refreshed,
        "changed": [entry.ref for entry in tracking.entries],
        "skipped": [{"ref": look.key, "reason": look.problem} for look in tracking.problems],
        "alerts": {issue.watch.ref: issue.alerts for issue in tracking.issues if issue.alerts},
    }


def tracking_lines(tracking: Tracking) -> list[str]:
    changed = {entry.ref for entry in tracking.entries if entry.changes}
    rows = [_row(issue) for issue in tracking.issues if issue.alerts or issue.watch.key in changed]
    reasons = Counter(look.problem for look in tracking.problems)
    for reason, times in reasons.most_common(_MOST_PROBLEMS):
        first = next(look.key for look in tracking.problems if look.problem == reason)
        rows.append(Row("SKIPPED", first if times == 1 else count(times, "item"), str(reason)))
    return [heading("Watched issues"), *table(rows), f"{tracking.refreshed} refreshed."]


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
    summary = {"stages": _stage_counts(issues), "alerts": _alert_counts(issues)}
    return {"issues": list(map(issue_json, issues)), "summary": summary}


def _stage_counts(issues: Sequence[Tracked]) -> dict[str, int]:
    return {stage: sum(tracked.stage == stage for tracked in issues) for stage in STAGES}


def _alert_counts(issues: Sequence[Tracked]) -> dict[str, int]:
    return {alert: sum(alert in tracked.alerts for tracked in issues) for alert in ALERTS}


def progress_text(tracked: Tracked) -> str:
    """Where its fix is, in a phrase."""
    watch, item, fix = tracked.watch, tracked.item, tracked.fix
    if item.state == "closed" and item.state_reason:
        parts = [f"closed as {item.state_reason.replace('_', ' ')}"]
    else:
        parts = [item.state or "never read"]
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
    return "; ".join(parts)


def _row(tracked: Tracked) -> Row:
    watch, item = tracked.watch, tracked.item
    triage = "" if watch.triage == "tracking" else f" [{watch.triage}]"
    problems = [known.problem for known in (item, *tracked.fix.pull_requests.values())]
    notes = [f"{alert}: {ALERTS[alert]}" for alert in tracked.alerts]
    title = item.facts.title if item.facts else ""
    notes += [title, watch.note or "", next(filter(None, problems), "")]
    return Row(tracked.stage, watch.ref, progress_text(tracked) + triage, notes)


def issues_text(issues: Sequence[Tracked]) -> str:
    if not issues:
        return "No watched issue matches. Name some under `watch`, or in a claim's `issues`."
    ordered = sorted(issues, key=lambda t: (t.watch.triage != "tracking", STAGES.index(t.stage)))
    sections = {
        "Alerts": [_row(tracked) for tracked in ordered if tracked.alerts],
        "Watched": [_row(tracked) for tracked in ordered if not tracked.alerts],
    }
    stages, alerts = _listed(_stage_counts(issues)), _listed(_alert_counts(issues))
    closing = [f"{count(len(issues), 'item')}: {stages}. Alerts: {alerts or 'none'}."]
    times = [tracked.item.refreshed_at for tracked in issues if tracked.item.refreshed_at]
    if times:
        closing.append(f"The oldest data was read {age(min(times), now())}.")
    if unread := len(issues) - len(times):
        closing.append(f"{unread} never read; `ledger verify` reads them.")
    blocks = [[heading(title), *table(rows)] for title, rows in sections.items() if rows]
    return paragraphs([*blocks, closing])


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{number} {name}" for name, number in counts.items() if number)
