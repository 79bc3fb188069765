"""Files fetched once, checked against their hash, and kept under it."""

import os
import shutil
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote, urlsplit

from ledger.model.errors import Broken, Unavailable
from ledger.model.values import sha256
from ledger.system.files import lock_of, locked, read_record, sha256_of, write_record
from ledger.system.network.connections import Connections


def local_path(url: str) -> Path | None:
    parts = urlsplit(url)
    if parts.scheme in ("http", "https"):
        return None
    return Path(unquote(parts.path) if parts.scheme == "file" else url)


class Downloads:
    def __init__(self, cache: Path, connections: Connections, offline: bool) -> None:
        self._folder = cache / "downloads"
        self._connections, self._offline = connections, offline
        self._checked: set[Path] = set()

    def fetch(self, url: str, expected: str | None) -> Path:
        name = unquote(urlsplit(url).path.rsplit("/", 1)[-1])
        path = self._folder / (expected or f"url-{sha256(url)}")
        with locked(lock_of(path)):
            if (expected or not local_path(url)) and self._is_kept(path, expected):
                path.touch()
                return path
            if self._offline and not local_path(url):
                raise Unavailable(f"{name} is not in the cache, and the run is offline")
            draft = path.with_suffix(".part")
            try:
                with draft.open("wb") as file:
                    self._copy(url, file, name)
                found = sha256_of(draft)
                if not expected:
                    write_record(path.with_suffix(".hash"), found)
                elif found != expected:
                    raise Broken(f"{name} has SHA-256 {found}, not {expected}")
                os.replace(draft, path)
            finally:
                draft.unlink(missing_ok=True)
        return path

    def _is_kept(self, path: Path, expected: str | None) -> bool:
        if not path.exists():
            return False
        if path not in self._checked:
            if sha256_of(path) != (expected or read_record(path.with_suffix(".hash"), str)):
                return False
            self._checked.add(path)
        return True

    def _copy(self, url: str, into: BinaryIO, name: str) -> None:
        if not (source := local_path(url)):
            headers = {"Accept-Encoding": "identity"}
            self._connections.receive(url, into, headers, f"downloading {name}")
            return
        try:
            with source.open("rb") as file:
                shutil.copyfileobj(file, into)
        except OSError as error:
            raise Broken(f"cannot read {name}: {error.strerror}") from error
