"""Which releases have a merged pull request."""

import msgspec

from ledger.ecosystems import ecosystem_of
from ledger.engine.run_context import RunContext
from ledger.model.errors import CannotCheck
from ledger.model.issue_facts import Facts, PullRequestFacts, releases_key
from ledger.model.refs import IssueRef
from ledger.sources.git.tags import versions_containing


def with_releases(
    ref: IssueRef, facts: Facts, packages: set[str], run: RunContext
) -> tuple[Facts, str | None]:
    """A merged pull request's facts with the releases that have it, and what stood in the way."""
    if not isinstance(facts, PullRequestFacts) or not facts.merge_commit:
        return facts, None
    repository = IssueRef(facts.moved_to or ref).repository
    releases, problem = {}, None
    try:
        for package in (None, *sorted(packages)):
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
