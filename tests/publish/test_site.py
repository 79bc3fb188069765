"""The built site: as files, in a real browser, and as live Datasette."""

import csv
import io
import json
import os
import shutil
import sqlite3
import threading
from contextlib import closing, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

import pytest
import requests
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright

from support import github as replies
from support.emulator import from_npm
from support.packages import Index
from support.server import Server

HOSTILE = "=1+1 <img src=x onerror=alert(1)></title></pre><script>alert(1)</script>]]> \x1b"
ROWS = "table.rows-and-columns tbody tr"
README = {"readme": "README.md", "contains": "fast"}


@pytest.fixture(scope="module")
def ledger(story_workspace):
    """A history with a change, a correction, a rename, a sweep, an alert and private evidence."""
    workspace = story_workspace
    with closing(Index()) as index, closing(Server()) as github:
        workspace.env |= {"UV_DEFAULT_INDEX": index.address, "GITHUB_API_URL": github.url}
        for version, code in [("1", '"It has X."'), ("2", f"X = {HOSTILE!r}"), ("3", "X = 1")]:
            index.publish("demo", version, code)
        replies.serve_pull_request(github, "a/b#1", "closed", title=HOSTILE)
        replies.serve_pull_request(
            github, "secret/b#2", base={"ref": "main", "repo": {"private": True}}
        )
        source = {"by": "vendor", "quote": HOSTILE, "url": "javascript:alert(1)"}
        stale = {"docstring": "demo", "quote": "It has X."}
        claims = {
            "hostile": {
                "says": HOSTILE,
                "vendor": f"../{HOSTILE}",
                "source": source,
                "conditions": {HOSTILE: HOSTILE},
                "probe": {"attribute": "demo.X"},
            },
            "swept": {
                "says": "It has an X.",
                "source": stale,
                "probe": {"attribute": "demo.X"},
                "issues": "a/b#1",
            },
            "private": {
                "says": "A secret plan.",
                "probe": {"pull_request": "secret/b#2", "state": "open"},
            },
            "old": README,
            "wrong": {"script": "probes/p.py::f"},
            "idle": {"probe": None},
        }
        workspace.write("probes/p.py", "def f(): return True")
        workspace.write("README.md", "fast")
        workspace.claims(claims, package="demo==2")
        workspace.first = workspace.verify(code=0)
        workspace.run("retract", "--probe", "probes/p.py", "--reason", HOSTILE, code=0)
        workspace.write("probes/p.py", "def f(): return False")
        workspace.write("README.md", "slow")
        claims["new"] = {"probe": claims.pop("old"), "formerly": "old"}
        workspace.claims(claims, package="demo==2")
        workspace.verify(code=1)
        workspace.run("sweep", "swept", code=0)
    workspace.env.clear()
    workspace.write("site/site.yaml", "title: Demo <ledger>\nurl: https://example.org/sub")
    return workspace


def build(workspace, out, *options):
    workspace.run("site", "build", "--out", out, *(options or ["--no-explorer"]), code=0)
    return {
        path.relative_to(out).as_posix(): path.read_bytes()
        for path in out.rglob("*")
        if path.is_file()
    }


def check_links_and_text(folder):
    for file in folder.rglob("*.html"):
        page = BeautifulSoup(file.read_text(), "html.parser")
        assert not page.select("img, script:not([src]), [onerror]"), file
        for tag in page.select("[href], [src]"):
            address = urlsplit(tag.get("href") or tag["src"])
            assert address.scheme == "https" or not (address.scheme or address.path.startswith("/"))
            assert (
                address.scheme
                or not address.path
                or (file.parent / unquote(address.path)).is_file()
            ), (file, address)
    for file in [folder / "feed.xml", *folder.glob("badges/*.svg")]:
        assert not [
            node for node in ElementTree.parse(file).iter() if node.tag.endswith(("img", "script"))
        ]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("built") / "out"


@pytest.fixture(scope="module")
def files(ledger, out):
    return build(ledger, out)


def test_a_build_is_the_same_each_time(ledger, files, tmp_path):
    assert files == build(ledger, tmp_path / "again")


def test_pages_link_up_and_keep_text_inert(files, out):
    check_links_and_text(out)


def test_nothing_private_or_local_is_published(ledger, files):
    local = str(ledger.root).encode()
    assert not [name for name, data in files.items() if b"secret" in data or local in data]


def test_a_change_is_told_from_a_correction(ledger, files):
    assert b"Superseded" in files[f"entries/{ledger.first['old']['entry']}.html"]
    assert b"<strong>Retracted" in files[f"entries/{ledger.first['wrong']['entry']}.html"]
    assert b'class="change FAIL"' in files["claims/new.html"]
    assert b'class="corrected FAIL"' in files["claims/wrong.html"]


def test_a_renamed_claim_keeps_its_addresses(files):
    assert b"new.html" in files["claims/old.html"]
    assert json.loads(files["claims/old.json"])["verdict"] == "FAIL"


def test_alerts_and_ranges_are_shown(files):
    assert b"closed-unmerged" in files["issues.html"] and b"2 to 3" in files["vendors/demo.html"]


def test_the_canned_queries_answer_their_questions(files, out):
    queries = json.loads(files["metadata.json"])["databases"]["ledger"]["queries"]
    with closing(sqlite3.connect(out / "ledger.db")) as database:
        answers = {
            name: database.execute(query["sql"]).fetchall() for name, query in queries.items()
        }
        assert database.execute("pragma foreign_key_check").fetchall() == []
    assert [row[1:4] for row in answers["flipped_this_month"]] == [("new", "PASS", "FAIL")]
    assert answers["stale_docstrings"] == [("swept", "It has X.", "1")]
    assert len(answers["corrections"]) == 3 and answers["merged_but_unreleased"] == []


def test_without_its_runtime_the_site_is_built_with_no_dead_link(ledger, tmp_path, monkeypatch):
    monkeypatch.setenv("LEDGER_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "pyodide.mjs").write_text("")
    report = ledger.run("site", "build", "--out", tmp_path / "out", "--runtime", tmp_path, code=0)
    assert "There is no explorer" in report.stdout
    check_links_and_text(tmp_path / "out")


def test_a_build_leaves_a_folder_alone_that_is_not_its_own(workspace):
    workspace.claims({"one": README})
    assert (
        "left alone"
        in workspace.run("site", "build", "--no-explorer", "--out", "claims", code=2).stderr
    )


def test_a_build_replaces_only_its_own_files(workspace, tmp_path):
    workspace.claims({"one": README})
    out = tmp_path / "out"
    build(workspace, out)
    (out / "CNAME").write_text("example.org")
    workspace.claims({"two": README})
    workspace.write(
        "site/templates/base.html",
        '{% extends "default/base.html" %}{% block footer %}Ours{% endblock %}',
    )
    files = build(workspace, out)
    assert "CNAME" in files and b"Ours" in files["index.html"]
    # The address was published, so it still answers, but no longer with the claim.
    assert b"It holds." not in files["claims/one.html"]
    assert b"claims/one.html" not in files["index.html"]


def test_a_failed_build_changes_nothing(workspace, tmp_path):
    workspace.claims({"one": README})
    out = tmp_path / "out"
    files = build(workspace, out)
    workspace.write("site/templates/index.html", "\n{% if %}")
    assert (
        "index.html:2"
        in workspace.run("site", "build", "--no-explorer", "--out", out, code=2).stderr
    )
    assert (out / "index.html").read_bytes() == files["index.html"]


def cells(text):
    return [cell for row in csv.reader(io.StringIO(text)) for cell in row]


def test_live_datasette_is_read_only_and_its_csv_holds_no_formula(ledger):
    with ledger.start("site", "serve", "--port=0") as server:
        try:
            address = next(word for word in server.stdout.readline().split() if "://" in word)
            exported = cells(requests.get(f"{address}/claims.csv?_stream=on", timeout=60).text)
            assert f"'{HOSTILE}" in exported and HOSTILE not in exported
            assert (
                requests.get(f"{address}.json?sql=delete+from+claims", timeout=60).status_code
                == 400
            )
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def published(ledger, tmp_path_factory):
    from_npm("axe-core")
    root = tmp_path_factory.mktemp("public")
    assert ledger.json("site", "build", "--out", root / "sub/path")["explorer"]
    check_links_and_text(root / "sub/path")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=root)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/sub/path/", root / "sub/path"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    if not (program := os.environ.get("LEDGER_TEST_BROWSER") or shutil.which("chromium")):
        pytest.skip("needs Chromium on PATH, or in LEDGER_TEST_BROWSER")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@contextmanager
def watched_page(browser, base):
    """A page, and its faults: console errors, dialogs, and requests that fail or leave the site."""
    faults = []
    with browser.new_context(
        base_url=base, permissions=["clipboard-read", "clipboard-write"]
    ) as context:
        context.on(
            "request", lambda r: r.url.startswith((base, "blob:", "file:")) or faults.append(r.url)
        )
        context.on("response", lambda r: r.status < 400 or faults.append(r.url))
        context.on("console", lambda m: m.type != "error" or faults.append(m.text))
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        context.set_default_timeout(120_000)
        yield context.new_page(), faults


@pytest.fixture
def page(browser, published):
    with watched_page(browser, published[0]) as (page, faults):
        yield page
    assert faults == []


@pytest.fixture(scope="module")
def explorers_page(browser, published):
    with watched_page(browser, published[0]) as watched:
        yield watched


@pytest.fixture
def explorer(explorers_page):
    """One page for all its tests, since starting Python in the browser is slow."""
    page, faults = explorers_page
    yield page
    found = faults.copy()
    faults.clear()
    assert found == []


def serious_findings(page):
    page.evaluate(from_npm("axe-core/axe.min.js").read_text())
    violations = page.evaluate("axe.run({preload: false})")["violations"]
    return [
        (v["id"], v["nodes"][0]["html"])
        for v in violations
        if v["impact"] in ("serious", "critical")
    ]


def test_a_reader_filters_opens_copies_and_follows_a_permalink(page, ledger):
    page.goto("index.html")
    page.get_by_label("Search").fill("an x")
    page.get_by_label("Verdict").select_option("PASS")
    expect(page.locator("#claims li")).to_have_count(1)
    page.locator("#claims a").click()
    page.get_by_role("button", name="Copy citation").click()
    expect(page.get_by_role("status")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == ledger.run("cite", "swept").stdout
    page.get_by_role("link", name=ledger.first["swept"]["entry"][:12]).click()
    expect(page.locator(".answer")).to_contain_text("holds at demo 2")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_pages_are_accessible_and_fit_a_phone(page, ledger, scheme):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": 360, "height": 700})
    retracted = f"entries/{ledger.first['wrong']['entry']}"
    for name in (
        "index",
        "issues",
        "vendors/demo",
        "claims/hostile",
        "claims/swept",
        "claims/wrong",
        retracted,
    ):
        page.goto(f"{name}.html")
        assert serious_findings(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, name


def test_from_disk_the_filter_works_and_the_explorer_says_why_it_does_not(page, published):
    page.goto((published[1] / "index.html").as_uri() + "?q=onerror")
    expect(page.locator("#found")).to_contain_text("1 of 5")
    page.goto((published[1] / "explore.html").as_uri())
    expect(page.get_by_role("status")).to_contain_text("serve this folder")


def test_the_explorer_facets(explorer):
    explorer.goto("explore.html#/ledger/claims")
    explorer.locator("#facet-status").get_by_role("link", name="FAIL").click()
    expect(explorer.locator(ROWS)).to_have_count(2, timeout=30_000)
    assert "status=FAIL" in explorer.url and serious_findings(explorer) == []


def test_the_explorer_searches(explorer):
    explorer.goto("explore.html#/ledger/claims?_search=onerror")
    # One claim says it, and another observed it.
    expect(explorer.locator(ROWS)).to_contain_text(
        ["<script>alert(1)</script>"] * 2, timeout=30_000
    )


def test_the_explorer_queries_and_downloads(explorer):
    explorer.goto("explore.html#/ledger")
    explorer.locator("textarea").fill("select says, -1 as n from claims where id = 'hostile'")
    explorer.get_by_role("button", name="Run SQL").click()
    expect(explorer.locator(ROWS)).to_have_count(1, timeout=30_000)
    assert serious_findings(explorer) == []
    downloaded = {}
    for name in ("CSV", "json"):
        with explorer.expect_download() as download:
            explorer.get_by_role("link", name=name, exact=True).click()
        downloaded[name] = Path(download.value.path()).read_text()
    assert cells(downloaded["CSV"])[2:] == [f"'{HOSTILE}", "-1"]
    assert json.loads(downloaded["json"])["rows"] == [[HOSTILE, -1]]
