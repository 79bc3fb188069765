"""Which entry has taken the place of which."""

from collections.abc import Sequence

from ledger.history.corrections import Corrections
from ledger.model.entry import Entry, IssueEntry, JudgedEntry, ReleaseEntry


def line_of(entry: Entry) -> tuple[str, ...]:
    """Equal for entries of which the later takes the place of the earlier."""
    if isinstance(entry, ReleaseEntry):
        return entry.kind, entry.sweep, entry.point
    return (entry.kind,)


def successors(
    entries: Sequence[Entry], last_observed: Entry | None, corrections: Corrections
) -> dict[str, Entry]:
    """By id, for one claim's or issue's entries, oldest first. A retracted one succeeds nothing."""
    newest: dict[tuple[str, ...], Entry] = {}
    # After a merge, what was last observed need not be what was last written.
    if last_observed and not corrections.retraction_of(last_observed):
        newest[line_of(last_observed)] = last_observed
    found = {}
    for entry in reversed(entries):
        if not isinstance(entry, JudgedEntry | IssueEntry):
            continue
        if not corrections.retraction_of(entry):
            newest.setdefault(line_of(entry), entry)
        if (later := newest.get(line_of(entry))) and later.id != entry.id:
            found[entry.id] = later
    return found
