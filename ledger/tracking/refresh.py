"""Reads the watched issues again, their fixes, and which releases have those."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

import msgspec

from ledger.claims.workspace import Workspace
from ledger.ecosystems import ecosystem_of
from ledger.engine.run_context import RunContext
from ledger.history.issues import known_issue
from ledger.history.reading import open_history
from ledger.model import issues
from ledger.model.errors import CannotCheck
from ledger.model.issues import Facts, IssueFacts, IssueRef, PullRequestFacts, Watch, releases_key
from ledger.model.progress import Progress
from ledger.model.reports.issues import IssueLook
from ledger.sources.git.containment import versions_containing
from ledger.sources.github.watching import Tracker
from ledger.system.scrubbing.scrubber import Scrubber
from ledger.tracking.stages import fix_refs


class Survey(msgspec.Struct, frozen=True):
    """What to read."""

    watches: Sequence[Watch]
    # The facts so far, by key. Each look is added.
    known: dict[str, Facts | None]
    # The refs that are likely to be pull requests.
    pull_requests: Collection[str]
    # For a merged pull request, the packages whose releases are to have it.
    packages: Callable[[IssueRef, Facts], set[str]]
    # By key. Whatever the rate limit cut off last time is the oldest, and goes first.
    last_read: Mapping[str, int] = {}


def refresh(
    workspace: Workspace, run: RunContext, scrub: Scrubber, progress: Progress
) -> Iterator[IssueLook]:
    watches = workspace.watches
    with open_history(workspace.root) as history:
        known = {watch.key: known_issue(watch.ref, history).facts for watch in watches}
        last_read = {key: history.latest_of([key]).observed_run for key in _refs(watches, known)}
    tested = [watch for watch in watches if watch.fixed_when]

    def packages(fix: IssueRef, _: Facts) -> set[str]:
        fixed = (watch for watch in tested if fix.key in _refs([watch], known))
        names = (workspace.by_id[watch.fixed_when or ""].package_name for watch in fixed)
        return set(filter(None, names))

    survey = Survey(watches, known, _probed_pull_requests(workspace), packages, last_read)
    yield from look_at(survey, run, scrub, progress)


def look_at(
    survey: Survey, run: RunContext, scrub: Scrubber, progress: Progress
) -> Iterator[IssueLook]:
    """Each item once, as soon as it is read, so that an interruption keeps it."""
    watches, known = survey.watches, survey.known
    refs = _refs(watches, known)
    waiting = sorted(refs.values(), key=lambda ref: survey.last_read.get(ref.key, 0))
    pull_requests = {*survey.pull_requests, *_fixes(watches, known)}
    tracker = Tracker(run.github)
    while waiting:
        with progress.counting(len(waiting), "issues"):
            for ref, facts in tracker.refresh(waiting, pull_requests):
                if isinstance(facts, CannotCheck):
                    yield IssueLook(ref.key, problem=scrub(str(facts)))
                else:
                    facts = _without_old_closers(facts, known.get(ref.key))
                    known[ref.key] = issues.updated_facts(known.get(ref.key), facts)
                    facts, problem = _with_releases(ref, facts, survey, run)
                    yield IssueLook(ref.key, _scrubbed(facts, scrub), problem and scrub(problem))
                progress.advance()
                progress.show()
        # The pull requests that have just turned out to close an issue.
        found = {ref.key: ref for ref in _fixes(watches, known) if ref.key not in refs}
        waiting = list(found.values())
        refs |= found
        pull_requests.update(waiting)


def _probed_pull_requests(workspace: Workspace) -> set[str]:
    probes = (probe for claim in workspace.claims for probe in claim.probes)
    return {probe.pull_request for probe in probes if probe.pull_request}


def _refs(watches: Sequence[Watch], known: Mapping[str, Facts | None]) -> dict[str, IssueRef]:
    """The items and their fixes, by key."""
    return {ref.key: ref for watch in watches for ref in (watch.ref, *_fixes([watch], known))}


def _fixes(watches: Sequence[Watch], known: Mapping[str, Facts | None]) -> Iterator[IssueRef]:
    for watch in watches:
        yield from fix_refs(watch, known.get(watch.key))


def _without_old_closers(seen: Facts, before: Facts | None) -> Facts:
    """REST names no closers, so the known ones stay, unless the issue was reopened since."""
    if not isinstance(seen, IssueFacts) or not isinstance(before, IssueFacts):
        return seen
    was_reopened = before.state == "closed" and seen.closed_at != before.closed_at
    if was_reopened and before.closers and seen.closers is None:
        return msgspec.structs.replace(seen, closers=[])
    return seen


def _scrubbed(facts: Facts, scrub: Scrubber) -> Facts:
    stored = issues.encode_facts(facts)
    # The type is a word of ours, even where a variable such as GITHUB_EVENT_NAME holds it too.
    return issues.decode_facts(scrub(stored) | {"type": stored["type"]})


def _with_releases(
    ref: IssueRef, facts: Facts, survey: Survey, run: RunContext
) -> tuple[Facts, str | None]:
    """A merged pull request's facts with the releases that have it, and what stood in the way."""
    if not isinstance(facts, PullRequestFacts) or not facts.merge_commit:
        return facts, None
    repository = IssueRef(facts.moved_to or ref).repository
    releases, problem = {}, None
    try:
        for package in (None, *sorted(survey.packages(ref, facts))):
            releases[releases_key(package)] = _versions(
                repository, facts.merge_commit, package, run
            )
    except CannotCheck as failure:
        problem = f"its releases are unknown: {failure}"
    return msgspec.structs.replace(facts, releases=releases), problem


def _versions(
    repository: str, commit: str, package: str | None, run: RunContext
) -> list[str] | None:
    """Those that are tagged; with a package, those of them that are published and not yanked."""
    ecosystem = ecosystem_of(package)
    names = [repository.partition("/")[2], package or ""]
    tagged = versions_containing(run.repository(repository), commit, names, ecosystem)
    if tagged is None:
        return None
    if not package:
        return [str(version) for version in tagged]
    published = [release.version for release in run.releases(package) if not release.yanked]
    return [version for version in published if ecosystem.parse_version(version) in tagged]
