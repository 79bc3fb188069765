"""The pages that list claims: the home page, the vendors, the lists, and what the search reads."""

import json
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from ledger.model.standing import Standing
from ledger.publish.site.content import Content, Event, concerns, vendor_path
from ledger.publish.site.matrix import matrices, results_of
from ledger.publish.site.rendering import Renderer
from ledger.publish.site.rows import VOICES, Row

CLAIMS_PER_PAGE = 150


class Score(Struct, frozen=True):
    """A vendor is scored on its own words. The rest are only counted."""

    own: Counter[str]
    voices: Counter[str]

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Score":
        own = Counter(row.score for row in rows if row.voice == "vendor")
        return cls(own, Counter(row.voice for row in rows))


class Overviews:
    def __init__(self, content: Content, render: Renderer) -> None:
        self._content, self._render = content, render

    def write(self, news: Sequence[Event]) -> None:
        scores, tallies = {}, {}
        for vendor, standings in self._content.vendors.items():
            counted = [row for row in self._rows_of(standings) if row.standing.is_live]
            self._vendor(vendor, standings, counted)
            tallies[vendor] = Counter(row.standing.verdict for row in counted)
            if counted:
                scores[vendor] = Score.of(counted)
        rows = sorted(
            self._rows_of(self._content.standings), key=lambda row: not row.standing.is_live
        )
        attention = [row.standing for row in rows if concerns(row.standing)]
        pages = _in_pages([row.standing for row in rows])
        self._list("list", "All claims", pages, start=2)
        self._list("attention", "Needs attention", _in_pages(attention), start=1)
        self._render.page(
            "index.html",
            "index.html",
            content=self._content,
            total=sum(row.standing.is_live for row in rows),
            scores=scores,
            tallies=tallies,
            news=news,
            attention=attention,
            standings=pages[0] if pages else [],
            pages=len(pages),
        )
        self._search_list(rows)

    def _rows_of(self, standings: Sequence[Standing]) -> list[Row]:
        return [Row(self._content.states[standing.claim.id]) for standing in standings]

    def _vendor(self, vendor: str, standings: Sequence[Standing], counted: Sequence[Row]) -> None:
        results = {row.standing.claim.id: results_of(row.state) for row in counted}
        self._render.page(
            "vendor.html",
            vendor_path(vendor),
            vendor=vendor,
            standings=standings,
            score=Score.of(counted),
            matrices=matrices([row.standing for row in counted], results),
            others=[row.standing for row in counted if not results[row.standing.claim.id]],
            ended=[standing for standing in standings if not standing.is_live],
        )

    def _list(
        self, folder: str, heading: str, pages: Sequence[Sequence[Standing]], start: int
    ) -> None:
        for number, page in enumerate(pages[start - 1 :], start):
            self._render.page(
                "list.html",
                f"{folder}/{number}.html",
                folder=folder,
                heading=heading,
                standings=page,
                number=number,
                pages=len(pages),
            )

    def _search_list(self, rows: Sequence[Row]) -> None:
        vendors = {
            standing.claim.id: number
            for number, standings in enumerate(self._content.vendors.values(), 1)
            for standing in standings
        }
        listed = [_searched(row, vendors[row.standing.claim.id]) for row in rows]
        # A script, not JSON, because a page opened from disk may load the one and not the other.
        self._render.file("claims.js", f"window.ledgerClaims = {json.dumps(listed)};\n")


def _in_pages(standings: Sequence[Standing]) -> list[Sequence[Standing]]:
    starts = range(0, len(standings), CLAIMS_PER_PAGE)
    return [standings[at : at + CLAIMS_PER_PAGE] for at in starts]


def _searched(row: Row, vendor_number: int) -> list[object]:
    """In the order in which `static/site.js` unpacks it."""
    claim, flags = row.standing.claim, row.standing.flags
    conditions = [f"{name}: {value}" for name, value in claim.conditions.items()]
    unshown = [*claim.names[1:], claim.source.get("quote", ""), *conditions]
    shown = [VOICES[row.voice], *row.facts]
    known = [claim.id, claim.says, claim.vendor, row.standing.label, flags, claim.tags]
    return [*known, vendor_number, row.voice, shown, row.difference, unshown]
