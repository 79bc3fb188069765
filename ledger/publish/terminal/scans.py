"""The text of `scan`."""

from collections import Counter

from ledger.model.outcome import Judgement, Outcome
from ledger.model.reports.scan import Scan
from ledger.model.values import count
from ledger.publish.terminal.layout import Row, inert, paragraphs, table

_WORST_FIRST = (Outcome.FAIL, Outcome.ERROR, Outcome.SKIPPED, Outcome.INCONCLUSIVE)
_MOST_PLACES = 5


def scan_text(report: Scan) -> str:
    counts = Counter(use.judgement.outcome for use in report.uses)
    totals = ", ".join(f"{number} {outcome}" for outcome, number in counts.most_common())
    uses = count(len(report.uses), "use")
    closing = f"{uses} of {report.release}: {totals or 'nothing was checked'}."
    unread = [inert(f"Not read: {file}") for file in report.unread]
    return paragraphs([table(_rows(report)), unread, [closing]])


def _rows(report: Scan) -> list[Row]:
    """Each name that is not plainly there, once, with its places."""
    doubtful = [use for use in report.uses if use.judgement.outcome in _WORST_FIRST]
    doubtful.sort(key=lambda use: _WORST_FIRST.index(use.judgement.outcome))
    places_of: dict[tuple[Judgement, str], list[str]] = {}
    for use in doubtful:
        places_of.setdefault((use.judgement, use.name), []).append(f"{use.file}:{use.line}")
    rows = []
    for (judgement, name), places in places_of.items():
        if len(places) > _MOST_PLACES:
            places[_MOST_PLACES:] = ["…"]
        rows.append(Row(judgement.outcome, name, judgement.reason, [", ".join(places)]))
    return rows
