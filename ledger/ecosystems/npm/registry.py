"""The releases of a package, and their tarballs."""

import shutil
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct, field

from ledger.ecosystems.npm.command import Npm, registries
from ledger.ecosystems.npm.notation import (
    Requirement,
    SemanticVersion,
    is_range,
    satisfies,
    version_order,
)
from ledger.ecosystems.releases import InstalledFile, Release
from ledger.model.errors import Broken
from ledger.model.values import digest
from ledger.system.files import lock_of, locked, read_record, write_record
from ledger.system.resources import Resources
from ledger.system.seals import hash_of

MOST_MANIFEST = 16 * 1024 * 1024


@contextmanager
def files_in(tarball: Path, release: Release) -> Iterator[list[InstalledFile]]:
    """By their paths in the package. npm drops the top folder, whatever its name, and links."""
    try:
        with tarfile.open(tarball) as archive:
            files = {}
            for member in filter(tarfile.TarInfo.isfile, archive):
                path = member.name.partition("/")[2].removeprefix("./")
                read = partial(_read, archive, member)
                files[path] = InstalledFile(path, member.name, member.size, read)
            yield list(files.values())
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise Broken(f"cannot read the tarball of {release}: {error}") from error


def manifest_in(tarball: Path, release: Release) -> str:
    with files_in(tarball, release) as files:
        for file in files:
            if file.path == "package.json" and file.read and file.size <= MOST_MANIFEST:
                return file.read().decode("utf-8-sig", "replace")
    raise Broken(f"{release} has no package.json of up to {MOST_MANIFEST >> 20} MB")


def _read(archive: tarfile.TarFile, member: tarfile.TarInfo) -> bytes:
    stream = archive.extractfile(member)
    assert stream
    return stream.read()


class Listing(Struct, frozen=True):
    name: str
    versions: list[str]
    tags: dict[str, str] = field(default_factory=dict, name="dist-tags")
    # Beside the versions' times, it may tell of an unpublishing.
    time: dict[str, object] = {}

    def release(self, version: str) -> Release:
        published, parsed = self.time.get(version), SemanticVersion.of(version)
        return Release(
            self.name,
            version,
            published if isinstance(published, str) else None,
            prerelease=bool(parsed and parsed.is_prerelease),
        )

    def releases(self) -> list[Release]:
        """By version, but numbers that the package has since abandoned precede their successors."""
        releases = [self.release(version) for version in sorted(self.versions, key=version_order)]
        if (tagged := self.tags.get("latest")) not in self.versions:
            return releases
        place = releases.index(latest := self.release(str(tagged)))
        lower, higher = releases[: place + 1], releases[place + 1 :]
        abandoned = [release for release in higher if not _is_later(release, latest)]
        if all(release.prerelease for release in abandoned):
            return releases
        while place and all(_is_later(lower[place - 1], release) for release in abandoned):
            place -= 1
        coming = [release for release in higher if _is_later(release, latest)]
        return [*lower[:place], *abandoned, *lower[place:], *coming]

    def choose(self, wanted: str) -> str | None:
        """As npm does: of a range, `latest` if that is in it, and otherwise the highest."""
        if (exact := self.tags.get(wanted, wanted)) in self.versions:
            return exact
        fitting = [v for v in self.versions if satisfies(v, wanted)] if is_range(wanted) else []
        if self.tags.get("latest") in fitting:
            return self.tags["latest"]
        return max(fitting, key=version_order, default=None)


def _is_later(one: Release, other: Release) -> bool:
    return bool(one.published and other.published and one.published > other.published)


class Registry:
    def __init__(self, npm: Npm, resources: Resources) -> None:
        self._npm, self._resources = npm, resources
        self.identity = registries(resources.root)

    def releases(self, name: str) -> list[Release]:
        return self._listing(name).releases()

    def release(self, package: str) -> Release:
        asked = Requirement.of(package)
        listing = self._kept(asked.name)
        # A published version never changes, so a pin needs no news.
        if not listing or asked.wanted not in listing.versions or self._resources.refresh:
            listing = self._listing(asked.name)
        if not (version := listing.choose(asked.wanted)):
            latest = f"; its latest is {listing.tags['latest']}" if "latest" in listing.tags else ""
            raise Broken(f"the registry has no release of {asked.name} for {asked.wanted}{latest}")
        return listing.release(version)

    def tarball(self, release: Release) -> Path:
        """npm checks its integrity, and we that it stays as it came."""
        path = self._resources.cache / "downloads" / digest("npm", self.identity, str(release))
        noted = path.with_suffix(".hash")
        with locked(lock_of(path)):
            if not path.exists() or hash_of(path) != read_record(noted, str):
                with self._npm.scratch() as folder:
                    arguments = "pack", "--pack-destination=.", f"{release.name}@{release.version}"
                    self._npm.run(f"downloading {release}", folder, *arguments)
                    shutil.move(next(folder.glob("*.tgz")), path)
                write_record(noted, hash_of(path))
            path.touch()
        return path

    def _listing(self, name: str) -> Listing:
        if self._resources.offline and (kept := self._kept(name)):
            return kept
        return self._resources.once(("npm listing", name), lambda: self._ask(name))

    def _ask(self, name: str) -> Listing:
        with self._npm.scratch() as folder:
            printed = self._npm.run(f"listing {name}", folder, "view", "--json", f"{name}@latest")
        try:
            found = msgspec.json.decode(printed, type=Listing | tuple[Listing])
        except ValueError:
            raise Broken(f"the registry lists no `latest` release of {name}") from None
        listing: Listing = found[0] if isinstance(found, tuple) else found
        write_record(self._path(name), listing)
        return listing

    def _kept(self, name: str) -> Listing | None:
        return read_record(self._path(name), Listing)

    def _path(self, name: str) -> Path:
        return self._resources.cache / "releases" / f"{digest('npm', self.identity, name)}.json"
