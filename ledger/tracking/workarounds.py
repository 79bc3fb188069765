"""Whether the project's floors have the fixes of issues. Nothing is recorded."""

from collections.abc import Collection, Mapping, Sequence

from msgspec import structs

from ledger.engine.run_context import RunContext
from ledger.model.issues import Facts, IssueFacts, IssueRef, PullRequestFacts, Watch
from ledger.model.progress import Progress
from ledger.model.reports.issues import KnownIssue, Tracked
from ledger.model.reports.scan import Floor, Workaround
from ledger.system.scrubbing.scrubber import Scrubber
from ledger.tracking.floors import Floors
from ledger.tracking.refresh import Survey, look_at
from ledger.tracking.stages import track_unchecked


def check_workarounds(
    watches: Sequence[Watch],
    pull_requests: Collection[str],
    versions: Mapping[str, str | None],
    run: RunContext,
    scrub: Scrubber,
    progress: Progress,
) -> list[Workaround]:
    """`versions` are the floors by package, and `pull_requests` the refs known to be such."""
    floors = Floors(versions, run)

    def packages(ref: IssueRef, facts: Facts) -> set[str]:
        return {floor.package for floor in floors.built_from(repository_names(ref, facts))}

    survey = Survey(watches, {}, pull_requests, packages)
    seen = {
        look.key: KnownIssue(look.facts, problem=look.problem)
        for look in look_at(survey, run, scrub, progress)
    }
    return [_workaround(watch, seen, floors) for watch in watches]


def repository_names(ref: IssueRef, facts: Facts | None) -> list[str]:
    """As it was written, and then as it is called now."""
    moved = [IssueRef(facts.moved_to).repository] if facts and facts.moved_to else []
    return [ref.repository, *moved]


def _workaround(watch: Watch, seen: Mapping[str, KnownIssue], floors: Floors) -> Workaround:
    tracked = track_unchecked(watch, None, seen)
    if not tracked.item.facts:
        return Workaround(tracked)
    if not tracked.fix.is_merged:
        built = floors.built_from(repository_names(watch.ref, tracked.item.facts))
        # One that is closed may have been fixed in a way that GitHub does not tell.
        is_unfixed = tracked.item.state == "open" and None not in tracked.fix.states
        return Workaround(tracked, tuple(built), False if built and is_unfixed else None)
    by_fix = [
        _floors_against(ref, known.facts, floors)
        for ref, known in tracked.fix.pull_requests.items()
        if isinstance(known.facts, PullRequestFacts) and known.state == "merged"
    ]
    # Any one fix will do, as a backport is as good as its original.
    best = next((found for found in by_fix if _agreed(found)), by_fix[0])
    if best:
        tracked = track_unchecked(watch, best[0].package, seen)
    return Workaround(tracked, best, _removable(tracked, {_agreed(found) for found in by_fix}))


def _floors_against(ref: IssueRef, facts: PullRequestFacts, floors: Floors) -> tuple[Floor, ...]:
    names = repository_names(ref, facts)
    built = floors.built_from(names)
    if not (commit := facts.merge_commit):
        return tuple(built)
    return tuple(
        structs.replace(floor, has_fix=floors.has_commit(floor, names[-1], commit))
        for floor in built
    )


def _agreed(floors: Sequence[Floor]) -> bool | None:
    """Of several packages in one repository, it is not known which the fix is for."""
    answers = {floor.has_fix for floor in floors}
    return answers.pop() if len(answers) == 1 else None


def _removable(tracked: Tracked, answers: set[bool | None]) -> bool | None:
    if True in answers:
        # An issue that is open in spite of its fix may have been reopened.
        is_open = isinstance(tracked.item.facts, IssueFacts) and tracked.item.state == "open"
        return None if is_open else True
    return False if answers == {False} and None not in tracked.fix.states else None
