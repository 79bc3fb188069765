"""The certificates, proxy and logins that uv's and pip's settings give for reaching an index."""

import os
from contextlib import suppress

from ledger.ecosystems.python.index.installer_config import Layer, is_on, setting
from ledger.system.network.settings import NetworkSettings, Server

_USUAL_PATIENCE = 30
_CERTIFICATE_REMEDY = "if its authority is your own, name that in SSL_CERT_FILE or pip's `cert`"
_LOGIN_REMEDY = "check its limits, and the login in its address, .netrc or UV_INDEX_<NAME>_PASSWORD"


def network_settings(
    servers: tuple[Server, ...], uv: list[Layer], pip: list[Layer]
) -> NetworkSettings:
    replacing = [
        os.environ.get("SSL_CERT_FILE", ""),
        *os.environ.get("SSL_CERT_DIR", "").split(":"),
    ]
    adding = [os.environ.get(name, "") for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")]
    adding.append(setting("cert", pip))
    trusts_system = any(is_on(setting(key, uv)) for key in ("native-tls", "system-certs"))
    client = os.environ.get("SSL_CLIENT_CERT") or setting("client-cert", pip)
    insecure = [host for layer in uv for host in layer.words("allow-insecure-host")]
    insecure += [host for layer in pip for host in layer.words("trusted-host")]
    return NetworkSettings(
        certificate_remedy=_CERTIFICATE_REMEDY,
        login_remedy=_LOGIN_REMEDY,
        slowness_remedy="UV_HTTP_TIMEOUT sets that limit",
        patience=_patience(),
        servers=servers,
        authorities=tuple(dict.fromkeys(_absolute(path) for path in replacing + adding if path)),
        usual_authorities=trusts_system or not any(map(os.path.exists, replacing)),
        client_certificate=client and _absolute(client),
        insecure_hosts=tuple(host.rpartition("://")[2].rstrip("/") for host in insecure),
        proxy=setting("https-proxy", uv) or setting("http-proxy", uv) or setting("proxy", pip),
    )


def netrc_login(host: str) -> tuple[str, str] | None:
    import netrc

    path = _absolute(os.environ.get("NETRC") or "~/.netrc")
    with suppress(OSError, ValueError, netrc.NetrcParseError):
        if entry := netrc.netrc(path).authenticators(host):
            return entry[0], entry[2]
    return None


def _patience() -> int:
    seconds = os.environ.get("UV_HTTP_TIMEOUT", "")
    return int(seconds) if seconds.isdecimal() and int(seconds) else _USUAL_PATIENCE


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))
