"""Our own requests: with the user's logins and certificates, and never waiting long."""

import os
import re
import threading
import warnings
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import takewhile
from pathlib import Path
from queue import Empty, Queue
from typing import TYPE_CHECKING, BinaryIO
from urllib.parse import urlsplit

from msgspec import Struct

from ledger.model.errors import Broken, CannotCheck, Unavailable
from ledger.model.values import sha256
from ledger.system.concurrency import Once
from ledger.system.files import write_atomically
from ledger.system.network.settings import NetworkSettings

if TYPE_CHECKING:
    import requests

# A transfer must bring this much in each spell of `patience`.
LEAST_PROGRESS = 16 * 1024
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")


class NotFound(Broken):
    """The server answered 404, or with a status that means the same there."""


class Received(Struct, frozen=True):
    url: str
    content_type: str
    # False when only the closing of the connection marked the end, as a cut also would.
    framed: bool = True


class Connections:
    def __init__(self, settings: NetworkSettings, cache: Path) -> None:
        self.settings, self._cache, self._once = settings, cache, Once()

    @property
    def authorities(self) -> str:
        """One file of all trusted certificates, since requests or an installer takes just one."""
        bundle = self._once("bundle", self._write_bundle)
        if not bundle.exists():  # The cache was pruned during this run.
            bundle = self._write_bundle()
        return str(bundle)

    def _write_bundle(self) -> Path:
        found: set[bytes] = set()
        for path in map(Path, self._authority_paths()):
            for file in path.glob("*") if os.path.isdir(path) else [path]:
                with suppress(OSError):
                    found.update(_CERTIFICATE.findall(file.read_bytes()))
        data = b"\n".join([*sorted(found), b""])
        bundle = self._cache / "certificates" / f"{sha256(data)}.pem"
        if not bundle.exists() or bundle.read_bytes() != data:
            write_atomically(bundle, data)
        bundle.touch()
        return bundle

    def _authority_paths(self) -> Iterator[str]:
        yield from self.settings.authorities
        if self.settings.usual_authorities:
            import ssl

            import certifi

            yield certifi.where()
            yield ssl.get_default_verify_paths().openssl_cafile
            yield from ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt")

    def receive(
        self,
        url: str,
        into: BinaryIO,
        headers: dict[str, str],
        what: str,
        like_404: Collection[int] = (),
    ) -> Received:
        """A socket's own time limit starts again at every byte, so a thread does the reading."""
        events: Queue[Received | Exception | None] = Queue()
        abandoned = threading.Event()

        def transfer() -> None:
            try:
                with closing(self._get(url, headers)) as reply:
                    reply.raise_for_status()
                    unreported = 0
                    for chunk in reply.iter_content(LEAST_PROGRESS):
                        if abandoned.is_set():
                            return
                        unreported += into.write(chunk)
                        if unreported >= LEAST_PROGRESS:
                            unreported = 0
                            events.put(None)
                    framed = "Content-Length" in reply.headers or bool(reply.raw.chunked)
                    kind = reply.headers.get("Content-Type", "text/html")
                    events.put(Received(reply.url, kind, framed))
            except Exception as error:
                events.put(error)

        threading.Thread(target=transfer, daemon=True).start()
        try:
            while (event := events.get(timeout=self.settings.patience)) is None:
                continue
        except Empty:
            raise self.settings.too_slow(what) from None
        finally:
            abandoned.set()
        if isinstance(event, Exception):
            raise _failure(event, what, self.settings, like_404) from event
        return event

    def _get(self, url: str, headers: dict[str, str]) -> "requests.Response":
        import requests

        from ledger.system.network.trust import SharedTrust, context_trusting

        settings, parts = self.settings, urlsplit(url)
        verify: str | bool = self.authorities
        if {parts.netloc, parts.hostname, "*"} & set(settings.insecure_hosts):
            verify = False
            warnings.filterwarnings("ignore", "Unverified HTTPS request")
        named = requests.utils.get_environ_proxies(url)
        if settings.proxy:
            named = dict.fromkeys(("http", "https"), settings.proxy)
        # Installers take `user:password@host` for a proxy, and requests takes `user` for a scheme.
        proxies = {key: to if "://" in to else f"http://{to}" for key, to in named.items()}
        context = partial(self._once, "context", partial(context_trusting, self.authorities))
        with requests.Session() as session:
            session.mount("https://", SharedTrust(context))
            return session.get(
                url,
                auth=self._login(url),
                headers=headers,
                verify=verify,
                cert=settings.client_certificate or None,
                proxies=proxies,
                stream=True,
                timeout=(10, 2 * settings.patience),
            )

    def _login(self, url: str) -> tuple[str, str] | None:
        """That of the server with the nearest address on the same host. Others get none."""
        host = urlsplit(url)[:2]
        logins = {
            _shared_steps(server.address, url): server.login
            for server in reversed(self.settings.servers)
            if server.login and urlsplit(server.address)[:2] == host
        }
        if not logins:
            return None
        # requests sends Latin-1, where installers send UTF-8.
        user, password = (part.encode().decode("latin-1") for part in logins[max(logins)])
        return user, password


def _shared_steps(one: str, other: str) -> int:
    pairs = zip(one.split("/"), other.split("/"), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _failure(
    error: Exception, what: str, settings: NetworkSettings, like_404: Collection[int]
) -> CannotCheck:
    """Tells "not available now" from "wrong". The error's words may hold a signed address."""
    import requests

    status = getattr(getattr(error, "response", None), "status_code", None)
    if status == 404 or status in like_404:
        return NotFound(f"{what} failed with HTTP {status}")
    if status in (401, 403, 407, 429):
        return Unavailable(f"{what} was refused with HTTP {status}; {settings.login_remedy}")
    if status:
        return Broken(f"{what} failed with HTTP {status}")
    if isinstance(error, requests.exceptions.SSLError):
        if why := re.search(r"certificate verify failed: ([^(,]*\w)", str(error)):
            return Unavailable(
                f"{what} failed: the server's certificate is not trusted ({why[1]}); "
                + settings.certificate_remedy
            )
        return Unavailable(f"{what} failed: no TLS connection; check the certificates")
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return Unavailable(f"{what} failed: the server cannot be reached")
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return Broken(f"{what} failed: the reply was cut off")
    if isinstance(error, OSError) and not isinstance(error, requests.RequestException):
        return Broken(f"{what} failed: {error.strerror or error}")
    return Broken(f"{what} failed: {type(error).__name__}")
