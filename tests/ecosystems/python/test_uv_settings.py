import os

import pytest

from ledger.ecosystems.python.index.uv_settings import uv_settings


@pytest.fixture
def read(tmp_path, monkeypatch):
    for name in [*os.environ]:
        if name.startswith("UV_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("UV_CONFIG_FILE", str(tmp_path / "own.toml"))
    monkeypatch.setenv("NETRC", os.devnull)

    def settings(text):
        (tmp_path / "own.toml").write_text(text)
        return uv_settings(tmp_path, is_locked=False)

    return settings


@pytest.mark.parametrize(
    ("written", "address", "login"),
    [
        ("https://a.test/simple", "https://a.test/simple", None),
        ("https://me:p%40ss@a.test/simple/", "https://a.test/simple/", ("me", "p@ss")),
        ("https://token@A.test:443", "https://A.test:443", ("token", "")),
        ("http://me:pw@[::1]:8/a%20b", "http://[::1]:8/a%20b", ("me", "pw")),
        ("http://a.test/simple?sig=secret", "http://a.test/simple?sig=secret", None),
    ],
)
def test_what_uv_masks_in_an_address_is_recovered(read, written, address, login):
    text = f'# index-url = "https://me:old@a.test/simple/"\nindex-url = "{written}"'
    assert [(each.address, each.login) for each in read(text).sources] == [(address, login)]


def test_the_proxy_and_the_insecure_hosts_are_read(read):
    settings = read(
        'https-proxy = "http://me:pw@proxy.test:3128"\n'
        'allow-insecure-host = ["a.test", "https://b.test:8443"]'
    )
    assert settings.proxy == "http://me:pw@proxy.test:3128"
    assert settings.insecure_hosts == ("a.test", "b.test:8443")
