"""The package indexes: which releases exist, and which one a requirement means."""

from collections.abc import Iterable

from msgspec.structs import replace

from ledger.ecosystems.python.index.listings import Listings
from ledger.ecosystems.python.index.settings import IndexSettings
from ledger.ecosystems.python.index.sources import Rule, Source
from ledger.ecosystems.python.releases import PythonRelease
from ledger.ecosystems.python.requirements import EXACT_PIN, canonical_name
from ledger.model.errors import Broken, Unavailable
from ledger.model.values import digest
from ledger.system.files import read_record, write_record
from ledger.system.network.connections import Connections
from ledger.system.resources import Resources


class PackageIndex:
    def __init__(
        self, settings: IndexSettings, connections: Connections, resources: Resources
    ) -> None:
        self.settings = settings
        self._cache, self._once = resources.cache / "releases", resources.once
        self._listings = Listings(connections, resources)
        self._offline, self._refresh = resources.offline, resources.refresh

    def release(self, requirement: str) -> PythonRelease:
        """The release that is pinned, or the newest unyanked one: a final one, if there is any."""
        return self._once(("release", requirement), lambda: self._release(requirement))

    def releases(self, name: str) -> list[PythonRelease]:
        """Every release, oldest first, read from the indexes on each run."""
        name = canonical_name(name)
        return self._once(("releases", name), lambda: self._list(name))

    def confirm(self, pins: Iterable[str]) -> None:
        """Raises if uv may have chosen a pin from half a page, or from an index that is hidden."""
        for pin in filter(None, map(EXACT_PIN.fullmatch, pins)):
            self.settings.insist(pin[1])
            if not self._offline:
                self._confirm(canonical_name(pin[1]), pin[0].rpartition("=")[2])

    def _confirm(self, name: str, version: str) -> None:
        if name in self.settings.tied_packages:
            if version not in (release.version for release in self.releases(name)):
                raise Broken(f"{name} {version} is needed, but the project's index for it lacks it")
            return
        sources = self.settings.sources
        for source in (*sources[:-1], *self.settings.rivals):
            releases = self._listings.releases(source, name)
            if version in (release.version for release in releases) and _outranks(source, sources):
                return
            if releases and source.rule is not Rule.ADDS:
                if version in (release.version for release in self.releases(name)):
                    return
                raise Broken(
                    f"{name} {version} is needed, but an earlier source has another package of "
                    "that name. To use either, name the indexes in UV_INDEX, and set "
                    "UV_INDEX_STRATEGY=unsafe-best-match"
                )
        for source in sources[-1:]:
            self._listings.insist_whole(source, name)

    def _release(self, requirement: str) -> PythonRelease:
        if not (pin := EXACT_PIN.fullmatch(requirement)):
            return self._choose(requirement)
        self.settings.insist(pin[1])
        path = self._cache / f"{digest(self.settings.identity, requirement)}.json"
        if (self._offline or not self._refresh) and (known := read_record(path, PythonRelease)):
            return known
        release = self._choose(requirement)
        write_record(path, release)
        return release

    def _choose(self, text: str) -> PythonRelease:
        from packaging.requirements import Requirement

        releases = self.releases(Requirement(text).name)
        if not (admitted := admitted_by(text, releases)):
            newest = ", ".join(release.version for release in releases[-3:]) or "none"
            raise Broken(f"the index has no usable release for {text} (newest: {newest})")
        return admitted[-1]

    def _insist_not_hidden(self, name: str) -> None:
        """uv is given no ties, so it would take a namesake from an earlier source."""
        if not (tied := self.settings.tied_packages.get(name)):
            return
        sources = self.settings.sources
        for source in sources[: sources.index(tied)]:
            if not source.flat and self._listings.releases(source, name):
                raise Unavailable(
                    f"the project takes {name} from one source, but an earlier index has a "
                    "namesake, which may be a stranger's; name that source first in UV_INDEX"
                )

    def _list(self, name: str) -> list[PythonRelease]:
        from packaging.version import Version

        self.settings.insist(name)
        self._insist_not_hidden(name)
        found: dict[Version, PythonRelease] = {}
        # What an earlier index has, which a later one must share to count as the same package.
        leading: list[PythonRelease] = []
        is_contested = False
        for source in self.settings.sources_of(name):
            if not (releases := self._listings.releases(source, name)):
                continue
            if leading and not _share_a_file(leading, releases):
                if is_contested and not source.is_public:
                    raise _ambiguous(name, "two indexes")
                continue
            if not source.address:
                self._insist_unrivalled(name, releases)
            for release in releases:
                version = Version(release.version)
                found[version] = _joined(found.get(version), release)
            if source.rule is Rule.HIDES:
                break
            if source.rule is not Rule.ADDS:
                leading += releases
                is_contested |= not _outranks(source, self.settings.sources)
        if not found:
            indexed = any(not source.flat for source in self.settings.sources)
            where = "the index has" if indexed else "`no-index` is set, and `find-links` has"
            raise Broken(f"{where} no package named {name}")
        return [found[version] for version in sorted(found)]

    def _insist_unrivalled(self, name: str, public: list[PythonRelease]) -> None:
        for rival in self.settings.rivals:
            releases = self._listings.releases(rival, name)
            if releases and not _share_a_file(releases, public):
                raise _ambiguous(name, "the public index, which uv would ask, and one of pip's")


def admitted_by(requirement: str, releases: Iterable[PythonRelease]) -> list[PythonRelease]:
    """Only a pin admits a yanked release, or a pre-release where a final one would do."""
    from packaging.requirements import Requirement

    specifier = Requirement(requirement).specifier
    admitted = [r for r in releases if specifier.contains(r.version, True)]
    if EXACT_PIN.fullmatch(requirement):
        return admitted
    admitted = [r for r in admitted if not r.yanked]
    return [r for r in admitted if not r.prerelease] or admitted


def _outranks(source: Source, sources: tuple[Source, ...]) -> bool:
    """Whether its package is the one meant, whatever the later sources have under that name."""
    return source in sources and (source.rule is not Rule.UNRANKED or bool(source.folder))


def _share_a_file(some: list[PythonRelease], others: list[PythonRelease]) -> bool:
    return any(one.shares_a_file(other) for one in some for other in others)


def _ambiguous(name: str, where: str) -> Unavailable:
    return Unavailable(
        f"{where} have different packages named {name}, and one may be a stranger's; "
        "name the right index first in UV_INDEX"
    )


def _joined(earlier: PythonRelease | None, later: PythonRelease) -> PythonRelease:
    """A copy seldom has all of the files, or knows when the release came out or was yanked."""
    if not earlier:
        return later
    if not earlier.shares_a_file(later):
        return earlier
    files = {file.name: file for file in (*later.files, *earlier.files)}
    return replace(later, files=tuple(files.values()))
