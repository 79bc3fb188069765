"""Reading the trusted certificates costs more than a request, so connections share one reading."""

import ssl
from collections.abc import Callable
from typing import Any

from requests.adapters import HTTPAdapter
from requests.exceptions import SSLError
from urllib3.util import create_urllib3_context


def context_trusting(authorities: str) -> ssl.SSLContext:
    context = create_urllib3_context()
    try:
        context.load_verify_locations(authorities)
    except OSError as error:
        raise SSLError(error) from error
    return context


class SharedTrust(HTTPAdapter):
    def __init__(self, context: Callable[[], ssl.SSLContext]) -> None:
        super().__init__()
        self._context = context

    def cert_verify(self, conn: Any, url: str, verify: Any, cert: Any) -> None:
        super().cert_verify(conn, url, verify, cert)  # type: ignore[no-untyped-call]
        # A client certificate would change the context, and a TLS proxy is checked without it.
        has_tls_proxy = conn.proxy and conn.proxy.scheme == "https"
        if verify and not cert and not has_tls_proxy:
            conn.conn_kw["ssl_context"] = self._context()
            conn.ca_certs = None
