"""Files fetched once, checked against their hash, and kept under it."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ledger.model.errors import Broken, CannotCheck, Unavailable
from ledger.model.files import lock_of, locked
from ledger.model.values import sha256

TIMEOUT = (10, 60)


def local_path(url: str) -> Path | None:
    parts = urlsplit(url)
    if parts.scheme in ("http", "https"):
        return None
    return Path(unquote(parts.path) if parts.scheme == "file" else url)


def http_failure(error: Exception, what: str) -> CannotCheck:
    """Tells "not available now" from "wrong"."""
    import requests

    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403, 407, 429):
        return Unavailable(f"{what} was refused with HTTP {status}; check credentials and limits")
    if status:
        return Broken(f"{what} failed with HTTP {status}")
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return Unavailable(f"{what} failed: the server cannot be reached")
    return Broken(f"{what} failed: {error}")


class Downloads:
    def __init__(self, cache: Path, offline: bool) -> None:
        self._folder = cache / "downloads"
        self._offline = offline

    def fetch(self, url: str, expected: str | None) -> Path:
        name = unquote(urlsplit(url).path.rsplit("/", 1)[-1])
        path = self._folder / (expected or f"url-{sha256(url)}")
        with locked(lock_of(path)):
            if path.exists() and (expected or not local_path(url)):
                path.touch()
                return path
            if self._offline and not local_path(url):
                raise Unavailable(f"{name} is not in the cache, and the run is offline")
            draft, hasher = path.with_suffix(".part"), hashlib.sha256()
            try:
                with draft.open("wb") as file:
                    for chunk in _chunks(url, name):
                        hasher.update(chunk)
                        file.write(chunk)
                if expected and hasher.hexdigest() != expected:
                    raise Broken(f"{name} has SHA-256 {hasher.hexdigest()}, not {expected}")
                os.replace(draft, path)
            finally:
                draft.unlink(missing_ok=True)
        return path


def _chunks(url: str, name: str) -> Iterator[bytes]:
    if source := local_path(url):
        try:
            with source.open("rb") as file:
                yield from iter(lambda: file.read(1 << 20), b"")
        except OSError as error:
            raise Broken(f"cannot read {name}: {error.strerror}") from error
        return
    import requests

    try:
        headers = {"Accept-Encoding": "identity"}
        with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT) as reply:
            reply.raise_for_status()
            yield from reply.iter_content(1 << 20)
    except requests.RequestException as error:
        raise http_failure(error, f"downloading {name}") from error
