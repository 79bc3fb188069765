"""For `cite`: a sweep of only as many releases as it takes to say where a fault begins and ends."""

from collections.abc import Sequence

from msgspec.structs import replace

from ledger.claims.workspace import Workspace
from ledger.engine.check_many import open_run
from ledger.engine.sweeps import ReleaseChoice, check_at_releases, plan_releases
from ledger.history.sweep_recording import SweepRecorder
from ledger.model.claim import Claim
from ledger.model.entry import JudgedEntry
from ledger.model.errors import CannotCheck
from ledger.model.observation import Result
from ledger.model.outcome import Outcome
from ledger.model.progress import Progress
from ledger.model.range_search import next_release
from ledger.model.sweep import Point, Sweep
from ledger.system.concurrency import signals_held


class _Search:
    def __init__(self, listed: Sweep, fault: JudgedEntry) -> None:
        self.claim, self.results = listed.claim, dict[str, Result]()
        self._listed, self._fault = listed, fault

    def next_release(self) -> str | None:
        points = [self._as_seen(point) for point in self._listed.points]
        return next_release(replace(self._listed, points=points).line, self._fault)

    def _as_seen(self, point: Point) -> Point:
        if point.version == self._fault.release:
            return point.judged_by(self._fault)
        result = self.results.get(point.version)
        return replace(point, outcome=result.outcome, quoted=result.quoted) if result else point

    def to_record(self) -> Sweep:
        points = [
            p if p.left_out or p.version in self.results else replace(p, left_out="not tried")
            for p in self._listed.points
        ]
        return replace(self._listed, points=points)


def find_ranges(
    workspace: Workspace, faults: Sequence[tuple[Claim, JudgedEntry]], progress: Progress
) -> None:
    """A search that could not be made is not recorded, so the next `cite` tries again."""
    run, scrub = open_run(workspace, progress)

    def give_up(claim: Claim, why: str) -> None:
        progress.warn(f"The range of {claim.id} was not found: {scrub(why)}")

    searches = []
    for claim, fault in faults:
        try:
            listed = plan_releases(claim, run, ReleaseChoice())
        except CannotCheck as failure:
            give_up(claim, str(failure))
            continue
        if any(point.version == fault.release for point in listed.points):
            searches.append(_Search(listed, fault))
        else:
            give_up(claim, f"the index does not list {fault.release}.")
    # The searches keep in step, so that claims about one package share each install.
    while wanted := [(each, version) for each in searches if (version := each.next_release())]:
        results = check_at_releases([(each.claim, at) for each, at in wanted], run, scrub, progress)
        for search, version in wanted:
            search.results[version] = results[search.claim.id, version]
    for search in list(searches):
        tried = list(search.results.values())
        if tried and all(result.outcome is Outcome.SKIPPED for result in tried):
            give_up(search.claim, tried[0].reason)
            searches.remove(search)
    recorder = SweepRecorder(workspace.root, [search.to_record() for search in searches])
    for search in searches:
        for version, result in search.results.items():
            recorder.add(version, result)
    with signals_held():
        recorder.finish()
