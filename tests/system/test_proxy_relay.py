import base64
import socket
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

from ledger.model.errors import Unavailable
from ledger.system.network.proxy_relay import without_proxy_logins

REAL = base64.b64encode(b"me:p@ss/word")


@contextmanager
def relayed(scheme):
    """A proxy's socket, a connection to its relay, and the relay's address."""
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        proxy.settimeout(10)
        env = {"all_proxy": f"{scheme}me:p%40ss/word@127.0.0.1:{proxy.getsockname()[1]}"}
        with without_proxy_logins(env, "") as given:
            assert "word" not in given["all_proxy"]
            relay = urlsplit(given["all_proxy"])
            with socket.create_connection((relay.hostname, relay.port), 10) as client:
                yield proxy, client, relay


def head(method, login):
    return b"%s 127.0.0.1:9 HTTP/1.1\r\nProxy-Authorization: Basic %s\r\n\r\n" % (method, login)


def made_up(relay):
    return base64.b64encode(f"{relay.username}:{relay.password}".encode())


def passes(sender, sent, receiver, received):
    sender.sendall(sent)
    with receiver.makefile("rb") as stream:
        return stream.read(len(received)) == received


@pytest.mark.parametrize("scheme", ["http://", ""])
def test_a_tunnel_is_opened_with_the_real_login(scheme):
    with relayed(scheme) as (proxy, client, relay):
        client.sendall(head(b"CONNECT", made_up(relay)))
        with proxy.accept()[0] as upstream:
            assert passes(client, b"hello", upstream, head(b"CONNECT", REAL) + b"hello")
            assert passes(upstream, b"welcome", client, b"welcome")


def test_a_socks_proxy_gets_the_real_login():
    with relayed("socks5h://") as (proxy, client, relay):
        assert passes(client, b"\x05\x02\x00\x02", client, b"\x05\x02")
        client.sendall(b"\x01\x05build\x20" + relay.password.encode())
        with proxy.accept()[0] as upstream:
            assert passes(upstream, b"\x05\x02", upstream, b"\x05\x01\x02\x01\x02me\x09p@ss/word")
            assert passes(upstream, b"\x01\x00", client, b"\x01\x00")


def test_another_login_and_a_request_that_would_be_echoed_are_refused():
    with relayed("http://") as (_, client, relay):
        assert passes(client, head(b"CONNECT", b"b3RoZXI="), client, b"HTTP/1.1 407")
    with relayed("http://") as (_, client, relay):
        assert passes(client, head(b"TRACE", made_up(relay)), client, b"HTTP/1.1 407")


def test_what_has_no_login_is_left_alone():
    env = {"https_proxy": "http://127.0.0.1:9", "NO_PROXY": "a@b", "OTHER": "a@b"}
    with without_proxy_logins(env, "") as given:
        assert given == env


@pytest.mark.parametrize("proxy", ["socks4://me:word@127.0.0.1:9", "http://me:word@127.0.0.1:x"])
def test_a_proxy_that_cannot_be_relayed_is_refused_without_showing_it(proxy):
    with pytest.raises(Unavailable) as refusal, without_proxy_logins({"ALL_PROXY": proxy}, ""):
        pass
    assert "word" not in str(refusal.value)
