"""The few findings that lead a page. `docs/site.md` states the rule by which they are chosen."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from ledger.history.reading import History
from ledger.model.entry import JudgedEntry
from ledger.model.outcome import Outcome
from ledger.model.sweep import Sweep
from ledger.publish.site.rows import VOICES, Row
from ledger.publish.titles import range_of, title_of


class Headline(Struct, frozen=True):
    """A finding in words, at the newest release tried. Code stands between backticks."""

    row: Row
    entry: JudgedEntry
    title: str
    reason: str
    releases: str


def ranked(rows: Sequence[Row], pinned: Sequence[str]) -> list[Row]:
    """Those that are findings. Equals keep the order of the claim files."""

    def rank(row: Row) -> tuple[int, ...]:
        claim = row.standing.claim
        verdicts = [point.verdict for point in row.state.points]
        return (
            min((pinned.index(n) for n in claim.names if n in pinned), default=len(pinned)),
            list(VOICES).index(row.voice),
            Outcome.PASS not in verdicts,
            "docstring" in claim.source,
            -verdicts.count(Outcome.FAIL),
        )

    return sorted((row for row in rows if row.is_finding), key=rank)


def leading(findings: Sequence[Row], pinned: Sequence[str], places: int) -> list[Row]:
    """Every pinned one. For the places that are left, vendors and kinds of mistake take turns."""
    chosen: list[Row] = []
    waiting: list[Row] = []
    for row in findings:
        (waiting if set(row.standing.claim.names).isdisjoint(pinned) else chosen).append(row)
    while waiting and len(chosen) < places:
        turns = Counter(trait for row in chosen for trait in _traits(row))
        turns_had = [sum(turns[trait] for trait in _traits(row)) for row in waiting]
        chosen.append(waiting.pop(turns_had.index(min(turns_had))))
    return chosen


def _traits(row: Row) -> tuple[str, tuple[str, bool]]:
    """Its vendor, and its kind of mistake: how it was checked, and whether it is a docstring's."""
    claim = row.standing.claim
    return claim.vendor.casefold(), (claim.probes[0].kind, "docstring" in claim.source)


def headline(row: Row, history: History) -> Headline:
    entry, sweep = row.latest, row.state.sweep
    assert entry, "a finding has a verdict"
    if not sweep and len(row.state.points) > 1:
        # `verify` alone has tried several releases.
        sweep = Sweep(row.standing.claim, "release", row.state.points)
    evidence = history.evidence_of(entry)
    title = title_of(entry, history.claim_of(entry), evidence, sweep)
    return Headline(row, entry, title, evidence.reason, range_of(entry, sweep))
