"""Which dependencies are built from a repository, and whether their floors have a commit."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from email.parser import HeaderParser
from functools import cached_property

from ledger.ecosystems import ecosystem_of
from ledger.engine.run_context import RunContext
from ledger.model.errors import CannotCheck
from ledger.model.issues import configured_host
from ledger.model.reports.scan import Floor
from ledger.model.setup import Setup
from ledger.sources.git.backports import likely_backport
from ledger.sources.git.tags import tags_of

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
