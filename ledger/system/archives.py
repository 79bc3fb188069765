"""Files out of a wheel or an sdist, as streams. Nothing is ever unpacked to disk."""

import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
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

    with closing(members(archive, label, is_wanted)) as found:
        for _, stream in found:
            if not stream:
                raise Broken(f"{path} in {label} is a link or a folder, not a file")
            with reading(label):
                yield stream
            return
    raise Broken(f"{label} has no file {path}.{did_you_mean(path, others[:5000])}")


def members(
    archive: Path, label: str, is_wanted: Callable[[str], bool]
) -> Generator[tuple[str, IO[bytes] | None], None, None]:
    """Each stream lasts until the next is asked for. A link or a folder has none."""
    with archive.open("rb") as file:
        is_zip = file.read(2) == b"PK"
    with reading(label):
        if is_zip:
            with zipfile.ZipFile(archive) as bundle:
                for name in filter(is_wanted, bundle.namelist()):
                    with bundle.open(name) as stream:
                        yield name, stream
        else:
            with tarfile.open(archive, "r|*") as tar:
                for member in tar:
                    if is_wanted(member.name):
                        yield member.name, tar.extractfile(member) if member.isfile() else None


@contextmanager
def reading(label: str) -> Iterator[None]:
    """Around the reading of an archive or of its streams, so that damage raises Broken."""
    try:
        yield
    except (
        tarfile.TarError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        NotImplementedError,
    ) as error:
        raise Broken(f"the archive of {label} cannot be read: {error}") from error
