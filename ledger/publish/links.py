"""The links that `scan` found, as JSON."""

from collections.abc import Sequence

from ledger.model.reports.scan import Link
from ledger.model.values import Json
from ledger.publish.issues import problem_of


def links_json(links: Sequence[Link]) -> list[Json]:
    return [_link_json(link) for link in links]


def _link_json(link: Link) -> Json:
    mention, workaround = link.mention, link.workaround
    tracked, facts = workaround.tracked, workaround.tracked.item.facts
    return {
        "ref": mention.ref,
        "file": mention.file,
        "line": mention.line,
        "state": tracked.item.state,
        "stage": tracked.stage if facts else None,
        "released_in": tracked.released_in,
        "removable": workaround.removable,
        "title": facts and facts.title,
        "floors": {floor.package: floor.version for floor in workaround.floors},
        "problem": problem_of(tracked),
    }
