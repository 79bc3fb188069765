"""The releases that one source lists for a package: all of them, or an error."""

import io
import json
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, urldefrag

from msgspec import Struct

from ledger.ecosystems.python.index.sources import Source
from ledger.ecosystems.python.releases import PythonRelease, ReleaseFile
from ledger.ecosystems.python.requirements import canonical_name
from ledger.model.errors import Broken, Unavailable
from ledger.model.times import stamp
from ledger.model.values import digest, sha256
from ledger.system.files import read_record, write_record
from ledger.system.network.connections import Connections, NotFound, Received
from ledger.system.resources import Resources

if TYPE_CHECKING:
    from pypi_simple import DistributionPackage

_ACCEPT = "application/vnd.pypi.simple.v1+json, text/html;q=0.1"


class _ParsedPage(Struct, frozen=True):
    url: str
    # The page's hash.
    page: str
    releases: list[PythonRelease]


class Listings:
    def __init__(self, connections: Connections, resources: Resources) -> None:
        self._cache, self._once = resources.cache / "releases", resources.once
        self._connections, self._offline = connections, resources.offline
        self._speak_json: set[Source] = set()

    def releases(self, source: Source, name: str) -> list[PythonRelease]:
        """Oldest first, and none if the source does not have the package."""
        return self._once((source, name), lambda: self._releases(source, name))

    def insist_whole(self, source: Source, name: str) -> None:
        """uv takes half a page of HTML for a short list. Half of a JSON page it cannot parse."""
        if source.address and not source.folder and source not in self._speak_json:
            self.releases(source, name)

    def _releases(self, source: Source, name: str) -> list[PythonRelease]:
        """The page is always fetched, but parsed only when new: the parser is slow to load."""
        if source.flat and source.folder and source.folder.is_dir():
            return _in_folder(source.folder, name)
        path = self._cache / f"{digest(source.address, source.flat, name, 'hashed listing')}.json"
        kept = read_record(path, _ParsedPage)
        url = kept.url if kept else _page_address(source, name)
        if not (page := self._page(source, url, name)):
            return []
        content, received = page
        if "json" in received.content_type:
            self._speak_json.add(source)
        elif not is_whole_html(content, received.framed):
            raise Broken(f"the index's page for {name} was cut off, or is no list of files")
        if not kept or kept.page != sha256(content):
            files = _parse(name, content, received)
            if not files and re.search(rb"(?i)<(form|script)\b", content):
                raise Unavailable(
                    f"the index sent a web page for {name}, perhaps to ask for a login"
                )
            if source.flat:
                files = [file for file in files if canonical_name(file.project or "") == name]
            kept = _ParsedPage(url, sha256(content), _group(name, files))
            write_record(path, kept)
        return kept.releases

    def _page(self, source: Source, url: str, name: str) -> tuple[bytes, Received] | None:
        if source.folder:
            file = source.folder if source.flat else source.folder / name / "index.html"
            try:
                return file.read_bytes(), Received(file.as_uri(), "text/html")
            except FileNotFoundError:
                return None
            except OSError as error:
                raise Unavailable(f"cannot read {file}: {error.strerror}") from None
        if self._offline:
            raise Unavailable(f"the releases of {name} cannot be looked up offline")
        body, what = io.BytesIO(), f"looking {name} up in the package index"
        try:
            headers = {"Accept": _ACCEPT}
            received = self._connections.receive(url, body, headers, what, source.ignored_codes)
        except NotFound:
            if source.flat:
                raise
            return None
        return body.getvalue(), received


def is_whole_html(page: bytes, framed: bool) -> bool:
    """A page that opens a document must close it. Bare links need a stated length."""
    page = page.lower()
    if re.search(rb"</(body|html)\s*>", page):
        return True
    if not framed or re.search(rb"<(body|html)\b", page):
        return False
    closed = page.count(b"</a>")
    return page.rstrip().endswith(b">") and 0 < closed == len(re.findall(rb"<a\s", page))


def _page_address(source: Source, name: str) -> str:
    if source.flat:
        return source.address
    if source.address:
        return f"{source.address.rstrip('/')}/{name}/"
    from pypi_simple import PYPI_SIMPLE_ENDPOINT

    return f"{PYPI_SIMPLE_ENDPOINT.rstrip('/')}/{name}/"


def _parse(name: str, content: bytes, received: Received) -> list["DistributionPackage"]:
    from pypi_simple import ProjectPage, UnsupportedRepoVersionError

    try:
        if "json" in received.content_type:
            return ProjectPage.from_json_data(json.loads(content), received.url).packages
        return ProjectPage.from_html(name, content, received.url).packages
    except (ValueError, RecursionError, UnsupportedRepoVersionError):
        raise Broken(f"the index's page for {name} was cut off, or is no list of files") from None


def _in_folder(folder: Path, name: str) -> list[PythonRelease]:
    paths = [p for p in sorted(folder.glob("*")) if canonical_name(p.name).startswith(f"{name}-")]
    if not paths:
        return []
    from pypi_simple import DistributionPackage, Link

    files = [
        replace(
            DistributionPackage.from_link(Link(path.name, path.as_uri(), {})),
            size=path.stat().st_size,
        )
        for path in filter(Path.is_file, paths)
    ]
    return _group(name, [file for file in files if canonical_name(file.project or "") == name])


def _group(name: str, files: list["DistributionPackage"]) -> list[PythonRelease]:
    from packaging.version import InvalidVersion, Version

    by_version: dict[Version, list[DistributionPackage]] = defaultdict(list)
    for file in files:
        try:
            if file.package_type in ("wheel", "sdist"):
                by_version[Version(file.version or "")].append(file)
        except InvalidVersion:
            continue  # No installer can ask for it.
    releases = []
    for version, uploaded in sorted(by_version.items()):
        usable = [file for file in uploaded if not file.is_yanked] or uploaded
        times = [stamp(file.upload_time) for file in uploaded if file.upload_time]
        releases.append(
            PythonRelease(
                name=name,
                version=str(version),
                files=tuple(map(_release_file, usable)),
                published=min(times, default=None),
                requires_python=usable[0].requires_python,
                yanked=all(file.is_yanked for file in uploaded),
                prerelease=version.is_prerelease,
            )
        )
    return releases


def _release_file(file: "DistributionPackage") -> ReleaseFile:
    # In a JSON listing too, a link may end in `#sha256=...`.
    url, fragment = urldefrag(file.url)
    return ReleaseFile(
        name=file.filename,
        url=url,
        sha256=_sha256_in(file.digests) or _sha256_in(dict(parse_qsl(fragment))),
        size=file.size,
        has_metadata=bool(file.has_metadata),
        metadata_sha256=_sha256_in(file.metadata_digests or {}),
    )


def _sha256_in(hashes: dict[str, str]) -> str | None:
    """Only a real hash will do, since it names the download in the cache."""
    found = hashes.get("sha256", "").lower()
    return found if re.fullmatch(r"[0-9a-f]{64}", found) else None
