"""All that is said of a claim, worked out once for the terminal, the site and citations."""

from collections.abc import Sequence

from msgspec import Struct

from ledger.model.entry import Entry, ReleaseEntry
from ledger.model.standing import Standing
from ledger.model.sweep import Point, Sweep


class State(Struct, frozen=True):
    standing: Standing
    # Its last sweep, with the verdicts that `verify` gave taken in. None if it was never swept.
    sweep: Sweep | None
    # Every release or commit that is known, oldest first, whether it was swept or not.
    points: Sequence[Point]

    @property
    def axis(self) -> str:
        return self.sweep.axis if self.sweep else "release"

    def sweep_beside(self, entry: Entry) -> Sweep | None:
        """The sweep, if it is about what this entry checked. The claim may have been edited."""
        if self.sweep and isinstance(entry, ReleaseEntry):
            fits = entry.sweep == self.sweep.claim.sweep_key(self.sweep.axis)
        else:
            stands = self.standing.verdict is not None and entry == self.standing.entry
            fits = stands or any(point.entry == entry for point in self.points)
        return self.sweep if fits else None

    @property
    def newest(self) -> Point | None:
        """The newest release or commit that has a verdict."""
        line = self.sweep.line if self.sweep else self.points
        return next((point for point in reversed(line) if point.verdict), None)

    @property
    def newest_differs(self) -> Point | None:
        """The newest release tried, if its verdict is not the standing one."""
        newest, verdict = self.newest, self.standing.verdict
        if not newest or not verdict or (self.sweep and self.sweep.overtaken):
            return None
        return newest if newest.verdict is not verdict else None
