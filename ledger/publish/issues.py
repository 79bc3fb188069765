"""The report of `issues`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ledger.history.issues import Sighting
from ledger.history.stages import ALERTS, Tracked
from ledger.model.entry import Entry
from ledger.model.times import age, now
from ledger.model.values import Record, count
from ledger.model.watch import STAGES
from ledger.publish.terminal import Row, heading, paragraphs, table


@dataclass(frozen=True)
class Tracking:
    """What `verify` did about the watched issues."""

    issues: Sequence[Tracked]
    refreshed: int
    entries: Sequence[Entry]
    problems: Sequence[Sighting]

    def to_json(self) -> Record:
        return {
            "refreshed": self.refreshed,
            "changed": [entry.about for entry in self.entries],
            "skipped": [{"ref": s.key, "reason": s.problem} for s in self.problems],
            "alerts": {t.watch.ref: t.alerts for t in self.issues if t.alerts},
        }

    def lines(self) -> list[str]:
        changed = {entry.about for entry in self.entries if entry.get("changes")}
        rows = [issue_row(t) for t in self.issues if t.alerts or t.watch.key in changed]
        for reason, times in Counter(sighting.problem for sighting in self.problems).most_common(
            10
        ):
            first = next(s.key for s in self.problems if s.problem == reason)
            rows.append(Row("SKIPPED", first if times == 1 else count(times, "item"), str(reason)))
        return [heading("Watched issues"), *table(rows), f"{self.refreshed} refreshed."]


def issue_json(tracked: Tracked) -> Record:
    watch, facts = tracked.watch, tracked.item.facts
    return {
        "ref": watch.ref,
        "state": facts.get("state"),
        "stage": tracked.stage,
        "released_in": tracked.released_in,
        "alerts": list(tracked.alerts),
        "triage": watch.triage,
        "claims": list(watch.claims),
        "vendor": watch.vendor,
        "note": watch.note,
        "fixes": [ref for ref in tracked.fix.pull_requests if ref != watch.ref],
        **{key: facts.get(key) for key in ("title", "state_reason", "labels", "moved_to")},
        "refreshed_at": tracked.item.refreshed_at,
        "problem": tracked.item.problem,
    }


def totals(issues: Sequence[Tracked]) -> Record:
    stages = Counter(tracked.stage for tracked in issues)
    alerts = Counter(alert for tracked in issues for alert in tracked.alerts)
    return {"stages": {s: stages[s] for s in STAGES}, "alerts": {a: alerts[a] for a in ALERTS}}


def issues_json(issues: Sequence[Tracked]) -> Record:
    return {"issues": list(map(issue_json, issues)), "summary": totals(issues)}


def progress_text(tracked: Tracked) -> str:
    """Where its fix is, in a phrase."""
    watch, facts = tracked.watch, tracked.item.facts
    reason = facts.get("state") == "closed" and facts.get("state_reason")
    parts = [
        f"closed as {reason.replace('_', ' ')}" if reason else facts.get("state", "never read")
    ]
    parts += [f"now {facts['moved_to']}"] if facts.get("moved_to") else []
    for ref, found in tracked.fix.pull_requests.items():
        parts += [f"fix {ref} {found.facts.get('state', 'not read')}"] if ref != watch.ref else []
    parts += [f"released in {tracked.released_in}"] if tracked.released_in else []
    if "merged" in tracked.fix.states and tracked.fix.releases is None:
        parts.append("release unknown")
    if tracked.check:
        verdict, version = tracked.check
        parts.append(f"{watch.fixed_when} is {verdict}" + (f" at {version}" if version else ""))
    return "; ".join(parts)


def issue_row(tracked: Tracked) -> Row:
    watch, item = tracked.watch, tracked.item
    triage = "" if watch.triage == "tracking" else f" [{watch.triage}]"
    problems = [found.problem for found in (item, *tracked.fix.pull_requests.values())]
    notes = [f"{alert}: {ALERTS[alert]}" for alert in tracked.alerts]
    notes += [item.facts.get("title", ""), watch.note or "", next(filter(None, problems), "")]
    return Row(tracked.stage, watch.ref, progress_text(tracked) + triage, notes)


def issues_text(issues: Sequence[Tracked]) -> str:
    if not issues:
        return "No watched issue matches. Name some under `watch`, or in a claim's `issues`."
    ordered = sorted(issues, key=lambda t: (t.watch.triage != "tracking", STAGES.index(t.stage)))
    sections = {
        "Alerts": [issue_row(tracked) for tracked in ordered if tracked.alerts],
        "Watched": [issue_row(tracked) for tracked in ordered if not tracked.alerts],
    }
    counted = totals(issues)
    stages, alerts = (
        ", ".join(f"{n} {name}" for name, n in part.items() if n) for part in counted.values()
    )
    times = [tracked.item.refreshed_at for tracked in issues if tracked.item.refreshed_at]
    closing = [f"{count(len(issues), 'item')}: {stages}. Alerts: {alerts or 'none'}."]
    closing += [f"The oldest data was read {age(min(times), now())}."] if times else []
    closing += (
        [f"{len(issues) - len(times)} never read; `ledger verify` reads them."]
        if len(times) < len(issues)
        else []
    )
    blocks = [[heading(title), *table(rows)] for title, rows in sections.items() if rows]
    return paragraphs([*blocks, closing])
