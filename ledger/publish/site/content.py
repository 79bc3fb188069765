"""What the site shows, gathered from the history. Private evidence is left out here."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from ledger.claims.site_settings import SiteSettings, entry_path
from ledger.claims.workspace import Workspace
from ledger.history.reading import History, line_of, successors
from ledger.history.standing import standings
from ledger.history.state import state_of
from ledger.model import entry as kinds
from ledger.model.entry import Entry, IssueEntry, ReleaseEntry, VerdictEntry
from ledger.model.reports.issues import Tracked
from ledger.model.standing import Standing, State
from ledger.model.times import stamp_of_day, today
from ledger.model.values import digest
from ledger.tracking.stages import track

# Flags that are news, as against those that only describe.
_WORRYING = ("erroring", "retracted", "undermined", "withdrawn", "flaky", "stale", "edited", "gap")
# The roles in which a verdict starts to stand.
_STARTS = ("first", "change", "revised", "corrected")
_FACTS = {"closers": "closing pull requests", "moved_to": "address", "state_reason": "reason"}
_CAUSES = {
    "subject": "what it is about changed",
    "dependencies": "its dependencies changed",
    "platform": "it ran on another platform",
    "probe": "its check was edited",
    "claim": "the claim was edited",
    "tool": "the checking tool changed",
    "unexplained": "nothing is known to have changed",
}
_DONE = {
    "acceptance": "Accepted a gap in the history",
    "retraction": "Retracted",
    "redaction": "Output redacted",
    "retirement": "Retired",
}


class Event(Struct, frozen=True):
    """An entry, as a reader of the timeline meets it."""

    entry: Entry
    # first, change, revised, recheck, corrected, swept or broke for a verdict; else its kind.
    role: str
    summary: str
    previous: Entry | None = None
    retraction: Entry | None = None
    successor: Entry | None = None

    @property
    def path(self) -> str:
        return entry_path(self.entry)

    @property
    def is_news(self) -> bool:
        return self.role not in ("recheck", "swept")


def events_of(entries: Sequence[Entry], history: History, standing: Standing | None) -> list[Event]:
    """The entries of one claim or issue, oldest first."""
    later = successors(entries, standing.entry if standing else None, history.corrections)
    events = []
    last: dict[tuple[str, ...], Event] = {}
    for entry in entries:
        before = last.get(line_of(entry))
        retraction = history.corrections.retraction_of(entry)
        events.append(
            Event(
                entry,
                *_describe(entry, before, is_retracted=bool(retraction)),
                previous=before.entry if before else None,
                retraction=retraction,
                successor=later.get(entry.id),
            )
        )
        last[line_of(entry)] = events[-1]
    return events


def _describe(entry: Entry, before: Event | None, is_retracted: bool) -> tuple[str, str]:
    """Its role, and its summary."""
    match entry:
        case VerdictEntry():
            return _describe_verdict(entry, before, is_retracted)
        case ReleaseEntry():
            return "swept", f"{entry.verdict} at {entry.point}, from a sweep"
        case IssueEntry() if entry.changes:
            return "issue", _describe_issue(entry, before.entry if before else None)
        case IssueEntry():
            return "recheck", f"Seen {entry.state}"
        case kinds.Review():
            word = "agrees" if entry.agrees else f"got {entry.verdict}"
            done = f"Replayed by {entry.actor}, who {word}"
        case kinds.Retraction() if entry.script:
            done = f"Retracted all that rests on {entry.script}"
        case _:
            done = _DONE.get(entry.kind, entry.kind)
    return entry.kind, f"{done}: {entry.reason or ''}"


def _describe_issue(entry: IssueEntry, before: Entry | None) -> str:
    changed = [_FACTS.get(name, name.replace("_", " ")) for name in entry.changes]
    if isinstance(before, IssueEntry) and before.state != entry.state:
        return f"Changed from {before.state} to {entry.state}"
    return f"Still {entry.state}, with a change in its {', '.join(changed)}"


def _describe_verdict(
    entry: VerdictEntry, before: Event | None, is_retracted: bool
) -> tuple[str, str]:
    verdict = f"{entry.verdict} at {entry.version}" if entry.version else str(entry.verdict)
    causes = "; ".join(_CAUSES.get(cause, cause) for cause in entry.causes)
    cause = f" ({causes})" if causes else ""
    if not before:
        return "first", f"First checked: {verdict}"
    # What was itself never true corrects nothing.
    if before.retraction and not is_retracted:
        return "corrected", f"Corrected: {verdict}, in place of a retracted {before.entry.verdict}"
    if before.entry.verdict == entry.verdict:
        return "recheck", f"Still {verdict}{cause}"
    if entry.revised:
        earlier = f"the earlier {entry.revised} gave {before.entry.verdict}"
        return "revised", f"Revised: {verdict}, where {earlier}{cause}"
    return "change", f"Changed from {before.entry.verdict} to {verdict}{cause}"


def since(events: Sequence[Event]) -> str | None:
    """When the latest verdict was first recorded, with no other in between."""
    starts = [event for event in events if event.role in _STARTS]
    return starts[-1].entry.recorded_at if starts else None


def concerns(standing: Standing) -> list[str]:
    if not standing.is_live:
        return []
    found = [flag for flag in _WORRYING if flag in standing.flags]
    if standing.verdict and not standing.claim.expects(standing.verdict):
        return [f"expected {standing.claim.expect}", *found]
    return found


def vendor_path(vendor: str) -> str:
    """Names that a slug would confuse get a fingerprint, so that no address ever moves."""
    name = vendor.casefold()
    slug = re.sub(r"[^a-z0-9]+", "-", name).strip("-")[:60]
    if slug != name:
        slug = f"{slug}-{digest(name)[:6]}".lstrip("-")
    return f"vendors/{slug}.html"


def lists_folder(vendor_page: str) -> str:
    """Where the lists behind a vendor's counts are."""
    return f"list/{vendor_page.removesuffix('.html')}"


class Content:
    def __init__(self, workspace: Workspace, history: History, settings: SiteSettings) -> None:
        self.history, self.settings, self._workspace = history, settings, workspace
        private = () if settings.publish_private else history.index.private_names()
        self._hidden = set(private)
        # Ages are reckoned from a moment that holds all day, so that one day's builds are alike.
        self.updated = history.index.last_run_at()
        everything = standings(
            workspace.claims, history, max(stamp_of_day(today()), self.updated or "")
        )
        self._all_standings = everything
        self.standings = [s for s in everything if self._hidden.isdisjoint(s.claim.names)]
        self.withheld = len(everything) - len(self.standings)
        withheld = [s.claim for s in everything if not self._hidden.isdisjoint(s.claim.names)]
        self.withheld_names = self._hidden.union(*(claim.names for claim in withheld))
        self.withheld_vendor_paths = {vendor_path(claim.vendor) for claim in withheld}

    @cached_property
    def states(self) -> dict[str, State]:
        """By claim id."""
        return {s.claim.id: state_of(s, self.history) for s in self.standings}

    @cached_property
    def vendors(self) -> dict[str, list[Standing]]:
        spelling: dict[str, str] = {}
        found: dict[str, list[Standing]] = {}
        for standing in self.standings:
            name = spelling.setdefault(standing.claim.vendor.casefold(), standing.claim.vendor)
            found.setdefault(name, []).append(standing)
        return {name: found[name] for name in sorted(found, key=str.casefold)}

    @cached_property
    def issues(self) -> list[Tracked]:
        tracked = track(self._workspace.watches, self._all_standings, self.history)
        return [
            item
            for item in tracked
            if self._hidden.isdisjoint(
                [
                    item.watch.key,
                    item.watch.fixed_when,
                    *(ref.key for ref in item.fix.pull_requests),
                ]
            )
            # One that only withheld claims name would give them away.
            and (item.watch.file or not self._hidden.issuperset(item.watch.claims))
        ]

    def other_stories(self) -> Iterator[list[Event]]:
        """The entries that belong to no listed claim: issues, and retractions of scripts."""
        listed = {name for standing in self._all_standings for name in standing.claim.names}
        for name in self.history.index.names():
            if name not in listed and name not in self._hidden:
                yield events_of(list(self.history.entries([name])), self.history, None)
        yield events_of(list(self.history.index.entries_about_nothing()), self.history, None)
