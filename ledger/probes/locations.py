"""Files that claims point to, and how a reproduction reads them.

A LOCATION is `package`, `sdist:PATH`, `git:PATH`, or a path in the workspace.
"""

import hashlib
import io
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import IO, TYPE_CHECKING, Any

from ledger.model.claim import Claim
from ledger.model.errors import Broken
from ledger.model.observation import USUAL_SHELF_DAYS, ProbeInput
from ledger.model.probe_options import RowOptions
from ledger.model.values import typed
from ledger.probes.context import ProbeContext
from ledger.probes.kind import Inputs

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
    place = _in_workspace(location, context.claim)
    scheme, _, path = place.partition(":")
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
                source = stack.enter_context((context.root / place).open("rb"))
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


def _in_workspace(location: str, claim: Claim) -> str:
    """A project has no sdist: its files are those in its folder."""
    project = claim.setup.own_project
    if project and location.startswith("sdist:"):
        return f"{project.path}/{location.removeprefix('sdist:')}"
    return location


def headers(context: ProbeContext) -> "Message":
    """The release's core metadata."""
    from email.parser import HeaderParser

    return HeaderParser().parsestr(context.metadata().replace("\r\n", "\n"))


def content_source(location: str, claim: Claim, inputs: Inputs) -> str:
    """A Python expression for the bytes at a LOCATION, as they were."""
    location = _in_workspace(location, claim)
    scheme, _, path = location.partition(":")
    if location == "package":
        installed = f"importlib.metadata.distribution({claim.package_name!r})"
        return f"{installed}.read_text('METADATA').encode()"
    if scheme == "sdist":
        return f"from_sdist({inputs.get('package')!r}, {path!r})"
    if scheme == "git":
        commit = inputs.get(f"ref {claim.ref or 'HEAD'}", claim.ref or "HEAD")
        return f"git({claim.repo!r}, 'show', {f'{commit}:{path}'!r}).stdout"
    return f"pathlib.Path(os.environ['WORKSPACE'], {location!r}).read_bytes()"


def rows_source(location: str, options: RowOptions, claim: Claim, inputs: Inputs) -> str:
    """A Python expression for the rows at a LOCATION that pass `where`."""
    from ledger.readers.paths import fields_in

    where = options.where
    names = fields_in(options.path) | fields_in(options.key)
    names.update(where if isinstance(where, Mapping) else fields_in(where))
    data = content_source(location, claim, inputs)
    every = f"rows_of({data}, {options.rows!r}, {sorted(names)!r})"
    if isinstance(where, Mapping):
        return f"[row for row in {every} if all(row[k] == v for k, v in {typed(where)!r}.items())]"
    return f"[row for row in {every} if jmespath.search({where!r}, row)]" if where else every


def score_source(metric: str, path: str) -> str:
    """A Python expression for what one `row` adds to a metric."""
    value = f"jmespath.search({path!r}, row)"
    if metric == "mrr":
        return f"1 / ({value} or float('inf'))"
    if metric.startswith("recall@"):
        return f"int(({value} or float('inf')) <= {metric.partition('@')[2]})"
    return value
