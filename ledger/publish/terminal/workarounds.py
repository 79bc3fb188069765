"""The issues that a scanned project links to, and whether their workarounds can go."""

from collections import Counter
from collections.abc import Sequence

from ledger.model.reports.scan import Floor, Link, Workaround
from ledger.model.values import count
from ledger.publish.issues import problem_of, progress_text
from ledger.publish.terminal.layout import Row, heading, inert, table, tally

_REMOVABLE, _NEEDED, _UNKNOWN, _NOT_READ = _LABELS = ("removable", "needed", "unknown", "not read")
_MOST_PLACES = 5
_MOST_REASONS = 5


def links_lines(links: Sequence[Link]) -> list[str]:
    """Each issue once, with its places. Those whose workaround can go come first."""
    if not links:
        return []
    workarounds = {link.mention.ref.key: link.workaround for link in links}
    places: dict[str, list[str]] = {key: [] for key in workarounds}
    for link in links:
        places[link.mention.ref.key].append(f"{link.mention.file}:{link.mention.line}")
    rows = [_row(workaround, places[key]) for key, workaround in workarounds.items()]
    rows.sort(key=lambda row: _LABELS.index(row.outcome))
    items = (workaround.tracked.item for workaround in workarounds.values())
    reasons = Counter(item.problem for item in items if not item.facts)
    return [
        heading("Workarounds"),
        *table(rows),
        *(
            inert(f"{count(times, 'issue')} not read: {reason}")
            for reason, times in reasons.most_common(_MOST_REASONS)
        ),
        tally(len(rows), "linked issue", Counter(row.outcome for row in rows).items()),
    ]


def _row(workaround: Workaround, places: Sequence[str]) -> Row:
    tracked = workaround.tracked
    where = ", ".join(places[:_MOST_PLACES])
    if len(places) > _MOST_PLACES:
        where += f" and {len(places) - _MOST_PLACES} more"
    if not tracked.item.facts:
        return Row(_NOT_READ, tracked.watch.ref, where)
    parts = [progress_text(tracked)]
    if tracked.fix.is_merged:
        parts += [_floor_text(floor) for floor in workaround.floors]
    elif tracked.item.state == "closed" and not tracked.fix.pull_requests:
        needs_token = getattr(tracked.item.facts, "closers", None) is None
        parts.append("GITHUB_TOKEN is needed to find its fix" if needs_token else "no fix is known")
    notes = [tracked.item.facts.title, where, problem_of(tracked) or ""]
    return Row(_label(workaround.removable), tracked.watch.ref, "; ".join(parts), notes)


def _label(removable: bool | None) -> str:
    if removable is None:
        return _UNKNOWN
    return _REMOVABLE if removable else _NEEDED


def _floor_text(floor: Floor) -> str:
    if not floor.version:
        return f"{floor.package} has no floor"
    if floor.has_fix is None:
        return f"the tags do not tell whether {floor.package} {floor.version} has it"
    return f"the floor, {floor.package} {floor.version}, {'has' if floor.has_fix else 'lacks'} it"
