"""A claim file as it was read, kept in the cache until the file or the tool changes."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ledger.model.claim import Claim
from ledger.model.errors import Mistake
from ledger.model.files import cache_root, read_cached, write_atomically
from ledger.model.values import compact, digest, sha256
from ledger.model.watch import Watch


@dataclass
class ClaimFile:
    # The scripts of these claims, and the files that they bring, are named but not read yet.
    claims: list[Claim] = field(default_factory=list)
    watches: list[Watch] = field(default_factory=list)
    mistakes: list[Mistake] = field(default_factory=list)


def parsed(
    root: Path, name: str, data: bytes, read: Callable[[str, bytes], ClaimFile]
) -> ClaimFile:
    path = cache_root() / "parsed" / f"{digest(str(root), name)}.json"
    state = [sha256(data), _tool_stamp()]
    if (kept := read_cached(path)) and kept["state"] == state:
        claims = [
            Claim(definition, scripts, name, line, tuple(addresses))
            for definition, scripts, line, addresses in kept["claims"]
        ]
        return ClaimFile(
            claims,
            [Watch(**w | {"fixes": tuple(w["fixes"]), "claims": ()}) for w in kept["watches"]],
        )
    file = read(name, data)
    if not file.mistakes:
        claims_kept = [(c.definition, c.scripts, c.line, c.addresses) for c in file.claims]
        with suppress(OSError, UnicodeError):
            write_atomically(
                path,
                compact(
                    {
                        "state": state,
                        "claims": claims_kept,
                        "watches": list(map(vars, file.watches)),
                    }
                ),
            )
    return file


@cache
def _tool_stamp() -> str:
    """Changes with any of the code that reads a claim file."""
    package = Path(__file__).parent.parent
    files = (
        entry
        for part in ("claims", "judge", "model", "probes")
        for entry in os.scandir(package / part)
    )
    return digest(
        sorted((f.path, f.stat().st_mtime_ns, f.stat().st_size) for f in files if f.is_file())
    )
