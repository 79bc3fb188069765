"""Which of a vendor's classes each object in the user's code has. None of their code is run."""

import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

import ledger
from ledger.claims.parsed import tool_stamp
from ledger.model.errors import Broken
from ledger.model.values import digest, sha256
from ledger.scanning.instances.request import Request
from ledger.scanning.use import FoundUses
from ledger.system.files import MOST_BYTES, cache_root, read_record, write_record


def follow_instances(
    files: Sequence[Path], modules: Iterable[str], search_path: Sequence[str]
) -> FoundUses:
    """`files` are all the project's, as an object may be made in one and used in another.

    One call for several vendors costs less than a call for each.
    """
    hashes = {}
    for file in files:
        with suppress(OSError):
            if file.stat().st_size <= MOST_BYTES:
                hashes[str(file)] = sha256(file.read_bytes())
    request = Request(list(hashes), sorted(set(modules)), list(dict.fromkeys(search_path)))
    if not (request.files and request.modules):
        return FoundUses()
    key = digest(tool_stamp(), hashes, request.modules, request.search_path, _installed(request))
    path = cache_root() / "parsed" / f"{key}.instances.json"
    found = read_record(path, FoundUses)
    if found is None:
        found = _in_another_process(request)
        with suppress(OSError):
            write_record(path, found)
    return found


def _installed(request: Request) -> list[str]:
    """The releases, which may change in an environment that is the user's own."""
    folders = map(Path, request.search_path)
    return sorted(found.name for folder in folders for found in folder.glob("*.dist-info"))


def _in_another_process(request: Request) -> FoundUses:
    """jedi swaps `sys.path` while it works, so a thread beside it could import a vendor's code."""
    done = subprocess.run(
        [sys.executable, "-P", "-m", f"{__name__}.following"],
        input=msgspec.json.encode(request),
        capture_output=True,
        env=os.environ | {"PYTHONPATH": str(Path(ledger.__file__).parent.parent)},
        check=False,
    )
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Broken(f"instances could not be followed: {last_words or 'the process was killed'}")
    return msgspec.json.decode(done.stdout, type=FoundUses)
