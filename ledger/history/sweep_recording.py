"""Records a sweep: an entry per verdict, and a listing of every release with what became of it."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from ledger.history.reading import open_history
from ledger.history.recording import SweptAt, record
from ledger.history.run_writer import Draft, Parts
from ledger.history.store.runs import SWEEP
from ledger.history.sweeps import ListedPoint, Listing, recorded_sweep, swept_entries
from ledger.model.observation import Result
from ledger.model.outcome import Outcome
from ledger.model.standing import Latest
from ledger.model.sweep import Point, Sweep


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
                listing = _listing(replace(sweep, points=points), draft)
                name = draft.blob(msgspec.to_builtins(listing, enc_hook=str))
                if not earlier or name != history.index.last_listing(sweep.claim.names):
                    listings[SWEEP + sweep.claim.id] = name
            if draft.entries or listings:
                draft.write(blobs=listings)
        self._waiting = []
        return sweeps

    def _record(self, planned: Sweep, draft: Draft) -> Sweep:
        claim, points = planned.claim, self._points[planned.claim.id]
        earlier = swept_entries(claim, planned.axis, draft.history)
        results = {version: r for version, r in self._waiting if r.claim.id == claim.id}
        for version, point in points.items():
            if not (result := results.get(version)):
                continue
            swept = SweptAt(claim.sweep_key(planned.axis), version)
            entry = record(result, draft, earlier.get(version), Latest(), swept).entry
            points[version] = point.judged_by(entry) if entry else _unjudged(point, result)
        return replace(planned, points=list(points.values()))


def _listing(sweep: Sweep, draft: Draft) -> Listing:
    reasons = {p.version: draft.blob(p.reason) for p in sweep.points if p.reason and not p.entry}
    points = [ListedPoint.of(point) for point in sweep.points]
    return Listing(sweep.claim.sweep_key(sweep.axis), sweep.axis, points, reasons)


def _unjudged(point: Point, result: Result) -> Point:
    if result.lacks_wheel:
        return replace(point, left_out="no wheel", outcome=Outcome.SKIPPED, reason=result.reason)
    return replace(point, outcome=result.outcome, reason=result.reason, quoted=result.quoted)
