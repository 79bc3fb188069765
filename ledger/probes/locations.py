"""Files that claims point to: `sdist:PATH`, `git:PATH`, or a path in the workspace."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, TYPE_CHECKING, Any

from ledger.model.errors import Broken
from ledger.model.observation import USUAL_SHELF_DAYS, ProbeInput
from ledger.probes.context import ProbeContext

if TYPE_CHECKING:
    from email.message import Message

_LFS_POINTER = b"version https://git-lfs."


class _Hashing(io.RawIOBase):
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self.hash = stream, hashlib.sha256()

    def close(self) -> None:
        """A reader that is done must not end the hashing."""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        self.hash.update(data)
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def open_location(context: ProbeContext, location: str) -> Iterator["io.BufferedReader[Any]"]:
    """Streams the file, and notes its hash among the claim's inputs."""
    scheme, _, path = location.partition(":")
    version = None
    with ExitStack() as stack:
        if scheme == "sdist":
            from ledger.system.archives import open_member

            archive, release = context.source_archive(), context.release()
            source = stack.enter_context(open_member(archive, path, f"the sdist of {release}"))
        elif scheme == "git":
            repository, commit = context.commit(context.claim.ref)
            source = stack.enter_context(repository.open(commit, path))
            version = repository.last_change(commit, path)[:8]
        else:
            try:
                source = stack.enter_context((context.root / location).open("rb"))
            except OSError as error:
                raise Broken(f"cannot read {location}: {error.strerror}") from error
        hashing = _Hashing(source)
        stream = io.BufferedReader(hashing, 1 << 20)
        if stream.peek(len(_LFS_POINTER)).startswith(_LFS_POINTER):
            raise Broken(f"{location} is a Git LFS pointer, not the file itself")
        yield stream
        # The hash is of the whole file, however much of it was wanted.
        while hashing.read(1 << 20):
            pass
    # A file of a release or a commit keeps as long as that does.
    keeps = None if scheme in ("sdist", "git") else USUAL_SHELF_DAYS
    context.note(ProbeInput(location, hashing.hash.hexdigest(), version, keeps=keeps))


def headers(context: ProbeContext) -> "Message":
    """The release's core metadata."""
    from email.parser import HeaderParser

    return HeaderParser().parsestr(context.metadata().replace("\r\n", "\n"))
