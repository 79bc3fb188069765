"""Whether the project's floors have the fixes of issues. Nothing is recorded."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from email.parser import HeaderParser
from functools import cached_property

from msgspec import structs

from ledger.ecosystems import ecosystem_of
from ledger.engine.run_context import RunContext
from ledger.model.errors import CannotCheck
from ledger.model.issues import (
    Facts,
    IssueFacts,
    IssueRef,
    PullRequestFacts,
    Watch,
    configured_host,
)
from ledger.model.progress import Progress
from ledger.model.reports.issues import KnownIssue, Tracked
from ledger.model.reports.scan import Floor, Workaround
from ledger.model.setup import Setup
from ledger.sources.git.containment import likely_backport, tags_of
from ledger.system.scrubbing.scrubber import Scrubber
from ledger.tracking.refresh import Survey, look_at
from ledger.tracking.stages import track_unchecked

_URL_HEADERS = ("project-url", "home-page", "download-url")


def repositories_in(addresses: Iterable[str]) -> set[str]:
    """`owner/name` in lower case, for each web or git address on the configured GitHub."""
    host = re.escape(configured_host())
    pattern = rf"(?:^|[/@\s])(?:www\.)?{host}[/:](?!sponsors/|orgs/)([\w-]+/[\w.-]+)"
    found = re.findall(pattern, " ".join(addresses).lower())
    return {name.removesuffix(".git") for name in found}


def is_named_after(repository: str, package: str) -> bool:
    canonical = ecosystem_of(package).canonical_name
    return canonical(repository.partition("/")[2]) == canonical(package)


class Floors:
    def __init__(self, versions: Mapping[str, str | None], run: RunContext) -> None:
        self._floors = [Floor(package, version) for package, version in versions.items()]
        self._run = run

    def built_from(self, names: Iterable[str]) -> list[Floor]:
        """`names` are those of one repository, which may have been renamed."""
        names = {name.lower() for name in names}
        return [floor for floor in self._floors if self._belongs(floor.package, names)]

    def has_commit(self, floor: Floor, repository_name: str, commit: str) -> bool | None:
        """Only the floor's own tag tells. None without one, or if it may have a backport."""
        if not floor.version:
            return None
        names = [repository_name.partition("/")[2], floor.package]
        with suppress(CannotCheck):
            repository = self._run.repository(repository_name)
            tags = tags_of(repository, floor.version, names, ecosystem_of(floor.package))
            tips = [repository.resolve(f"refs/tags/{tag}") for tag in tags]
            answers = {repository.contains(tip, commit) for tip in tips}
            if answers == {True}:
                return True
            if answers == {False} and not likely_backport(repository, tips[0], commit):
                return False
        return None

    def _belongs(self, package: str, names: set[str]) -> bool:
        stated = self._stated[package]
        if stated is None:
            return False
        if stated:
            return bool(stated & names)
        return any(is_named_after(name, package) for name in names)

    @cached_property
    def _stated(self) -> dict[str, set[str] | None]:
        return {floor.package: self._repositories_of(floor) for floor in self._floors}

    def _repositories_of(self, floor: Floor) -> set[str] | None:
        """By the floor's metadata and the newest, as projects move. None if neither is read."""
        wanted = [floor.package]
        if floor.version:
            wanted.append(ecosystem_of(floor.package).pin(floor.package, floor.version))
        releases = []
        for package in wanted:
            with suppress(CannotCheck):
                metadata = self._run.packages(package).metadata(Setup(package))
                releases.append(HeaderParser().parsestr(metadata))
        if not releases:
            return None
        headers = (header for release in releases for header in release.items())
        return repositories_in(str(url) for name, url in headers if name.lower() in _URL_HEADERS)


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
