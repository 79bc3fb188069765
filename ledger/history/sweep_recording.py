"""Records a sweep: an entry per verdict, and a listing of every release with what became of it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ledger.history.index import SWEEP
from ledger.history.reading import open_history
from ledger.history.recording import record
from ledger.history.rolls import Latest
from ledger.history.sweeps import Point, Sweep, last_listing, recorded_sweep, swept_entries
from ledger.history.writing import Draft, Parts
from ledger.model.observation import Result
from ledger.model.outcome import Outcome
from ledger.model.values import Record


class SweepRecorder:
    def __init__(self, root: Path, sweeps: Sequence[Sweep]) -> None:
        self._root, self._planned = root, sweeps
        self._points = {s.claim.id: {point.version: point for point in s.points} for s in sweeps}
        self._waiting: list[tuple[str, Result]] = []
        self._parts = Parts()

    def add(self, version: str, result: Result) -> None:
        self._waiting.append((version, result))

    def tick(self) -> None:
        if self._waiting and self._parts.is_due():
            self.finish()

    def finish(self) -> list[Sweep]:
        """Writes nothing if nothing is new: an answer from the history confirms nothing."""
        with open_history(self._root) as history:
            draft = Draft(history, "sweep")
            sweeps = [self._record(planned, draft) for planned in self._planned]
            listings = {}
            for sweep in sweeps:
                # What an earlier sweep could not check is not forgotten by a narrower one.
                earlier = recorded_sweep(sweep.claim, history, sweep.axis)
                tried = {p.version: p for p in earlier.points if p.outcome} if earlier else {}
                points = [p if p.asked else tried.get(p.version, p) for p in sweep.points]
                name = draft.blob(_listing(replace(sweep, points=points), draft))
                if not earlier or name != last_listing(sweep.claim, history):
                    listings[SWEEP + sweep.claim.id] = name
            if draft.entries or listings:
                draft.write(blobs=listings)
        self._waiting = []
        return sweeps

    def _record(self, planned: Sweep, draft: Draft) -> Sweep:
        claim, points = planned.claim, self._points[planned.claim.id]
        earlier = swept_entries(claim, planned.axis, draft.history)
        results = {version: r for version, r in self._waiting if r.claim.id == claim.id}
        for version in filter(results.__contains__, points):
            fields = {"sweep": claim.sweep_key(planned.axis), "point": version}
            entry = record(results[version], draft, earlier.get(version), Latest(), fields).entry
            point = points[version]
            points[version] = (
                point.judged_by(entry) if entry else _unjudged(point, results[version])
            )
        return replace(planned, points=list(points.values()))


def _listing(sweep: Sweep, draft: Draft) -> Record:
    reasons = {p.version: draft.blob(p.reason) for p in sweep.points if p.reason and not p.entry}
    return {
        "sweep": sweep.claim.sweep_key(sweep.axis),
        "axis": sweep.axis,
        "points": [point.listed() for point in sweep.points],
        **({"reasons": reasons} if reasons else {}),
    }


def _unjudged(point: Point, result: Result) -> Point:
    if result.lacks_wheel:
        return replace(point, left_out="no wheel", outcome=Outcome.SKIPPED, reason=result.reason)
    return replace(point, outcome=result.outcome, reason=result.reason, quoted=result.quoted)
