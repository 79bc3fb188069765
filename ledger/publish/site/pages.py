"""The permanent pages, written one claim at a time so that a long history fits in memory."""

import heapq
import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from ledger.history.mending import typed_environment, typed_evidence
from ledger.model.claim import Claim
from ledger.model.entry import CheckedEntry
from ledger.model.evidence import RecordedEnvironment
from ledger.model.issues import IssueRef
from ledger.model.reports.cite import ShortForm
from ledger.model.reports.issues import Tracked
from ledger.model.standing import Standing, State
from ledger.model.values import Json, digest
from ledger.probes.reproduction import short_form
from ledger.publish.gather_citation import gather_citation, observed_text
from ledger.publish.json_reports import standing_json, sweep_json
from ledger.publish.site.content import Content, Event, events_of, lists_folder, since, vendor_path
from ledger.publish.site.folder import replaced_by
from ledger.publish.site.overviews import Overviews
from ledger.publish.site.rendering import HERE, Renderer
from ledger.publish.site.rows import Row

Reproduce = Callable[[Claim, RecordedEnvironment, Mapping[str, str]], str]
NEWS_KEPT = 50


def keep_addresses(content: Content, render: Renderer, out: Path, vendors: Iterable[str]) -> None:
    """The history knows each claim that ran, and `vendors`. Only the last build knows the rest."""
    history, last_build = content.history, replaced_by(out)
    ran = {*history.latest, *history.index.names()}
    names = {name for name in ran if not IssueRef.among_names(name)}
    names.update(page.stem for page in last_build.glob("claims/*.html"))
    listed = {name for standing in content.standings for name in standing.claim.names}
    for name in sorted(names - listed - content.withheld_names):
        render.page("gone.html", f"claims/{name}.html", name=name)
        render.page("badge.svg", f"badges/{name}.svg", name=name, standing=None)
        facts = {"id": name, "verdict": None, "entry": None, "flags": ["missing"]}
        render.file(f"claims/{name}.json", json.dumps(facts) + "\n")
    lists = {*map(vendor_path, vendors), *_lists_in(last_build)}
    withheld = tuple(f"{lists_folder(path)}/" for path in content.withheld_vendor_paths)
    for path in sorted(lists - content.withheld_vendor_paths):
        if not (out / path).exists() and not path.startswith(withheld):
            render.page("gone.html", path, name=None)


def _lists_in(build: Path) -> Iterator[str]:
    for folder in ("vendors", "list", "attention"):
        for page in build.glob(f"{folder}/**/*.html"):
            yield page.relative_to(build).as_posix()


def _newest(events: Iterable[Event]) -> list[Event]:
    return heapq.nlargest(NEWS_KEPT, events, key=lambda e: (e.entry.recorded_at, e.role != "first"))


class _Shown(Struct, frozen=True):
    """What a page shows of a verdict. Templates get the blobs just as they are stored."""

    entry: CheckedEntry
    recorded: Claim
    evidence: Json
    environment: Json
    observed: str
    reproduction: str
    short: ShortForm | None


class Pages:
    def __init__(
        self, content: Content, site: Path, out: Path, reproduce: Reproduce, explorer: bool
    ) -> None:
        self._content, self._history = content, content.history
        self._site, self._out, self._reproduce = site, out, reproduce
        self._render = Renderer(site / "templates", out, content, explorer)
        self._news: list[Event] = []
        # These two are kept apart, so that a batch of first checks does not crowd them out.
        self._changes: list[Event] = []
        self._breaks: list[Event] = []
        self._vendors_recorded: set[str] = set()
        self._explorer = explorer

    def write(self) -> None:
        issues: dict[str, list[Tracked]] = {}
        for tracked in self._content.issues:
            for name in tracked.watch.claims:
                issues.setdefault(name, []).append(tracked)
        for standing in self._content.standings:
            self._claim(standing, issues.get(standing.claim.id, []))
        for events in self._content.other_stories():
            self._entries(events, None)
        self._overviews()
        keep_addresses(self._content, self._render, self._out, self._vendors_recorded)
        for static in (HERE / "static", self._site / "static"):
            if static.is_dir():
                shutil.copytree(
                    static, self._out / "static", dirs_exist_ok=True, copy_function=shutil.copyfile
                )

    def _claim(self, standing: Standing, issues: Sequence[Tracked]) -> None:
        claim, history = standing.claim, self._history
        events = events_of(history.story(claim.names), history, standing)
        state = self._content.states[claim.id]
        sweep = state.sweep
        if (broke := Row(state).first_break) and standing.entry:
            found = (
                f"{broke.verdict} at {broke.version}, though it holds at {standing.entry.version}"
            )
            self._breaks.append(Event(broke, "broke", f"Breaks in a newer {state.axis}: {found}"))
        shown = self._entries([event for event in events if event.entry.about], state)
        if standing.verdict and standing.entry and not shown:
            # Its entry is under an earlier id, which another claim has taken since.
            shown = self._shown(standing.entry)
        first_seen = since(events) or (standing.entry and standing.entry.recorded_at)
        citation = None
        if shown and standing.entry:
            settings = self._content.settings
            citation = gather_citation(
                standing.entry, standing, history, settings, shown.reproduction
            )
        self._render.page(
            "claim.html",
            f"claims/{claim.id}.html",
            standing=standing,
            claim=claim,
            sweep=sweep,
            state=state,
            since=first_seen,
            events=events,
            issues=issues,
            citation=citation,
            **(asdict(shown) if shown else {}),
        )
        facts = standing_json(standing) | {
            "says": claim.says,
            "vendor": claim.vendor,
            "source": claim.source,
            "since": citation and first_seen,
            "reason": citation and citation.reason,
            "sweep": sweep and sweep_json(sweep),
            "permalink": citation and citation.permalink,
        }
        for name in claim.names:
            self._render.file(f"claims/{name}.json", json.dumps(facts) + "\n")
            self._render.page("badge.svg", f"badges/{name}.svg", standing=standing, state=state)
            if name != claim.id:
                self._render.page("moved.html", f"claims/{name}.html", claim=claim)

    def _entries(self, events: Sequence[Event], state: State | None) -> _Shown | None:
        """Writes each one's page, and returns what the standing entry's page showed."""
        standing = state.standing if state else None
        current = None
        for event in events:
            entry = event.entry
            shown = self._shown(entry) if isinstance(entry, CheckedEntry) else None
            values = asdict(shown) if shown else {"entry": entry}
            sweep = state.sweep_beside(entry) if state else None
            self._render.page(
                "entry.html", event.path, event=event, standing=standing, sweep=sweep, **values
            )
            if standing and standing.verdict and standing.entry and entry.id == standing.entry.id:
                current = shown
        news = [event for event in events if event.is_news]
        self._news = _newest([*self._news, *news])
        self._changes = _newest([*self._changes, *(e for e in news if e.role != "first")])
        return current

    def _shown(self, entry: CheckedEntry) -> _Shown:
        history = self._history
        claim = history.claim_of(entry)
        evidence, environment = history.evidence_json(entry), history.environment_json(entry)
        found, where = typed_evidence(evidence), typed_environment(environment)
        steps, short = self._reproduce(claim, where, found.read), short_form(claim, found, where)
        self._vendors_recorded.add(claim.vendor)
        return _Shown(entry, claim, evidence, environment, observed_text(found), steps, short)

    def _overviews(self) -> None:
        content, render = self._content, self._render
        breaks = _newest(self._breaks)
        told = {event.entry.id for event in breaks}
        news = [*breaks, *(event for event in self._news if event.entry.id not in told)]
        news.sort(key=lambda event: event.entry.recorded_at, reverse=True)
        changes = [event for event in self._changes if event.entry.id not in told]
        Overviews(content, render).write(news, breaks, changes)
        render.page("issues.html", "issues.html", issues=content.issues, listed=content.states)
        render.page("feed.xml", "feed.xml", news=news, feed_id=digest(content.settings.title))
        if self._explorer:
            render.page("explore.html", "explore.html")
