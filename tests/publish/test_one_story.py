"""Whatever happens to a claim, everything that shows it says the same."""

import json
import random
import re
import sqlite3
from contextlib import closing

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner

from ledger.cli import main
from support import github

PROBE = {"readme": "package", "contains": "fast"}


class Life:
    """One unpinned claim, and beside it a plain model of what should be said of it."""

    def __init__(self, workspace, index, monkeypatch):
        self.workspace, self.index = workspace, index
        self.site = workspace.root / "site" / "public"
        monkeypatch.chdir(workspace.root)
        for name, value in workspace.env.items():
            monkeypatch.setenv(name, value)
        self.names, self.truth, self.known = ["c0"], {}, {}
        self.swept, self.standing, self.life = {}, None, "live"
        self.addresses = set()
        self.release(True)
        self.write()

    def run(self, *arguments):
        """In this process, since starting it is most of what a command costs."""
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code in (0, 1), result.output
        return result.stdout

    def write(self, **keys):
        claim = {"package": "demo", "probe": PROBE, **keys}
        other = {"other": {"probe": None}}
        self.workspace.claims(other | ({} if self.life == "removed" else {self.names[-1]: claim}))

    def release(self, holds):
        version = f"{len(self.truth) + 1}.0"
        self.index.publish("demo", version, readme="It is fast." if holds else "It is slow.")
        self.truth[version] = "PASS" if holds else "FAIL"

    def verify(self):
        self.run("verify")
        self.standing = list(self.truth)[-1]
        self.known[self.standing] = self.truth[self.standing]

    def sweep(self):
        self.run("sweep", self.names[-1])
        self.swept = dict(self.truth)

    def rename(self, keep_formerly):
        self.names.append(f"c{len(self.names)}")
        self.write(formerly=[self.names[-2]])
        self.verify()
        if not keep_formerly:
            self.write()

    def retract(self):
        if self.standing:
            self.run("retract", self.status()["entry"], "--reason", "A mistake.")
            self.known[self.standing], self.standing = None, None

    def retire(self):
        self.run("retire", self.names[-1], "--reason", "Done.")
        self.life = "retired"

    def remove(self):
        self.life = "removed"
        self.write()

    def status(self):
        claims = json.loads(self.run("status", "--json"))["claims"]
        (claim,) = (claim for claim in claims if claim["id"] != "other")
        return claim

    def check(self):
        name, verdict = self.names[-1], self.truth.get(self.standing)
        self.run("site", "build", "--no-explorer")
        files = {path for path in self.site.rglob("*") if path.is_file()}
        assert not self.addresses - files
        self.addresses = files
        status, facts = self.status(), json.loads(self.read(f"claims/{name}.json"))
        assert (status["id"], status["verdict"], facts["verdict"]) == (name, verdict, verdict)
        for earlier in self.names[:-1]:
            assert f"url={name}.html" in self.read(f"claims/{earlier}.html")
        self.check_badge_and_page(name, verdict)
        with closing(sqlite3.connect(self.site / "ledger.db")) as database:
            ((stored, ranges),) = database.execute(
                "select verdict, ranges from claims where id = ?", [name]
            )
            releases = database.execute("select version, outcome from releases where outcome > ''")
            releases = dict(releases)
        assert stored == verdict or self.life != "live"
        assert releases == {v: was for v, was in self.known.items() if was} | self.swept
        if self.swept:
            assert ranges in self.read(f"claims/{name}.html") or not verdict or self.life != "live"
            assert releases == {
                r["version"]: r["outcome"] for r in facts["sweep"]["releases"] if r["outcome"]
            }
            for ongoing, first in re.findall(r"(\w+) since ([\d.]+)", ranges):
                assert {was for v, was in releases.items() if v >= first} == {ongoing}
        if verdict and self.life == "live":
            citation = self.run("cite", name, "--no-run")
            assert verdict in citation and f"demo {self.standing}" in citation
            assert not self.swept or ranges in citation

    def check_badge_and_page(self, name, verdict):
        badge = re.search(f'aria-label="{name}: (.*?)"', self.read(f"badges/{name}.svg"))[1]
        answer = re.search(r"<strong>(.*?)</strong>", self.read(f"claims/{name}.html"))[1]
        if self.life != "live":
            assert badge == answer.lower() == self.life
            assert f"1 without a verdict. Not counted: 1 {self.life}." in self.run("status")
        elif verdict:
            assert f"{verdict} · {self.standing}" in badge
            assert verdict in answer and f"demo {self.standing}" in answer
        else:
            assert (badge, answer) == ("no verdict", "No standing verdict")

    def query(self, sql):
        with closing(sqlite3.connect(self.site / "ledger.db")) as database:
            return database.execute(sql).fetchall()

    def read(self, path):
        return (self.site / path).read_text()


@pytest.fixture
def life(workspace, index, monkeypatch):
    return Life(workspace, index, monkeypatch)


@pytest.mark.parametrize("seed", range(3))
def test_all_agree_and_no_address_dies_whatever_happens(life, seed):
    chance = random.Random(seed)

    def release_and_verify():
        life.release(chance.random() < 0.5)
        life.verify()

    def rename():
        life.rename(keep_formerly=True)

    steps = [life.sweep, life.retract, rename, rename, release_and_verify, release_and_verify]
    chance.shuffle(steps)
    for step in [life.verify, *steps, [life.retire, life.remove][seed % 2]]:
        step()
        life.check()


def test_a_release_that_breaks_a_swept_claim_ends_its_range_and_its_issue_stage(life):
    watch = [{"issue": "acme/demo#1", "fixed_when": "c0"}]
    life.workspace.write("claims/watch.yaml", json.dumps({"vendor": "demo", "watch": watch}))
    life.release(True)
    life.sweep()
    life.check()
    assert "<h2>Verified" in life.read("issues.html")
    life.release(False)
    life.verify()
    life.check()
    assert "PASS 1.0 to 2.0, FAIL since 3.0 or earlier" in life.read("claims/c0.html")
    assert "<h2>Not read yet" in life.read("issues.html")


def test_a_retracted_entry_supersedes_nothing(life):
    life.verify()
    first = life.status()["entry"]
    life.release(False)
    life.verify()
    life.retract()
    life.check()
    (page,) = (life.site / "entries").glob(f"{first[:12]}*")
    assert "was retracted" in page.read_text() and "FAIL" not in life.run("cite", first)
    assert "Superseded" not in page.read_text()


def test_addresses_outlive_formerly_and_a_claim_that_never_ran(life):
    life.verify()
    life.rename(keep_formerly=False)
    life.workspace.write("claims/new.yaml", "claims: [{id: brief, says: It is brief.}]")
    life.run("site", "build", "--no-explorer")
    (life.workspace.root / "claims" / "new.yaml").unlink()
    life.check()
    assert "brief was removed" in life.read("claims/brief.html")
    assert "brief: removed" in life.read("badges/brief.svg")


def test_a_range_says_where_it_may_pass_over_a_release_that_nobody_tried(life):
    life.sweep()
    life.release(False)
    life.release(True)
    life.verify()
    assert "PASS since 1.0 (not swept after 1.0)" in life.run("cite", "c0")
    life.sweep()
    assert "PASS in 1.0, FAIL in 2.0, PASS since 3.0\n" in life.run("cite", "c0")


def test_every_pin_that_was_verified_counts_and_no_cell_spans_an_untried_release(life):
    for holds in (True, True, False):
        life.release(holds)
    for pin in ("1.0", "4.0", "3.0"):
        life.write(package=f"demo=={pin}", vendor="demo")
        life.run("verify")
    life.run("site", "build", "--no-explorer")
    verdicts = [("1.0", "PASS"), ("3.0", "PASS"), ("4.0", "FAIL")]
    assert life.query("select version, outcome from releases order by position") == verdicts
    cells = re.findall(r"(\w+)</b><span>(.*?)</span>", life.read("vendors/demo.html"))
    assert [(version, verdict) for verdict, version in cells] == verdicts
    assert "The newest release tried differs" in life.read("claims/c0.html")


def test_mending_a_probe_is_no_change_in_the_world(life):
    life.write(probe=PROBE | {"contains": "fsat"})
    life.run("verify")
    life.write()
    assert life.run("verify").startswith("Revised\nPASS")
    life.run("site", "build", "--no-explorer")
    assert life.query("select role from entries order by recorded_at") == [("first",), ("revised",)]
    assert life.query("select * from changes") == []
    for page in map(life.read, ("feed.xml", "claims/c0.html")):
        assert "Revised: PASS at 1.0, where the earlier probe gave FAIL" in page
        assert "Changed from" not in page


def test_a_recheck_by_the_same_broken_script_corrects_nothing(life):
    life.workspace.write("probes/broken.py", "def probe():\n    return True\n")
    life.write(probe={"script": "probes/broken.py::probe", "equals": True})
    life.verify()
    life.release(True)
    life.verify()
    life.run("retract", "--probe", "probes/broken.py", "--reason", "It is always true.")
    life.run("site", "build", "--no-explorer")
    roles = "select role, retracted from entries where kind = 'verdict' order by recorded_at"
    assert life.query(roles) == [("first", 1), ("recheck", 1)]


def test_no_verdict_on_a_rewritten_claim_stands_under_its_old_sentence(life):
    life.write(says="It is slow.", probe=PROBE | {"contains": "slow"})
    life.sweep()
    life.verify()
    old = [entry["id"] for entry in json.loads(life.run("log", "--json"))["entries"]]
    life.write(says="It is fast.")
    life.sweep()
    life.verify()
    life.run("site", "build", "--no-explorer")
    assert len(old) == 2
    for entry in old:
        for text in (life.read(f"entries/{entry}.html"), life.run("cite", entry)):
            assert "It is slow." in text and "PASS" not in text
        assert re.search(r"now says +It is fast\..*PASS", life.run("show", entry), re.DOTALL)
    assert "rewritten" in life.read(f"entries/{old[-1]}.html")
    assert 'dir="auto">It is slow.</span>' in life.read("index.html")


@pytest.mark.parametrize(("by", "stale"), [("vendor", 1), ("third-party", 0)])
def test_only_the_vendors_words_are_its_stale_docstrings(life, by, stale):
    source = {"by": by, "quote": "It is fast.", "readme": "package"}
    life.write(source=source, probe=PROBE | {"contains": "slow"})
    life.run("verify")
    life.run("site", "build", "--no-explorer")
    queries = json.loads(life.read("metadata.json"))["databases"]["ledger"]["queries"]
    assert life.query("select said_by, quoted from claims where id = 'c0'") == [(by, 1)]
    assert len(life.query(queries["stale_docstrings"]["sql"])) == stale


def test_a_vendors_address_outlives_its_name_even_in_a_fresh_folder(life):
    life.write(vendor="acme")
    life.verify()
    life.write(vendor="zenith")
    life.run("site", "build", "--no-explorer")
    assert "It holds." in life.read("vendors/zenith.html")
    assert "It holds." not in life.read("vendors/acme.html")


def test_a_skipped_claim_is_not_said_to_be_unchecked(life):
    life.write(needs={"env": ["NO_SUCH_KEY"]})
    life.run("verify")
    life.check()
    page = life.read("claims/c0.html")
    assert "could not be checked" in page and "NO_SUCH_KEY" in page and "checked yet" not in page


def test_the_board_sets_apart_what_was_closed_unmerged_and_what_it_could_not_read(
    life, server, monkeypatch
):
    monkeypatch.setenv("GITHUB_API_URL", server.url)
    github.serve_pull_request(server, "acme/demo#1", state="closed")
    watch = [{"issue": "acme/demo#1"}, {"issue": "acme/demo#2"}]
    life.workspace.write("claims/watch.yaml", json.dumps({"watch": watch}))
    life.workspace.run("verify")
    life.run("site", "build", "--no-explorer")
    page = BeautifulSoup(life.read("issues.html"), "html.parser")
    sections = {f"#{section['id']}": section.text for section in page.select("section")}
    links = {link["href"]: link.text for link in page.select(".stages a")}
    assert list(sections) == list(links) == ["#alerts", "#closed-without-merging", "#not-read-yet"]
    assert links["#alerts"] == "1 with an alert" and "acme/demo#1" in sections["#alerts"]
    assert "acme/demo#1" in sections["#closed-without-merging"]
    assert "could not read" in sections["#not-read-yet"]


def test_a_vendor_is_not_scored_a_fail_for_dropping_a_boast(life):
    life.write(source={"by": "vendor"})
    life.release(False)
    life.sweep()
    life.verify()
    life.check()
    assert "1 WORDS GONE" in life.read("index.html") and "1 FAIL" not in life.read("index.html")


def test_a_break_in_a_newer_release_is_news_once_however_many_releases_follow(life):
    life.write(package="demo==1.1", probe={"attribute": "demo.X"})
    life.index.publish("demo", "1.1", "X = 1")
    life.run("verify")
    feeds = []
    for version in ("2.0", "3.0"):
        life.index.publish("demo", version, "")
        life.sweep()
        life.run("site", "build", "--no-explorer")
        feeds.append(life.read("feed.xml"))
    news = "Breaks in a newer release: FAIL at 2.0, though it holds at 1.1"
    assert feeds[0] == feeds[1] and feeds[0].count(news) == 1
    home = BeautifulSoup(life.read("index.html"), "html.parser")
    assert news in home.select_one(".timeline li").text
    assert home.select_one(".findings h3").text == "demo.X no longer exists in 3.0"
    assert "; 2.0 to 3.0" in home.select_one(".findings dl").text
    assert "BROKEN SINCE" in home.select_one("#claims").text
