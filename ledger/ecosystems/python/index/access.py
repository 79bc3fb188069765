"""The certificates, proxy and logins that an installer's settings give for reaching an index."""

import os
from collections.abc import Sequence

from ledger.ecosystems.python.index.sources import Installer
from ledger.system.network.settings import NetworkSettings, Server

_USUAL_PATIENCE = 30
_CERTIFICATE_REMEDY = "if its authority is your own, name that in SSL_CERT_FILE"
_LOGIN_REMEDY = "check its limits, and the login in its address, .netrc or UV_INDEX_<NAME>_PASSWORD"


def network_settings(servers: Sequence[Server], installer: Installer) -> NetworkSettings:
    replacing = [
        os.environ.get("SSL_CERT_FILE", ""),
        *os.environ.get("SSL_CERT_DIR", "").split(":"),
    ]
    adding = [os.environ.get(name, "") for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")]
    adding.append(installer.authority)
    client = os.environ.get("SSL_CLIENT_CERT") or installer.client_certificate
    return NetworkSettings(
        certificate_remedy=_CERTIFICATE_REMEDY,
        login_remedy=_LOGIN_REMEDY,
        slowness_remedy="UV_HTTP_TIMEOUT sets that limit",
        patience=_patience(),
        servers=tuple(servers),
        authorities=tuple(dict.fromkeys(_absolute(path) for path in replacing + adding if path)),
        usual_authorities=installer.trusts_system or not any(map(os.path.exists, replacing)),
        client_certificate=client and _absolute(client),
        insecure_hosts=installer.insecure_hosts,
        proxy=installer.proxy,
    )


def _patience() -> int:
    seconds = os.environ.get("UV_HTTP_TIMEOUT", "")
    return int(seconds) if seconds.isdecimal() and int(seconds) else _USUAL_PATIENCE


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))
