"""The package index: which releases exist, and which one a requirement means."""

import os
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from ledger.model.errors import Broken, Unavailable
from ledger.model.files import read_cached, write_atomically
from ledger.model.times import stamp
from ledger.model.values import compact, digest, sha256
from ledger.subjects.downloads import TIMEOUT, http_failure, local_path
from ledger.subjects.once import Once
from ledger.subjects.releases import Release, ReleaseFile

if TYPE_CHECKING:
    from pypi_simple import DistributionPackage

EXACT_PIN = re.compile(r"([\w.-]+)(\[[^]]*\])?\s*===?\s*[\w.!+-]+")
_ACCEPT = "application/vnd.pypi.simple.v1+json, text/html;q=0.1"


def configured_index() -> str | None:
    """The address that the user set; None leaves it to the libraries' default."""
    address = os.environ.get("UV_DEFAULT_INDEX") or os.environ.get("PIP_INDEX_URL")
    # uv also takes `name=address`.
    return re.sub(r"^[\w.-]+=", "", address.strip()).rstrip("/") if address else None


def canonical_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


class PackageIndex:
    def __init__(self, cache: Path, *, offline: bool, refresh: bool) -> None:
        self.address = configured_index()
        self._cache = cache / "releases"
        self._offline, self._refresh = offline, refresh
        self._once = Once()

    def release(self, requirement: str) -> Release:
        """The newest final, unyanked release that the requirement admits; or the one it pins."""
        return self._once(("release", requirement), lambda: self._release(requirement))

    def releases(self, name: str) -> list[Release]:
        """Every release, oldest first, read from the index on each run."""
        name = canonical_name(name)
        return self._once(("releases", name), lambda: self._list(name))

    def _release(self, requirement: str) -> Release:
        if not EXACT_PIN.fullmatch(requirement):
            return self._with_credentials(self._choose(requirement))
        path = self._cache / f"{digest(self.address, requirement)}.json"
        if (self._offline or not self._refresh) and (known := read_cached(path)):
            release = Release.from_json(known)
        else:
            release = self._choose(requirement)
            write_atomically(path, compact(release.to_json()))
        return self._with_credentials(release)

    def _choose(self, text: str) -> Release:
        from packaging.requirements import Requirement

        requirement = Requirement(text)
        releases = self.releases(requirement.name)
        admitted = [r for r in releases if requirement.specifier.contains(r.version, True)]
        if not EXACT_PIN.fullmatch(text):
            asks_for_pre = bool(requirement.specifier.prereleases)
            admitted = [r for r in admitted if not r.yanked and (asks_for_pre or not r.prerelease)]
        if not admitted:
            newest = ", ".join(release.version for release in releases[-3:]) or "none"
            raise Broken(f"the index has no usable release for {text} (newest: {newest})")
        return admitted[-1]

    def _with_credentials(self, release: Release) -> Release:
        """Files on the index's own host need its credentials, which are never cached."""
        login, _, host = urlsplit(self.address or "").netloc.rpartition("@")
        if not login:
            return release
        files = [
            replace(file, url=file.url.replace(f"//{host}/", f"//{login}@{host}/", 1))
            for file in release.files
        ]
        return replace(release, files=tuple(files))

    def _list(self, name: str) -> list[Release]:
        absent = Broken(f"the index has no package named {name}")
        if self.address and (folder := local_path(self.address)):
            from pypi_simple import ProjectPage

            page = (folder / name / "index.html").resolve()
            if not page.exists():
                raise absent
            return _group(
                name, ProjectPage.from_html(name, page.read_bytes(), page.as_uri()).packages
            )
        if self._offline:
            raise Unavailable(f"the releases of {name} cannot be looked up offline")
        try:
            return self._fetch(name)
        except Exception as error:
            if getattr(getattr(error, "response", None), "status_code", None) == 404:
                raise absent from None
            raise http_failure(error, f"looking {name} up in the package index") from error

    def _fetch(self, name: str) -> list[Release]:
        """The page is always fetched, but parsed only when new: the parser is slow to load."""
        import requests

        path = self._cache / f"{digest(self.address, name, 'listing')}.json"
        kept = read_cached(path) or {}
        if not (url := kept.get("url")):
            from pypi_simple import PYPI_SIMPLE_ENDPOINT

            bare = re.sub(r"//[^/]*@", "//", self.address or PYPI_SIMPLE_ENDPOINT)
            url = f"{bare.rstrip('/')}/{name}/"
        login = requests.utils.get_auth_from_url(self.address or "")
        headers = {"Accept": _ACCEPT}
        reply = requests.get(
            url, auth=login if any(login) else None, headers=headers, timeout=TIMEOUT
        )
        reply.raise_for_status()
        if kept.get("page") != sha256(reply.content):
            from pypi_simple import ProjectPage

            releases = _group(name, ProjectPage.from_response(reply, name).packages)
            kept = {
                "url": url,
                "page": sha256(reply.content),
                "releases": [r.to_json() for r in releases],
            }
            write_atomically(path, compact(kept))
        return list(map(Release.from_json, kept["releases"]))


def _group(name: str, files: list["DistributionPackage"]) -> list[Release]:
    from packaging.version import InvalidVersion, Version

    by_version: dict[Version, list[DistributionPackage]] = defaultdict(list)
    for file in files:
        try:
            if file.package_type in ("wheel", "sdist"):
                by_version[Version(file.version or "")].append(file)
        except InvalidVersion:
            continue  # No installer can ask for it.
    releases = []
    for version, its in sorted(by_version.items()):
        usable = [file for file in its if not file.is_yanked] or its
        uploads = [stamp(file.upload_time) for file in its if file.upload_time]
        releases.append(
            Release(
                name=name,
                version=str(version),
                files=tuple(
                    ReleaseFile(
                        f.filename, f.url, f.digests.get("sha256"), f.size, bool(f.has_metadata)
                    )
                    for f in usable
                ),
                published=min(uploads, default=None),
                requires_python=usable[0].requires_python,
                yanked=all(file.is_yanked for file in its),
                prerelease=version.is_prerelease,
            )
        )
    return releases
