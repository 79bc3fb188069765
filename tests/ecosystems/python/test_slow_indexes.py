import json
import random

import pytest

HTML = {"Content-Type": "text/html"}


def head(kind="text/html", length=None):
    stated = f"Content-Length: {length}\r\n" if length else ""
    return f"HTTP/1.0 200 OK\r\nContent-Type: {kind}\r\n{stated}\r\n".encode()


def test_half_a_listing_is_never_a_shorter_list(workspace, index):
    def halved(name):
        index.publish(name, "1.0")
        index.publish(name, "2.0", "NEW = 1")
        page = index.html(name)
        return index.route_ending(f"/{name}/"), page[: page.rindex(b"<a ")], len(page)

    for name in ("closed", "dependency"):
        path, half, _ = halved(name)
        index.routes[path] = lambda _, half=half: iter([head(), half])
    path, relayed, _ = halved("relayed")
    index.routes[path] = 200, HTML, relayed
    path, short, length = halved("short")
    index.routes[path] = lambda _: iter([head(length=length), short])
    index.routes[halved("whole")[0]] = lambda _: iter([head(), index.html("whole")])
    index.publish("app", "1.0", requires=["dependency"])
    index.routes[index.route_ending("/app/")] = 200, HTML, index.html("app")

    def new_in(name, package=None):
        return {"probe": {"attribute": f"{name}.NEW"}, "package": package or name}

    cut = {name: (new_in(name), "ERROR") for name in ("closed", "relayed", "short")}
    cut["dependency"] = new_in("dependency", "app"), "ERROR"
    results = workspace.expect(cut | {"whole": (new_in("whole"), "PASS")})
    assert all("cut off" in results[name]["reason"] for name in cut)


@pytest.mark.parametrize("framed", [True, False])
def test_a_document_cut_anywhere_before_its_end_is_not_whole(framed):
    from ledger.ecosystems.python.index.listings import is_whole_html

    page = b'<!DOCTYPE html>\n<HTML><body><a href="a">a</a><br/>\n<a href="b">b</a></body>'
    assert [n for n in range(len(page) + 1) if is_whole_html(page[:n], framed)] == [len(page)]
    assert is_whole_html(b'<a href="a">a</a>\n', framed) == framed


def slow_down(index, end, step, pause, with_head=False):
    path = index.route_ending(end)
    _, headers, content = index.routes[path]
    body = content if isinstance(content, bytes) else json.dumps(content).encode()
    start = head(headers.get("Content-Type", "application/zip"), len(body))

    def reply(request):
        data = start + body if with_head else body
        if not with_head:
            yield start
        for at in range(0, len(data) if request.method == "GET" else 0, step):
            yield data[at : at + step]
            if index.closing.wait(pause):
                return

    index.routes[path] = reply


def test_a_server_that_drips_or_stalls_costs_only_its_own_claims(workspace, index):
    for name in ("page", "headers", "wheel", "listing", "download", "sound"):
        index.publish(name, "1.0", readme="Read me.")
    slow_down(index, "/page/", 1, 0.5)
    slow_down(index, "/headers/", 1, 0.5, with_head=True)
    slow_down(index, "wheel-1.0-py3-none-any.whl", 1, 0.5)
    slow_down(index, "/listing/", 1, 600)
    slow_down(index, "download-1.0-py3-none-any.whl", 1, 600)
    workspace.env["UV_HTTP_TIMEOUT"] = "3"
    readme, name = {"readme": "package", "contains": "me"}, {"attribute": "os"}
    dripping = {
        "our-page": ({"probe": readme, "package": "page"}, "SKIPPED"),
        "our-headers": ({"probe": readme, "package": "headers"}, "SKIPPED"),
        "our-download": ({"probe": readme, "package": "wheel"}, "SKIPPED"),
    }
    stalled = {
        "uv-page": ({"probe": name, "with": ["listing"]}, "SKIPPED"),
        "uv-download": ({"probe": name, "with": ["download"]}, "SKIPPED"),
        "uv-build": ({"probe": name, "with": ["download"], "build": True}, "SKIPPED"),
    }
    results = workspace.expect(
        dripping | stalled | {"sound": ({"probe": readme, "package": "sound"}, "PASS")}
    )
    assert all("no progress" in results[name]["reason"] for name in dripping)
    for name in stalled:
        assert "timed out; UV_HTTP_TIMEOUT" in results[name]["reason"]


def test_a_long_download_that_keeps_coming_is_waited_for(workspace, index):
    files = {"demo/__init__.py": "", "demo/data": random.Random(1).randbytes(4 << 20).hex()}
    index.publish("demo", "1.0", files, readme="Read me.")
    slow_down(index, ".whl", 1 << 17, 0.07)
    workspace.env["UV_HTTP_TIMEOUT"] = "3"
    readme = {"readme": "package", "contains": "me"}
    workspace.expect(
        {"uv": ({"attribute": "demo"}, "PASS"), "ours": (readme, "PASS")}, package="demo"
    )
