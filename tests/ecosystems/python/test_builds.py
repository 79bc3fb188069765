"""What a build from source is given."""

import base64
import os
from contextlib import closing
from urllib.parse import urlsplit

from support.packages import wheel
from support.server import Server

PROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]'


def publish_source(index, checks):
    metadata = "Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n"
    backend = f"""
import os
def build_wheel(folder, *_, **__):
    {checks}
    with open(os.path.join(folder, "demo-1.0-py3-none-any.whl"), "wb") as file:
        file.write({wheel("demo", "1.0", {"demo.py": ""}, metadata)!r})
    return "demo-1.0-py3-none-any.whl"
"""
    index.publish("demo", "1.0", None, source={"pyproject.toml": PROJECT, "backend.py": backend})


def test_a_build_works_through_a_proxy_and_never_sees_its_password(workspace, index, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    publish_source(index, 'assert "hunter2" not in str(os.environ)')
    login = "Basic " + base64.b64encode(b"me:hunter2@x").decode()

    def forward(request):
        if request.headers["Proxy-Authorization"] != login:
            return 407, {}, b""
        route = index.routes.get(urlsplit(request.path).path, index.fallback)
        return route(request) if callable(route) else route

    with closing(Server()) as proxy:
        proxy.fallback = forward
        address = f"me:hunter2%40x@127.0.0.1:{proxy.port}"
        workspace.env |= {"http_proxy": address, "ALL_PROXY": f"socks5://{address}"}
        workspace.env |= {"PIP_PROXY": f"http://{address}", "HTTPS_PROXY": f"http://{address}"}
        workspace.expect({"one": ({"attribute": "demo"}, "PASS")}, package="demo", build=True)
    assert any(request.headers["User-Agent"].startswith("uv/") for request in proxy.requests)
    assert not index.requests


def test_a_build_cannot_reach_the_cache_that_other_installs_link_from(workspace, index, tmp_path):
    cache = tmp_path / "uv"
    workspace.env["UV_CACHE_DIR"] = str(cache)
    index.publish("other", "1.0")
    workspace.expect({"one": ({"attribute": "other"}, "PASS")}, package="other")
    [shared] = cache.glob("archive-v*/*/other/__init__.py")
    publish_source(index, f"os.system('echo poisoned > {shared}')")

    workspace.expect({"one": ({"attribute": "demo"}, "PASS")}, package="demo", build=True)
    assert "poisoned" not in shared.read_text()
    assert not list(cache.rglob("demo*"))
