"""One file out of a wheel or an sdist, as a stream. Nothing is ever unpacked to disk."""

import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ledger.model.errors import Broken
from ledger.model.values import did_you_mean


@contextmanager
def open_member(
    archive: Path, path: str, label: str, top_ends_with: str = ""
) -> Iterator[IO[bytes]]:
    """`path` is relative to the archive's top folder."""
    others: list[str] = []

    def is_wanted(name: str) -> bool:
        top, _, rest = posixpath.normpath(name).partition("/")
        others.append(rest)
        return rest == posixpath.normpath(path) and top.endswith(top_ends_with)

    with archive.open("rb") as file:
        is_zip = file.read(2) == b"PK"
    try:
        if is_zip:
            with zipfile.ZipFile(archive) as bundle:
                for name in filter(is_wanted, bundle.namelist()):
                    with bundle.open(name) as stream:
                        yield stream
                    return
        else:
            with tarfile.open(archive, "r|*") as tar:
                for member in tar:
                    if is_wanted(member.name):
                        if not member.isfile() or not (content := tar.extractfile(member)):
                            raise Broken(f"{path} in {label} is a link or a folder, not a file")
                        yield content
                        return
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise Broken(f"the archive of {label} cannot be read: {error}") from error
    raise Broken(f"{label} has no file {path}.{did_you_mean(path, others[:5000])}")
