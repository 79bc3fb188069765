"""All that is said of a claim, worked out once for the terminal, the site and citations."""

from collections.abc import Sequence

from msgspec import Struct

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
