"""The pages that list claims: the home page, the vendors, the lists, and what the search reads."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct

from ledger.model.claim import Tally
from ledger.model.standing import Standing
from ledger.model.values import clip
from ledger.publish.site.content import Content, Event, concerns, lists_folder, vendor_path
from ledger.publish.site.headlines import Headline, headline, leading, ranked
from ledger.publish.site.matrix import matrices, results_of
from ledger.publish.site.rendering import Renderer
from ledger.publish.site.rows import LABELS, VOICES, Row
from ledger.publish.site.search_text import TYPED_AS, folded

CLAIMS_PER_PAGE = 150
FINDINGS_AT_HOME, FINDINGS_OF_VENDOR = 6, 2


class Score(Struct, frozen=True):
    """A vendor is scored on its own words. The rest are only counted."""

    own: Counter[str]
    voices: Counter[str]
    # What `draft` checked in each release that it read.
    drafted: list[Tally]
    folder: str

    @classmethod
    def of(cls, vendor: str, rows: Sequence[Row]) -> "Score":
        own = [row for row in rows if row.voice == "vendor"]
        drafted = dict.fromkeys(filter(None, (row.standing.claim.drafted for row in own)))
        return cls(
            Counter(row.score for row in own),
            Counter(row.voice for row in rows),
            list(drafted),
            lists_folder(vendor_path(vendor)),
        )

    def folder_of(self, group: str) -> str:
        """Of the list behind a count: a label of `own`, one of the other `voices`, or `all`."""
        return f"{self.folder}/{group.lower().replace(' ', '-')}"


class Overviews:
    def __init__(self, content: Content, render: Renderer) -> None:
        self._content, self._render = content, render

    def write(
        self, news: Sequence[Event], breaks: Sequence[Event], changes: Sequence[Event]
    ) -> None:
        scores, tallies = {}, {}
        for vendor, standings in self._content.vendors.items():
            counted = [row for row in self._rows_of(standings) if row.standing.is_live]
            score = Score.of(vendor, counted)
            self._vendor(vendor, standings, counted, score)
            self._vendor_lists(vendor, counted, score)
            tallies[vendor] = Counter(row.standing.verdict for row in counted)
            if counted:
                scores[vendor] = score
        rows = sorted(
            self._rows_of(self._content.standings), key=lambda row: not row.standing.is_live
        )
        live = [row for row in rows if row.standing.is_live]
        attention = [row for row in rows if concerns(row.standing)]
        findings = ranked(live, self._content.settings.pinned)
        pages = _in_pages(rows)
        self._list("list", "All claims", rows, start=2)
        self._list("list/live", "Claims that count", live)
        self._list("list/findings", "Findings", findings)
        self._list("attention", "Needs attention", attention)
        self._render.page(
            "index.html",
            "index.html",
            content=self._content,
            total=len(live),
            findings=len(findings),
            headlines=self._headlines(findings, FINDINGS_AT_HOME),
            scores=scores,
            tallies=tallies,
            news=news,
            breaks=breaks,
            changes=changes,
            attention=[row.standing for row in attention],
            standings=pages[0] if pages else [],
            pages=len(pages),
        )
        self._search_list(rows)

    def _rows_of(self, standings: Sequence[Standing]) -> list[Row]:
        return [Row(self._content.states[standing.claim.id]) for standing in standings]

    def _headlines(self, findings: Sequence[Row], places: int) -> list[Headline]:
        chosen = leading(findings, self._content.settings.pinned, places)
        return [headline(row, self._content.history) for row in chosen]

    def _vendor(
        self, vendor: str, standings: Sequence[Standing], counted: Sequence[Row], score: Score
    ) -> None:
        findings = ranked(counted, self._content.settings.pinned)
        results = {row.standing.claim.id: results_of(row.state) for row in counted}
        self._render.page(
            "vendor.html",
            vendor_path(vendor),
            vendor=vendor,
            standings=standings,
            score=score,
            headlines=self._headlines(findings, FINDINGS_OF_VENDOR),
            matrices=matrices([row.standing for row in counted], results),
            others=[row.standing for row in counted if not results[row.standing.claim.id]],
            ended=[standing for standing in standings if not standing.is_live],
        )

    def _vendor_lists(self, vendor: str, counted: Sequence[Row], score: Score) -> None:
        self._list(score.folder_of("all"), f"Claims about {vendor}", counted)
        for label in score.own:
            rows = [row for row in counted if (row.voice, row.score) == ("vendor", label)]
            self._list(score.folder_of(label), f"{vendor}’s own words: {LABELS[label]}", rows)
        for voice in score.voices.keys() - {"vendor"}:
            rows = [row for row in counted if row.voice == voice]
            self._list(score.folder_of(voice), f"About {vendor}: {VOICES[voice].lower()}", rows)

    def _list(self, folder: str, heading: str, rows: Sequence[Row], start: int = 1) -> None:
        pages = _in_pages(rows)
        for number, page in enumerate(pages[start - 1 :], start):
            self._render.page(
                "list.html",
                f"{folder}/{number}.html",
                folder=folder,
                heading=heading,
                standings=page,
                number=number,
                pages=len(pages),
                total=len(rows),
            )

    def _search_list(self, rows: Sequence[Row]) -> None:
        vendors = {
            standing.claim.id: number
            for number, standings in enumerate(self._content.vendors.values(), 1)
            for standing in standings
        }
        listed = [_searched(row, vendors[row.standing.claim.id]) for row in rows]
        # A script, not JSON, because a page opened from disk may load the one and not the other.
        values = {"ledgerClaims": listed, "ledgerTypedAs": TYPED_AS}
        lines = (f"window.{name} = {json.dumps(value)};\n" for name, value in values.items())
        self._render.file("claims.js", "".join(lines))


def _in_pages(rows: Iterable[Row]) -> list[Sequence[Standing]]:
    standings = [row.standing for row in rows]
    starts = range(0, len(standings), CLAIMS_PER_PAGE)
    return [standings[at : at + CLAIMS_PER_PAGE] for at in starts]


def _searched(row: Row, vendor_number: int) -> list[object]:
    """In the order in which `static/site.js` unpacks it."""
    claim = row.standing.claim
    facts = [clip(claim.vendor, 40), VOICES[row.voice], *row.facts]
    shown = [claim.id, clip(claim.says, 200), row.score, facts, row.difference]
    return [*shown, vendor_number, row.voice, folded(row.searched_text)]
