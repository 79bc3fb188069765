"""What a release's tarball holds, read without installing it."""

import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ledger.ecosystems.releases import InstalledFile, Release
from ledger.model.errors import Broken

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
