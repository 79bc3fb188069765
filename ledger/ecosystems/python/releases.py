"""A release in a package index, and what can be read from it without installing it."""

import re
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from msgspec import Struct

from ledger.ecosystems.releases import Release
from ledger.model.errors import Broken, NoSdist
from ledger.system.network.downloads import Downloads

MOST_METADATA = 16 * 1024 * 1024


class ReleaseFile(Struct, frozen=True):
    name: str
    url: str
    sha256: str | None = None
    size: int | None = None
    has_metadata: bool = False
    metadata_sha256: str | None = None

    @property
    def metadata_url(self) -> str:
        parts = urlsplit(self.url)
        return parts._replace(path=f"{parts.path}.metadata", fragment="").geturl()

    def is_same(self, other: Self) -> bool:
        if self.name != other.name:
            return False
        if self.sha256 and other.sha256:
            return self.sha256 == other.sha256
        return self.size is not None and self.size == other.size


class PythonRelease(Release, frozen=True):
    files: tuple[ReleaseFile, ...] = ()
    requires_python: str | None = None

    @property
    def is_prebuilt(self) -> bool:
        return bool(self.wheels)

    @property
    def wheels(self) -> list[ReleaseFile]:
        return [file for file in self.files if file.name.endswith(".whl")]

    def shares_a_file(self, other: Self) -> bool:
        return self.version == other.version and any(
            ours.is_same(theirs) for ours in self.files for theirs in other.files
        )

    def sdist(self, downloads: Downloads) -> Path:
        for file in self.files:
            if file not in self.wheels:
                return downloads.fetch(file.url, file.sha256)
        raise NoSdist(f"{self} has no source distribution")

    def metadata(self, downloads: Downloads) -> str:
        if not self.wheels:
            return self._read_metadata(self.sdist(downloads), "PKG-INFO", top="")
        wheel = min(self.wheels, key=lambda file: (file.size or 0, file.name))
        if wheel.has_metadata:
            file = downloads.fetch(wheel.metadata_url, wheel.metadata_sha256)
            text = file.read_text("utf-8", "replace")
            # With no hash to check, a login page could stand in its place.
            if re.search(r"(?im)^Metadata-Version:", text):
                return text
        archive = downloads.fetch(wheel.url, wheel.sha256)
        return self._read_metadata(archive, "METADATA", top=".dist-info")

    def _read_metadata(self, archive: Path, member: str, top: str) -> str:
        from ledger.system.archives import open_member

        with open_member(archive, member, str(self), top_ends_with=top) as stream:
            data = stream.read(MOST_METADATA + 1)
        if len(data) > MOST_METADATA:
            raise Broken(f"the metadata of {self} is larger than {MOST_METADATA >> 20} MB")
        return data.decode(errors="replace")
