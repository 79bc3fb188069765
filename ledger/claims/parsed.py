"""A claim file as it was read, kept in the cache until the file or the tool changes."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from ledger.model.claim import Claim, Tally, release_key
from ledger.model.errors import Mistake
from ledger.model.issues import Watch
from ledger.model.values import digest, sha256
from ledger.system.files import cache_root, write_atomically


class ClaimFile(msgspec.Struct):
    # The scripts of these claims, and the files that they bring, are named but not read yet.
    claims: list[Claim] = msgspec.field(default_factory=list)
    watches: list[Watch] = msgspec.field(default_factory=list)
    mistakes: list[Mistake] = msgspec.field(default_factory=list)
    tallies: list[Tally] = msgspec.field(default_factory=list)

    def with_tallies(self) -> list[Claim]:
        """Its claims, each with the widest draft of its release, since drafts overlap."""
        widest = {each.release: each for each in sorted(self.tallies, key=lambda t: t.checked)}
        claims = []
        for claim in self.claims:
            tally = widest.get(release_key(claim.package or "")) if widest else None
            claims.append(claim if claim.drafted == tally else replace(claim, drafted=tally))
        return claims


class _Cached(msgspec.Struct, frozen=True):
    tool_stamp: str
    sha256: str
    file: ClaimFile
    # Of each claim, in order.
    digests: list[dict[str, str]]


def parsed(
    root: Path, name: str, data: bytes, read: Callable[[str, bytes], ClaimFile]
) -> ClaimFile:
    path = cache_root() / "parsed" / f"{digest(str(root), name)}.json"
    cached = _read_cached(path)
    if cached and cached.tool_stamp == tool_stamp() and cached.sha256 == sha256(data):
        for claim, digests in zip(cached.file.claims, cached.digests, strict=False):
            claim.remember_digests(digests)
        return cached.file
    file = read(name, data)
    if not file.mistakes:
        with suppress(OSError, UnicodeError):
            cached = _Cached(tool_stamp(), sha256(data), file, [c.digests for c in file.claims])
            write_atomically(path, msgspec.json.encode(cached, enc_hook=str))
    return file


def _read_cached(path: Path) -> _Cached | None:
    # The hooks are for IssueRef, as msgspec knows no subclass of str.
    with suppress(OSError, ValueError):
        data = path.read_bytes()
        return msgspec.json.decode(data, type=_Cached, dec_hook=lambda cls, text: cls(text))
    return None


@cache
def tool_stamp() -> str:
    """Changes with any of the tool's code. Through the probe kinds, reading uses most of it."""
    return digest(sorted(_sources_in(str(Path(__file__).parent.parent))))


def _sources_in(folder: str) -> Iterator[tuple[str, int, int]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith((".py", ".mjs")) and entry.is_file():
                status = entry.stat()
                yield entry.path, status.st_mtime_ns, status.st_size
            elif entry.name != "__pycache__" and entry.is_dir():
                yield from _sources_in(entry.path)
