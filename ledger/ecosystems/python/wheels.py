"""The files that a release's wheels install, read without installing them."""

import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ledger.ecosystems.python.releases import PythonRelease, ReleaseFile
from ledger.ecosystems.releases import Build, Builds, InstalledFile
from ledger.model.errors import Broken, NoWheel
from ledger.system.network.downloads import Downloads

MOST_DOWNLOAD = 200 * 1024 * 1024
# Some indexes give no sizes.
_ASSUMED_SIZE = 2 * 1024 * 1024
# Where the parts of a wheel's `.data` folder go: in site-packages, or under the environment's top.
_DATA_FOLDERS = {"purelib": "", "platlib": "", "data": "", "scripts": "bin/", "headers": "include/"}
_IN_DATA_FOLDER = re.compile(r"[^/]+\.data/([^/]+)/(.+)")
_ENTRY_POINTS = re.compile(r"[^/]+\.dist-info/entry_points\.txt")


def builds_of(release: PythonRelease, python: str | None, downloads: Downloads) -> Builds:
    if not (wheels := _for_python(release.wheels, python)):
        raise NoWheel(
            f"{release} has no wheel for Python {python or 3}, so what it installs is unknown; "
            "`readme: sdist:PATH` reads a file of its source"
        )
    readable = [Build(each.name, partial(_open, each, downloads)) for each in affordable(wheels)]
    return Builds(readable, total=len(wheels))


def _for_python(wheels: Sequence[ReleaseFile], python: str | None) -> list[ReleaseFile]:
    """Those that this CPython, or else any Python 3, could install on some platform."""
    from packaging import tags

    version = re.fullmatch(r"3\.(\d+)(\.\d+)?", python or "")

    def suits(tag: tags.Tag) -> bool:
        if not version:
            return tag.interpreter[2:3] == "3"
        wanted, platforms = (3, int(version[1])), [tag.platform]
        return tag in (
            *tags.cpython_tags(wanted, [f"cp3{version[1]}"], platforms),
            *tags.compatible_tags(wanted, f"cp3{version[1]}", platforms),
        )

    return [wheel for wheel in wheels if any(map(suits, tags.parse_tag(_tag_of(wheel))))]


def affordable(wheels: Sequence[ReleaseFile]) -> list[ReleaseFile]:
    """All of them or, if that is too much to download, the smallest for each operating system."""
    by_size = sorted(wheels, key=lambda wheel: (wheel.size or 0, wheel.name))
    if sum(wheel.size or _ASSUMED_SIZE for wheel in wheels) <= MOST_DOWNLOAD:
        return by_size
    smallest: dict[str, ReleaseFile] = {}
    for wheel in by_size:
        system = re.search("linux|macos|win|$", _tag_of(wheel))
        smallest.setdefault(system[0] if system else "", wheel)
    return list(smallest.values())


def _tag_of(wheel: ReleaseFile) -> str:
    return "-".join(wheel.name.removesuffix(".whl").split("-")[-3:])


@contextmanager
def _open(wheel: ReleaseFile, downloads: Downloads) -> Iterator[list[InstalledFile]]:
    path = downloads.fetch(wheel.url, wheel.sha256)
    try:
        with zipfile.ZipFile(path) as archive:
            yield list(_installed_files(archive))
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise Broken(f"{wheel.name} cannot be read: {error}") from error


def _installed_files(archive: zipfile.ZipFile) -> Iterator[InstalledFile]:
    for member in archive.infolist():
        if member.is_dir():
            continue
        path = member.filename
        if moved := _IN_DATA_FOLDER.fullmatch(path):
            path = _DATA_FOLDERS.get(moved[1], "") + moved[2]
        yield InstalledFile(path, member.filename, member.file_size, partial(archive.read, member))
        if _ENTRY_POINTS.fullmatch(path):
            for command in _commands(archive, member):
                yield InstalledFile(f"bin/{command}", f"bin/{command}")


def _commands(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> list[str]:
    from importlib.metadata import PathDistribution

    # A `zipfile.Path` would first work out all the folders, which is slow in a large wheel.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "entry_points.txt").write_bytes(archive.read(member))
        entries = PathDistribution(Path(folder)).entry_points
    return [entry.name for entry in entries if entry.group in ("console_scripts", "gui_scripts")]
