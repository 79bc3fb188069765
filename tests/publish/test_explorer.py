"""The database and Datasette, at a size that needs several pages: served, and in a browser."""

import csv
import io
import json
import threading
from contextlib import closing, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from pathlib import Path
from urllib.parse import urlencode, urljoin

import pytest
import requests
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright

from support.browsers import chromium_program, texts, wait_for
from support.emulator import from_npm
from support.packages import Index

ROWS = "table.rows-and-columns tbody tr"
README = {"readme": "README.md", "contains": "fast"}
MANY = "with recursive n(i) as (select 1 union all select i + 1 from n limit 1200) select i from n"
FAILS_PART_WAY = f"select json(iif(i < 1100, i, '{{')) as json from ({MANY})"
IDLE = 120
SAYINGS = {
    "korean": "한국어 검색을 지원한다",
    "japanese": "高速な検索ができます",
    "plural": "Two cafés.",
}


@pytest.fixture(scope="module")
def ledger(story_workspace):
    """`broken` was swept while it passed, and then a release broke it."""
    workspace = story_workspace
    with closing(Index()) as index:
        workspace.env |= {"UV_DEFAULT_INDEX": index.address}
        source = {"docstring": "demo", "quote": "It has X."}
        broken = {"package": "demo", "source": source, "probe": {"attribute": "demo.X"}}
        claims = {f"idle-{n:03}": {"probe": None} for n in range(IDLE)}
        claims |= {name: {"says": says, "probe": None} for name, says in SAYINGS.items()}
        claims |= {"broken": broken, "retired": dict(broken), "removed": README}
        claims["watched"] = {"probe": None, "issues": "a/b#1"}
        claims["plural"] |= {"vendor": "Łódź Labs", "conditions": {"street": "Straße 5"}}
        workspace.write("README.md", "fast")
        workspace.claims(claims)
        index.publish("demo", "1", '"It has X."\nX = 1')
        workspace.run("sweep", "broken", code=0)
        index.publish("demo", "2", '"It has X."')
        workspace.run("verify", "broken", "retired", "removed")
        workspace.run("retire", "retired", "--reason", "Said twice.", code=0)
        del claims["removed"]
        workspace.claims(claims)
    workspace.env.clear()
    return workspace


@contextmanager
def serving(workspace):
    with workspace.start("site", "serve", "--port=0") as server:
        try:
            yield next(word for word in server.stdout.readline().split() if "://" in word)
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def served(ledger):
    with serving(ledger) as address:
        yield address


def get(address, **query):
    return requests.get(address, query, timeout=60)


def rows(address, **query):
    return get(f"{address}.json", _shape="array", **query).json()


def html(address, **query):
    return BeautifulSoup(get(address, **query).text, "html.parser")


def downloaded_counts(address, page):
    as_json, as_csv = (
        get(urljoin(address, page.find("a", string=name)["href"])) for name in ("json", "CSV")
    )
    return len(as_json.json()["rows"]), len(list(csv.DictReader(io.StringIO(as_csv.text))))


def test_a_query_downloads_whole(served):
    assert downloaded_counts(served, html(served, sql=MANY)) == (1200, 1200)


def test_a_later_page_of_a_table_downloads_all_of_it(served):
    page = html(f"{served}/claims", id__startswith="idle", _next="idle-099", _size=10)
    assert len(page.select(ROWS)) == 10
    assert downloaded_counts(served, page) == (IDLE, IDLE)


def test_a_program_can_still_ask_for_pages(served):
    found = rows(f"{served}/claims", _next="idle-099", _size=1)
    assert [row["id"] for row in found] == ["idle-100"]


@pytest.mark.parametrize(
    ("words", "found"),
    [
        *(("검색", ["korean"]), ("検索", ["japanese"]), ("索検", []), ("cafe", ["plural"])),
        *(("lodz", ["plural"]), ("strasse", ["plural"]), ("streets", ["plural"])),
        *(('"two cafes"', ["plural"]), ('"cafes two"', []), ('labs "two', ["plural"])),
        ('"demo 2" broken', ["broken"]),
    ],
)
def test_search_finds_what_the_home_page_finds_and_english_endings(served, words, found):
    assert [row["id"] for row in rows(f"{served}/claims", _search=words)] == found


def test_a_refused_query_comes_back_in_its_editor(served):
    page = html(served, sql="selct '</textarea>'")
    assert page.textarea.text == "selct '</textarea>'"
    assert "must be a SELECT" in page.select_one(".message-error").text


def test_a_claims_issue_is_shown_by_its_name(served):
    assert html(f"{served}/claim_issues").select_one("td.col-issue a").text == "a/b#1"


def test_every_claim_is_in_a_facet(served):
    facet = get(f"{served}/claims.json").json()["facet_results"]["status"]["results"]
    counts = {value["value"]: value["count"] for value in facet}
    assert counts == {"UNCHECKED": IDLE + 4, "FAIL": 1, "RETIRED": 1, "REMOVED": 1}


def test_a_facet_can_be_removed_after_the_filter_form_was_used(served):
    cross = html(f"{served}/claims", status__exact="FAIL").select_one("#facet-status a.cross")
    assert cross["href"] == f"{served}/claims"


def test_stale_docstrings_take_in_a_verdict_after_the_sweep_and_no_retired_claim(served):
    assert [row["id"] for row in rows(f"{served}/stale_docstrings")] == ["broken"]


def test_the_served_database_follows_verdicts_and_edits(workspace):
    workspace.write("README.md", "fast")
    workspace.claims({"one": README})
    with serving(workspace) as address:
        assert rows(f"{address}/claims")[0]["verdict"] is None
        workspace.verify(code=0)
        assert rows(f"{address}/claims")[0]["verdict"] == "PASS"
        workspace.write("claims/bad.yaml", "claims: [")
        reply = get(address)
        assert reply.status_code == 503 and "claims/bad.yaml" in reply.text
        (workspace.root / "claims/bad.yaml").unlink()
        assert len(rows(f"{address}/claims")) == 1


def test_the_served_database_follows_every_file_of_a_claim_and_the_settings(workspace):
    files = {"checks/run.py": "def check():\n    return 1", "data/deep/a.txt": "1"}
    for name, text in files.items():
        workspace.write(name, text)
    probe = {"script": "checks/run.py::check", "equals": 1}
    workspace.claims({"one": {"probe": probe, "needs": {"workspace": ["data"]}}})
    workspace.verify(code=0)
    with serving(workspace) as address:
        for name, text in files.items():
            assert rows(f"{address}/claims")[0]["verdict"] == "PASS"
            workspace.write(name, f"{text} ")
            assert rows(f"{address}/claims")[0]["verdict"] is None
            workspace.write(name, text)
        workspace.write("data/new.txt", "")
        assert rows(f"{address}/claims")[0]["verdict"] is None
        workspace.write("site/site.yaml", "title: Renamed")
        assert "Renamed" in get(urljoin(address, "/")).text


def test_a_served_download_that_fails_is_an_error(served):
    reply = get(f"{served}.csv", sql=FAILS_PART_WAY, _dl="on")
    assert (reply.status_code, reply.text) == (400, "malformed JSON")


@pytest.fixture(scope="module")
def site(ledger, tmp_path_factory):
    """Its address and its folder, and an event without which the database is not sent."""
    from_npm("axe-core")
    out = tmp_path_factory.mktemp("explorer") / "out"
    assert ledger.json("site", "build", "--out", out)["explorer"]
    released = threading.Event()
    released.set()

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/ledger.db":
                released.wait(120)
            super().do_GET()

        def end_headers(self):
            self.send_header("Cache-Control", "no-store")
            super().end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=out)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", out, released
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium_program(), args=["--disable-quic"]
        )


@contextmanager
def damaged(file, kept):
    """`kept` is the share of the file that stays, or None to remove it."""
    whole = file.read_bytes()
    file.unlink()
    if kept is not None:
        file.write_bytes(whole[: int(len(whole) * kept)])
    try:
        yield
    finally:
        file.write_bytes(whole)


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        *product(["explorer/page.js", "explorer/worker.js", "ledger.db"], [None, 0, 0.99]),
        *product(["explorer/pyodide.asm.wasm", "explorer/pyodide.asm.mjs"], [None, 0, 0.5]),
        *product(["explorer/datasette.zip", "explorer/python_stdlib.zip", "metadata.json"], [0.99]),
        *product(["explorer/pyodide.mjs", "explorer/pyodide-lock.json"], [0.5]),
    ],
)
def test_a_missing_or_cut_off_file_is_named(browser, site, name, kept):
    with damaged(site[1] / name, kept), browser.new_page() as page:
        page.goto(f"{site[0]}explore.html")
        said = page.locator(".banner:visible").inner_text()
        assert Path(name).name in said and ("missing" if kept is None else "cut off") in said
        assert "JavaScript" not in page.locator("main").inner_text()


def test_without_javascript_it_says_only_that(browser, site):
    with browser.new_page(java_script_enabled=False) as page:
        page.goto(f"{site[0]}explore.html")
        said = page.locator("main").inner_text()
        assert "needs JavaScript" in said and "page.js" not in said


@pytest.fixture(scope="module")
def start(browser, site):
    """One start of Python in the browser: first without a file, then retried, and very slow."""
    address, out, released = site
    with browser.new_page(base_url=address) as page:
        page.set_default_timeout(120_000)
        page.clock.install()
        with damaged(out / "explorer/pyodide.asm.wasm", None):
            page.goto("explore.html#/ledger/claims")
            page.locator("#status.banner").wait_for()
        released.clear()
        page.get_by_role("button", name="Try again").click()
        page.get_by_text("Waiting for ledger.db.").wait_for()
        page.clock.fast_forward("10:00")
        slow = [page.locator(part).is_visible() for part in ("progress", "#retry")]
        released.set()
        page.locator(f"{ROWS}, #status.banner").first.wait_for()
        assert page.locator("#status").is_hidden(), page.locator("#status").inner_text()
        yield page, slow


def opened(start, address, row_count):
    page = start[0]
    page.goto(f"explore.html#{address}")
    expect(page.locator(ROWS)).to_have_count(row_count, timeout=60_000)
    return page


def test_a_slow_start_shows_progress_and_a_retry_and_then_the_data(start):
    assert start[1] == [True, True]
    expect(opened(start, "/ledger/claims", 100).locator("#retry")).to_be_hidden()


def test_links_within_the_page_keep_the_filter_and_go_to_the_right_place(start):
    page = opened(start, "/ledger/claims?id__startswith=idle", 100)
    # The page before had 100 rows too.
    page.get_by_role("heading", name=f"{IDLE} rows").wait_for()
    page.get_by_role("link", name="Next page").click()
    expect(page.locator(ROWS)).to_have_count(IDLE - 100, timeout=60_000)
    expect(page.locator(ROWS).first).to_be_in_viewport()
    address = page.url
    page.get_by_role("link", name="advanced").click()
    expect(page.locator("#export")).to_be_in_viewport()
    page.get_by_role("link", name="Skip to the content").press("Enter")
    expect(page.locator("main")).to_be_focused()
    assert page.url == address
    with page.expect_download() as download:
        page.get_by_role("link", name="json", exact=True).click()
    assert len(json.loads(Path(download.value.path()).read_text())["rows"]) == IDLE


def test_an_applied_facet_can_be_removed(start):
    page = opened(start, "/ledger/claims?status=RETIRED", 1)
    page.locator("#facet-status").get_by_role("link", name="remove").click()
    expect(page.locator(ROWS)).to_have_count(100, timeout=60_000)


def test_a_stale_docstring_links_to_its_claim(start):
    link = opened(start, "/ledger/stale_docstrings", 1).locator("td.col-id a")
    expect(link).to_have_attribute("href", "claims/broken.html")


def test_a_row_that_search_found_links_to_its_page(start):
    page = opened(start, "/ledger/claims?_search=検索", 1)
    link = page.get_by_role("link", name="Open its page")
    expect(link).to_have_attribute("href", "claims/japanese.html")


def visit(browser, site, address):
    browser.get(f"{site[0]}explore.html#{address}")


def follow(browser, text):
    wait_for(browser, lambda: browser.find_elements("link text", text))[0].click()


def test_the_pages_of_a_sorted_table_hold_each_row_once(any_browser, site, served):
    visit(any_browser, site, "/ledger/claims?_sort_desc=vendor&_size=50&_col=vendor")
    wait_for(any_browser, lambda: "sorted by vendor" in "".join(texts(any_browser, "h3")))
    seen = texts(any_browser, "td.col-id")
    for _ in range(2):
        before = texts(any_browser, "td.col-id")
        follow(any_browser, "Next page")
        wait_for(any_browser, lambda before=before: texts(any_browser, "td.col-id") != before)
        seen += texts(any_browser, "td.col-id")
    assert sorted(seen) == [row["id"] for row in rows(f"{served}/claims")]


def test_a_download_that_fails_saves_nothing_and_says_why(any_browser, site):
    # Its page stops at a thousand rows, before the one that fails.
    visit(any_browser, site, f"/ledger?{urlencode({'sql': FAILS_PART_WAY})}")
    wait_for(any_browser, lambda: texts(any_browser, "td.col-json"))
    any_browser.execute_script("URL.createObjectURL = () => { window.saved = true; }")
    follow(any_browser, "CSV")
    said = wait_for(any_browser, lambda: texts(any_browser, "#status.banner:not([hidden])"))
    assert said == ["Nothing was downloaded: malformed JSON"]
    assert not any_browser.execute_script("return window.saved")
