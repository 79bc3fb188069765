"""Which of a vendor's classes each object in the user's code has. None of their code is run."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import msgspec

import ledger
from ledger.claims.parsed import tool_stamp
from ledger.model.values import digest, sha256
from ledger.system.files import MOST_BYTES, cache_root, read_record, write_record
from ledger.uses.instances.vendors import Vendors
from ledger.uses.records import FoundUses


class Instances:
    """`files` are all the project's, as an object may be made in one and used in another.

    The work is done in another process. jedi swaps `sys.path`, so a thread beside it could import
    a vendor's code.
    """

    def __init__(self, files: Sequence[Path]) -> None:
        hashes = {}
        for file in files:
            with suppress(OSError):
                if file.stat().st_size <= MOST_BYTES:
                    hashes[str(file)] = sha256(file.read_bytes())
        self._files = list(hashes)
        self._folder = cache_root() / "parsed" / digest(tool_stamp(), str(Path.cwd()), hashes)
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        # jedi takes a second to get ready, and so does finding out who the vendors are.
        if self._files and not self._folder.exists():
            self._start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            with self._process:
                self._process.kill()

    def remembered(self, vendors: Vendors) -> FoundUses | None:
        if not (self._files and vendors.modules):
            return FoundUses()
        return read_record(self._path(vendors), FoundUses)

    def follow(self, vendors: Vendors) -> FoundUses:
        """Once, for all vendors together, since each pass over the code is slow."""
        if (known := self.remembered(vendors)) is not None:
            return known
        process = self._process or self._start()
        answer, errors = process.communicate(msgspec.json.encode(vendors))
        if process.returncode:
            last_words = errors.decode(errors="replace").strip().rpartition("\n")[2]
            why = last_words or "the process was killed"
            return FoundUses(unread=[f"instances could not be followed: {why}"])
        found = msgspec.json.decode(answer, type=FoundUses)
        with suppress(OSError):
            write_record(self._path(vendors), found)
        return found

    def _start(self) -> subprocess.Popen[bytes]:
        # In a file, as the list may be too long for a command line, and a pipe would make us wait.
        with tempfile.TemporaryFile() as listing:
            listing.write(msgspec.json.encode(self._files))
            listing.seek(0)
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__name__}.following", str(listing.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[listing.fileno()],
                env=os.environ | {"PYTHONPATH": str(Path(ledger.__file__).parent.parent)},
            )
        return self._process

    def _path(self, vendors: Vendors) -> Path:
        # The releases may change in an environment that is the user's own.
        folders = map(Path, vendors.search_path)
        installed = sorted(found.name for folder in folders for found in folder.glob("*.dist-info"))
        return self._folder / f"{digest(vendors.modules, vendors.search_path, installed)}.json"


def with_uses_through_objects(
    code: FoundUses,
    files: Sequence[Path],
    modules: Sequence[str],
    environments: Sequence[Sequence[str]],
) -> FoundUses:
    """`code`, and what the files use of these modules through objects.

    Each environment is a search path. The newest releases come first, and then the floors.
    """
    with Instances(files) as instances:
        vendors = Vendors(sorted(modules), list(environments[0]) if environments else [])
        return code.merged(instances.follow(vendors))
