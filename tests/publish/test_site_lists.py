"""A site with hundreds of claims, in a browser the size of a phone."""

import os
import re
import shutil
from contextlib import closing
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright

from support.browsers import texts, wait_for
from support.packages import Index

LONG_NAME = "The  Vendor " + "with a very long name " * 5 + "Ltd"
FAST = {"readme": "README.md", "contains": "fast"}
WIDTH, HEIGHT = 360, 640


def about_demo(name, by, **source):
    probe = {"attribute": f"demo.{name}"}
    keys = {"says": f"It has {name}.", "package": "demo==2", "probe": probe}
    return keys | {"source": {"by": by, **source}}


@pytest.fixture(scope="module")
def site(story_workspace, tmp_path_factory):
    workspace = story_workspace
    claims = {
        "fixed": about_demo("LATE", "vendor") | {"conditions": {"dataset": "Zürich"}},
        "refuted": about_demo("NEVER", "vendor"),
        "unsaid": about_demo("OLD", "vendor", docstring="demo", quote="It has OLD."),
        "rumour": about_demo("ODD", "third-party"),
        "retired": about_demo("NEVER", "vendor"),
        "removed": about_demo("NEVER", "vendor"),
        **{f"asked-{n}": about_demo("NEVER", "self") for n in range(12)},
        "wordy": {
            "says": "It goes on, " * 25 + "to a résumé.",
            "formerly": "prolix",
            "vendor": LONG_NAME,
            "probe": FAST,
        },
        "hebrew": {"says": "זה מהיר.", "vendor": "other", "probe": FAST},
        "abroad": {"says": "A Straße in Łódź, d’Été.", "vendor": "other", "probe": None},
        **{f"bulk-{n}": {"vendor": "bulk", "probe": None} for n in range(320)},
    }
    workspace.write("README.md", "fast")
    with closing(Index()) as index:
        workspace.use_index(index)
        index.publish("demo", "1", "raise RuntimeError('broken at birth')")
        index.publish("demo", "2", "'It has OLD.'")
        for version, code in enumerate(["ODD = 1", "", "ODD = 1", "LATE = 1"], 3):
            index.publish("demo", str(version), code)
        workspace.claims(claims)
        workspace.verify(code=1)
        workspace.run("sweep", "fixed", "refuted", "unsaid", "rumour")
    workspace.run("retire", "retired", "--reason", "Done with.", code=0)
    del claims["removed"]
    workspace.claims(claims)
    out = tmp_path_factory.mktemp("lists") / "out"
    workspace.run("site", "build", "--no-explorer", "--out", out, code=0)
    return out.as_uri()


@pytest.fixture(scope="module")
def browser():
    if not (program := os.environ.get("LEDGER_TEST_BROWSER") or shutil.which("chromium")):
        pytest.skip("needs Chromium on PATH, or in LEDGER_TEST_BROWSER")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture
def page(browser, site):
    errors = []
    with browser.new_page(viewport={"width": WIDTH, "height": HEIGHT}) as page:
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(f"{site}/index.html")
        yield page
    assert errors == []


def test_a_vendor_is_scored_only_on_what_it_still_says(page):
    card = page.locator(".card", has_text="demo")
    scores = ["✕ 1 FAIL", "✓ 1 FIXED SINCE", "– 1 WORDS GONE"]
    expect(card.locator(".verdict")).to_have_text(scores)
    expect(card).to_contain_text("Said by others: 1 · Asked by us: 12")


def test_retired_and_removed_claims_are_in_no_total(page, site):
    expect(page.locator("main")).to_contain_text("339 claims about 4 vendors")
    page.goto(f"{site}/vendors/demo.html")
    expect(page.locator("main")).to_contain_text("16 claims,")
    expect(page.locator(".rows .verdict")).to_have_text(["– RETIRED", "– REMOVED"])


def test_a_row_says_whose_claim_at_which_version_and_what_differs_filtered_or_not(page):
    row = page.locator("#claims li", has_text="It has LATE.")
    unfiltered = row.inner_text()
    assert "The vendor’s words · demo 2" in unfiltered and "dataset: Zürich" in unfiltered
    assert "PASS at 6, the newest release tried" in unfiltered
    page.get_by_label("Search").fill("zurich")
    expect(page.locator("#claims li")).to_have_count(1)
    assert row.inner_text() == unfiltered


def test_next_keeps_the_filter_and_reaches_every_match(page):
    page.locator("[name=vendor]").select_option("bulk")
    seen = set()
    for number in (1, 2, 3):
        expect(page.locator("#found")).to_contain_text(f"page {number} of 3")
        seen.update(page.locator("#claims a").evaluate_all("links => links.map(a => a.href)"))
        if number < 3:
            page.get_by_role("link", name="Next").click()
    assert len(seen) == 320 and all("/bulk-" in address for address in seen)
    expect(page.get_by_role("link", name="Next")).to_have_count(0)


def test_a_long_name_with_doubled_spaces_is_a_vendor_like_any_other(page):
    page.locator("[name=vendor]").select_option(LONG_NAME)
    expect(page.locator("#claims li")).to_have_count(1)
    page.reload()
    expect(page.locator("#claims li")).to_have_count(1)


def test_search_is_on_the_first_screen_and_reads_a_long_sentence_to_its_end(page):
    expect(page.get_by_label("Search")).to_be_in_viewport(ratio=1)
    page.get_by_label("Search").fill("RESUME")
    expect(page.locator("#claims li")).to_have_count(1)
    expect(page.locator("#claims li")).to_be_in_viewport()


def test_all_that_needs_attention_can_be_reached(page):
    page.get_by_role("link", name="All 16 claims that need attention").click()
    expect(page.locator(".rows li")).to_have_count(16)


def test_recent_changes_name_the_claim(page):
    expect(page.locator(".timeline li").first).to_contain_text("It has NEVER.")


def test_text_runs_in_its_own_direction(page):
    expect(page.get_by_role("link", name="זה מהיר.")).to_have_css("direction", "rtl")


def test_a_claims_first_screen_leads_to_how_to_check_it(page, site):
    page.goto(f"{site}/claims/wordy.html")
    link = page.get_by_role("link", name="Check it yourself")
    expect(link).to_be_in_viewport()
    link.click()
    expect(page.get_by_role("heading", name="Check it yourself")).to_be_in_viewport()


def test_the_matrix_opens_on_the_newest_release_and_keeps_its_header_and_words(page, site):
    page.goto(f"{site}/vendors/demo.html")
    scroller = page.locator(".scroll")
    scroller.evaluate("box => box.scrollIntoView()")
    assert scroller.evaluate("box => box.scrollWidth > box.clientWidth")
    row = page.locator("tr", has_text="It has NEVER.").first
    claim, words = row.locator("th").bounding_box(), row.locator("td.FAIL b").bounding_box()
    assert claim["x"] + claim["width"] <= words["x"] <= WIDTH - words["width"]
    scroller.evaluate("box => box.scrollTop = box.scrollHeight")
    expect(page.get_by_role("columnheader", name="6")).to_be_in_viewport(ratio=0.9)


def test_the_matrix_keeps_the_vendors_words_apart(page, site):
    page.goto(f"{site}/vendors/demo.html")
    own = page.locator("tbody", has_text="The vendor’s words").locator("th a")
    expect(own).to_have_text(["It has LATE.", "It has NEVER.", "It has OLD."])


def test_a_cell_that_could_not_be_checked_gives_the_reason(page, site):
    page.goto(f"{site}/vendors/demo.html")
    cell = page.locator("td.ERROR").first
    cell.locator("summary").press("Enter")
    expect(cell.get_by_text("broken at birth")).to_be_visible()


def test_no_cell_shows_through_the_header_of_the_matrix(page, site):
    page.goto(f"{site}/vendors/demo.html")
    scroller, header = page.locator(".scroll"), page.locator("thead")
    scroller.evaluate("box => box.scrollIntoView()")
    pictures = set()
    for distance in (60, 130):
        scroller.evaluate("(box, distance) => box.scrollTop = distance", distance)
        pictures.add(page.screenshot(clip=header.bounding_box()))
    assert len(pictures) == 1


def test_a_finding_is_on_the_first_screen(page):
    finding = page.locator(".findings h3").first
    expect(finding).to_have_text("demo.NEVER does not exist in 6")
    expect(finding).to_be_in_viewport(ratio=1)


def test_without_scripts_every_count_leads_to_as_many_claims(browser, site):
    with browser.new_page(java_script_enabled=False) as page:
        counts = {}
        for address in ("index.html", "vendors/demo.html"):
            page.goto(f"{site}/{address}")
            links = page.locator("a.count")
            counts |= dict(links.evaluate_all("all => all.map(a => [a.href, a.innerText])"))
        assert len(counts) == 12
        for address, text in counts.items():
            page.goto(address)
            rows = page.locator(".rows li").count()
            while (following := page.get_by_role("link", name="Next", exact=True)).count():
                page.goto(following.evaluate("a => a.href"))
                rows += page.locator(".rows li").count()
            assert rows == int(re.search(r"\d+", text)[0]), text


def test_a_count_its_list_and_the_filter_show_the_same_claims(any_browser, site):
    def shown(says):
        wait_for(any_browser, lambda: texts(any_browser, "main > .rows a") == [says])

    claims = {"FAIL": "It has NEVER.", "FIXED SINCE": "It has LATE.", "WORDS GONE": "It has OLD."}
    for label, says in claims.items():
        any_browser.get(f"{site}/index.html")
        any_browser.find_element("partial link text", f"1 {label}").click()
        shown(says)
        any_browser.get(f"{site}/index.html?vendor=demo&by=vendor&verdict={quote(label)}")
        shown(says)


def test_a_renamed_claims_address_keeps_its_fragment(any_browser, site):
    any_browser.get(f"{site}/claims/prolix.html#check")
    wait_for(any_browser, lambda: any_browser.current_url.endswith("/wordy.html#check"))


def test_search_takes_words_as_they_are_typed_and_phrases_in_quotes(page):
    matches = {
        "strasse LODZ d'ete": 1,
        '"lodz strasse"': 0,
        "Łódź STRAẞE d’été": 1,
        '"has it"': 0,
        "“it has  late”": 1,
    }
    for query, number in matches.items():
        page.get_by_label("Search").fill(query)
        expect(page.locator("#claims li")).to_have_count(number)


def test_a_link_with_an_unknown_vendor_says_so(page, site):
    page.goto(f"{site}/index.html?vendor=<b>nobody")
    expect(page.locator("#found")).to_contain_text("This site has no vendor “<b>nobody”. 0 of")
    page.locator("[name=vendor]").select_option("other")
    expect(page.locator("#found")).to_have_text(re.compile("^2 of"))
