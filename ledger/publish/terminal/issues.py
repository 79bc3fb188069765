"""Watched issues, as `issues` and `verify` list them."""

from collections import Counter
from collections.abc import Sequence

from ledger.model.issues import ALERTS, STAGES
from ledger.model.reports.issues import Followed, Tracked, Tracking
from ledger.model.times import age, now
from ledger.model.values import count
from ledger.publish.issues import alert_counts, problem_of, progress_text, stage_counts
from ledger.publish.terminal.layout import Row, heading, inert, paragraphs, table

_MOST_PROBLEMS = 10


def tracking_lines(tracking: Tracking) -> list[str]:
    changed = {entry.ref for entry in tracking.entries if entry.changes}
    rows = [_row(issue) for issue in tracking.issues if issue.alerts or issue.watch.key in changed]
    reasons = Counter(look.problem for look in tracking.problems)
    for reason, times in reasons.most_common(_MOST_PROBLEMS):
        first = next(look.key for look in tracking.problems if look.problem == reason)
        rows.append(Row("SKIPPED", first if times == 1 else count(times, "item"), str(reason)))
    return [heading("Watched issues"), *table(rows), f"{tracking.refreshed} refreshed."]


def _row(tracked: Tracked) -> Row:
    watch, item = tracked.watch, tracked.item
    triage = "" if watch.triage == "tracking" else f" [{watch.triage}]"
    notes = [f"{alert}: {ALERTS[alert]}" for alert in tracked.alerts]
    title = item.facts.title if item.facts else ""
    places = f"Relied on at {', '.join(watch.relied_on_at)}" if watch.relied_on_at else ""
    notes += [title, watch.note or "", places, problem_of(tracked) or ""]
    return Row(tracked.stage, watch.ref, progress_text(tracked) + triage, notes)


def issues_text(issues: Sequence[Tracked]) -> str:
    if not issues:
        return "No watched issue matches. Name some under `watch`, or in a claim's `issues`."
    ordered = sorted(issues, key=lambda t: (t.watch.triage != "tracking", STAGES.index(t.stage)))
    sections = {
        "Alerts": [_row(tracked) for tracked in ordered if tracked.alerts],
        "Watched": [_row(tracked) for tracked in ordered if not tracked.alerts],
    }
    stages, alerts = _listed(stage_counts(issues)), _listed(alert_counts(issues))
    closing = [f"{count(len(issues), 'item')}: {stages}. Alerts: {alerts or 'none'}."]
    times = [tracked.item.refreshed_at for tracked in issues if tracked.item.refreshed_at]
    if times:
        closing.append(f"The oldest data was read {age(min(times), now())}.")
    if unread := len(issues) - len(times):
        closing.append(f"{unread} never read; `ledger verify` reads them.")
    blocks = [[heading(title), *table(rows)] for title, rows in sections.items() if rows]
    return paragraphs([*blocks, closing])


def followed_text(issues: Sequence[Followed]) -> str:
    lines = []
    for each in issues:
        watch, verb = each.watch, "Watching" if each.changed else "Already watching"
        lines.append(f"{verb} {watch.ref}, at {watch.file}:{watch.line}.")
        if watch.fixed_when:
            lines.append(f"  It is fixed when {watch.fixed_when} passes.")
        if others := [name for name in watch.claims if name != watch.fixed_when]:
            lines.append(f"  It is among the `issues` of {', '.join(others)}.")
    return "\n".join([*map(inert, lines), "Next: ledger verify"])


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{number} {name}" for name, number in counts.items() if number)
