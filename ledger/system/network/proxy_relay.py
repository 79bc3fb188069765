"""Lets vendor code use a proxy without knowing its password.

A relay on loopback stands in for the proxy. It takes a made-up login, which is worthless once the
relay has closed, and passes each connection on with the real one.
"""

import base64
import re
import secrets
import selectors
import socket
import ssl
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import unquote_to_bytes, urlsplit

from ledger.model.errors import Unavailable

_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}
_USER = "build"
_LONGEST_LINE = 1 << 16
# TRACE is left out, since its answer repeats the request with the real login.
_REQUEST = re.compile(rb"(CONNECT|GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) \S+ HTTP/1\.[01]\r\n")
_REPLACED = (b"proxy-authorization:", b"proxy-connection:", b"connection:")
_REFUSAL = (
    b"HTTP/1.1 407 Proxy Authentication Required\r\n"
    b'Proxy-Authenticate: Basic realm="ledger"\r\nContent-Length: 0\r\nConnection: close\r\n\r\n'
)
_SOCKS_OFFER, _SOCKS_CHOICE = b"\x05\x01\x02", b"\x05\x02"


@contextmanager
def without_proxy_logins(env: Mapping[str, str], authorities: str) -> Iterator[dict[str, str]]:
    """The variables, with a relay in place of each proxy that has a login."""
    with ExitStack() as relays:
        relayed = dict(env)
        for name, value in env.items():
            if re.fullmatch(r"(?i)(?!no_)\w+_proxy", name) and "@" in value:
                relayed[name] = relays.enter_context(_relay(value, authorities))
        yield relayed


@contextmanager
def _relay(proxy: str, authorities: str) -> Iterator[str]:
    with _Relay(proxy, authorities) as relay:
        threading.Thread(target=relay.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield relay.address
        finally:
            relay.shutdown()


class _Relay(ThreadingTCPServer):
    daemon_threads = True
    # uv opens dozens of connections at once.
    request_queue_size = 128

    def __init__(self, proxy: str, authorities: str) -> None:
        self.scheme, self._proxy, self.real_login = _parse(proxy)
        self._authorities, self._password = authorities, secrets.token_hex(16)
        self.made_up_login = _USER.encode(), self._password.encode()
        super().__init__(("127.0.0.1", 0), _Connection)

    @property
    def address(self) -> str:
        scheme = "http" if self.scheme == "https" else self.scheme
        return f"{scheme}://{_USER}:{self._password}@127.0.0.1:{self.server_address[1]}"

    def connect(self) -> socket.socket:
        upstream = socket.create_connection(self._proxy, timeout=30)
        if self.scheme == "https":
            trust = ssl.create_default_context(cafile=self._authorities)
            upstream = trust.wrap_socket(upstream, server_hostname=self._proxy[0])
        return upstream


def _parse(proxy: str) -> tuple[str, tuple[str, int], tuple[bytes, bytes]]:
    """Its scheme, host and port, and login. Installers take a missing scheme for `http`."""
    scheme, _, rest = proxy.partition("://") if "://" in proxy else ("http", "", proxy)
    login, _, place = rest.rpartition("@")
    user, _, password = map(unquote_to_bytes, login.partition(":"))
    with suppress(ValueError):
        parts = urlsplit(f"{scheme}://{place}")
        if parts.scheme in _PORTS and parts.hostname:
            port = parts.port or _PORTS[parts.scheme]
            return parts.scheme, (parts.hostname, port), (user, password)
    raise Unavailable(
        "a build cannot use the proxy without seeing its login; "
        "give the proxy an http, https or socks5 address"
    )


class _Connection(StreamRequestHandler):
    server: _Relay
    # Unbuffered, so that what follows the login is still in the socket.
    rbufsize = 0

    def handle(self) -> None:
        with suppress(OSError, ValueError):
            if self.server.scheme.startswith("socks"):
                self._relay_socks()
            else:
                self._relay_http()

    def _relay_http(self) -> None:
        request, headers = self.rfile.readline(_LONGEST_LINE), []
        while (line := self.rfile.readline(_LONGEST_LINE)).strip():
            headers.append(line)
        token = _basic(self.server.made_up_login)
        if not _REQUEST.fullmatch(request) or not any(token in line for line in headers):
            self.wfile.write(_REFUSAL)
            return
        ours = [b"Proxy-Authorization: Basic %s\r\n" % _basic(self.server.real_login)]
        if not request.startswith(b"CONNECT"):
            # Only the first request of a connection gets the login.
            ours.append(b"Connection: close\r\n")
        theirs = [line for line in headers if not line.lower().startswith(_REPLACED)]
        with self.server.connect() as upstream:
            upstream.sendall(b"".join([request, *ours, *theirs, b"\r\n"]))
            _join(self.connection, upstream)

    def _relay_socks(self) -> None:
        """The greeting of RFC 1928 and the login of RFC 1929."""
        _version, methods = self.connection.recv(2, socket.MSG_WAITALL)
        self.connection.recv(methods, socket.MSG_WAITALL)
        self.connection.sendall(_SOCKS_CHOICE)
        expected = _socks_login(self.server.made_up_login)
        if self.connection.recv(len(expected), socket.MSG_WAITALL) != expected:
            return
        with self.server.connect() as upstream:
            upstream.sendall(_SOCKS_OFFER)
            if upstream.recv(2, socket.MSG_WAITALL) == _SOCKS_CHOICE:
                upstream.sendall(_socks_login(self.server.real_login))
                _join(self.connection, upstream)


def _basic(login: tuple[bytes, bytes]) -> bytes:
    return base64.b64encode(b":".join(login))


def _socks_login(login: tuple[bytes, bytes]) -> bytes:
    return b"\x01" + b"".join(bytes([len(part)]) + part for part in login)


def _join(client: socket.socket, upstream: socket.socket) -> None:
    """Copies both ways until either closes. A TLS socket cannot be shared between threads."""
    with selectors.DefaultSelector() as selector:
        selector.register(client, selectors.EVENT_READ, upstream)
        selector.register(upstream, selectors.EVENT_READ, client)
        while True:
            for ready, _ in selector.select():
                source = client if ready.fileobj is client else upstream
                # TLS may have received only a record of its own, with no data to wait for.
                source.setblocking(False)
                try:
                    data = source.recv(1 << 16)
                except (BlockingIOError, ssl.SSLWantReadError):
                    continue
                finally:
                    source.setblocking(True)
                if not data:
                    return
                ready.data.sendall(data)
