"""One project with a dependency for each thing that can be true of a range."""

import pytest

from ledger.actions import scan as action
from ledger.model.progress import NoProgress
from ledger.publish.findings_json import scan_json
from ledger.scanning.releases import boundaries

REQUIREMENTS = """\
    fine>=1
    low>=1
    gone>=1
    open
    twin>=1
    unbuilt>=1
    ancient>=1
    gap>=1
    capped>=1,<2
    between>=1
    typo>=1
    held>=1
    idle>=1
    cloud-a>=1
    pulled>=1
    absent>=1
"""
APP = """\
    import fine, low, gone, opened, twins, unbuilt, ancient, gap, capped, between, typo, held
    import cloud.a, cloud.undeclared, tools, pulled
    fine.f, gone.f, opened.f, unbuilt.f, ancient.f, gap.f, capped.f, between.f, typo.nowhere
    low.f(1, key=2)
    held.f, cloud.a.f, tools.mine, pulled.f
"""
F = "f = 1"


def publish_all(index):
    def releases(name, *contents):
        for number, files in enumerate(contents, 1):
            index.publish(name, f"{number}.0", files, source={} if files is None else None)

    releases("fine", {"fine.py": F, "tools.py": ""}, F)
    index.publish("fine", "3.0", "", yanked=True)
    index.publish("fine", "4.0rc1", "")
    releases("low", "", "def f(a): ...", "def f(a, key): ...", "def f(a, key): ...")
    releases("gone", F, F, "", "")
    releases("open", {"opened.py": ""}, {"opened.py": F})
    releases("twin", {"twin.py": ""}, {"twin.py": "", "twins.py": ""})
    releases("unbuilt", None, F)
    releases("ancient", "print 'Python 2'", F)
    releases("gap", "", None, "raise OSError", F)
    releases("capped", "", F)
    releases("between", "", F, "")
    releases("typo", F)
    index.publish("pulled", "1.0", "")
    index.publish("pulled", "2.0", F, yanked=True)
    index.publish("pulled", "3.0", F)
    index.publish("base", "1.0", "old = 1", day="2020-01-01")
    index.publish("base", "2.0", "", day="2023-01-01")
    index.publish("held", "1.0", "from base import old as f", requires=["base"], day="2021-01-01")
    index.publish("held", "2.0", F)
    index.publish("idle", "1.0", F, requires=["not-in-the-index"])
    index.publish("cloud_a", "1.0", {"cloud/old/__init__.py": F})
    index.publish("cloud_a", "2.0", {"cloud/a/__init__.py": F})
    index.routes[index.route_ending("/cloud_a/").replace("_", "-")] = index.routes[
        index.route_ending("/cloud_a/")
    ]


@pytest.fixture(scope="module")
def scanned(story_workspace, story_index):
    publish_all(story_index)
    story_workspace.write("requirements.txt", REQUIREMENTS)
    story_workspace.write("app.py", APP)
    story_workspace.write("tools.py", "mine = 1")
    return story_workspace.json("scan", ".", "--write=claims/uses.yaml", "--all", code=2)


def dependency(report, name):
    return next(each for each in report["dependencies"] if each["name"] == name)


@pytest.mark.parametrize(
    ("name", "floor", "newest", "needs", "breaks_in", "outcome"),
    [
        ("fine", "1.0", "2.0", "1.0", None, "PASS"),
        ("low", "1.0", "4.0", "3.0", None, "FAIL"),
        ("gone", "1.0", "4.0", "1.0", "3.0", "FAIL"),
        ("open", "1.0", "2.0", "2.0", None, "FAIL"),
        ("twin", "1.0", "2.0", "2.0", None, "FAIL"),
        ("unbuilt", "1.0", "2.0", None, None, "INCONCLUSIVE"),
        ("ancient", "1.0", "2.0", None, None, "INCONCLUSIVE"),
        ("gap", "1.0", "4.0", "4.0", None, "FAIL"),
        ("capped", "1.0", "1.0", "2.0", None, "FAIL"),
        ("between", "1.0", "3.0", "2.0", "3.0", "FAIL"),
        ("typo", "1.0", "1.0", None, None, "FAIL"),
        ("held", "1.0", "2.0", "1.0", None, "PASS"),
        ("idle", "1.0", "1.0", None, None, "UNCHECKED"),
        ("cloud-a", "1.0", "2.0", "2.0", None, "FAIL"),
        ("pulled", "1.0", "3.0", "2.0", None, "FAIL"),
        ("absent", None, None, None, None, "ERROR"),
    ],
)
def test_each_range_gets_its_bounds(scanned, name, floor, newest, needs, breaks_in, outcome):
    found = dependency(scanned, name)
    keys = ("floor", "newest", "needs", "breaks_in", "outcome")
    assert [found[key] for key in keys] == [floor, newest, needs, breaks_in, outcome]


def test_releases_that_a_search_stepped_over_are_named(scanned):
    assert "2.0, 3.0 could not be tried" in str(dependency(scanned, "gap"))


def test_a_module_that_the_floor_lacks_fails_there_only(scanned):
    rows = [(u["at"], u["version"], u["outcome"]) for u in scanned["uses"] if u["name"] == "twins"]
    assert rows == [("floor", "1.0", "FAIL"), ("newest", "2.0", "PASS")]


def test_the_projects_modules_and_a_namespaces_other_parts_are_not_a_dependencys(scanned):
    names = [use["name"] for use in scanned["uses"]]
    assert not [name for name in names if name.startswith(("tools", "cloud.undeclared"))]


def test_a_named_release_fails_for_a_module_that_it_lacks(scanned, story_workspace):
    found = story_workspace.json("scan", ".", "--package=twin==1.0", "--package=gone<3", code=1)
    outcomes = {use["name"]: use["outcome"] for use in found["uses"]}
    assert outcomes == {"twins": "FAIL", "gone": "PASS", "gone.f": "PASS"}


def test_saved_claims_tell_the_floor_from_the_newest_and_hold(scanned, story_workspace):
    claims = story_workspace.verify(code=0)
    assert claims["uses-gone.f-in-1.0"]["outcome"] == "PASS"
    assert claims["uses-gone.f-in-newest"]["outcome"] == "FAIL"


def test_an_unchanged_scan_finds_and_writes_nothing_new(scanned, story_workspace):
    saved = story_workspace.root / "claims/uses.yaml"
    before = saved.read_text()
    assert story_workspace.json("scan", ".", "--write=claims/uses.yaml", "--all") == scanned
    assert saved.read_text() == before


@pytest.fixture
def scan(workspace, monkeypatch):
    """Scans the workspace in this process, and gives the report's JSON."""
    monkeypatch.chdir(workspace.root)

    def scanning(code, write=None):
        for name, value in workspace.env.items():
            monkeypatch.setenv(name, value)
        report = action.scan(
            workspace.root, ["."], action.ScanOptions(write=write, everything=True), NoProgress()
        )
        assert report.exit_status == code
        return scan_json(report)

    return scanning


def test_an_edit_and_a_new_release_are_seen_through_the_cache(workspace, index, scan):
    index.publish("demo", "1.0", F)
    workspace.write("requirements.txt", "demo>=1")
    workspace.write("app.py", "import demo")
    scan(code=0)
    workspace.write("app.py", "import demo\ndemo.f")
    index.publish("demo", "2.0", "")
    assert dependency(scan(code=1), "demo")["breaks_in"] == "2.0"


def test_moving_or_repeating_a_use_repeats_no_search(workspace, index, scan, monkeypatch):
    index.publish("demo", "1.0", F)
    index.publish("demo", "2.0", "")
    workspace.write("requirements.txt", "demo>=1")
    workspace.write("app.py", "import demo\ndemo.f")
    scan(code=1)
    monkeypatch.delattr(boundaries, "lowest_usable")
    workspace.write("app.py", "import demo\n\ndemo.f")
    workspace.write("more.py", "import demo\ndemo.f")
    failed = [use for use in scan(code=1)["uses"] if use["outcome"] == "FAIL"]
    places = [(use["file"], use["line"], use["breaks_in"]) for use in failed]
    assert places == [("app.py", 3, "2.0"), ("more.py", 2, "2.0")]


def test_a_member_fails_only_where_instances_lack_it_and_another_release_has_it(
    workspace, index, scan
):
    old = "class Client:\n def __init__(self): self.url = 1"
    index.publish("demo", "1.0", old)
    index.publish(
        "demo", "2.0", "class Client:\n url = property(id)\n def send(self): self.sent = 1"
    )
    workspace.write("requirements.txt", "demo>=1")
    workspace.write("app.py", "import demo\ndef f(c: demo.Client): c.url, c.send, c.sent, c.never")
    found = scan(code=1)
    failed = [(use["name"], use["at"]) for use in found["uses"] if use["outcome"] == "FAIL"]
    assert sorted(failed) == [("demo.Client.send", "floor"), ("demo.Client.sent", "floor")]


def test_a_failed_import_is_tried_again_unless_it_lacks_a_name(workspace, index, scan):
    chance = "import os\nword = 'x' + os.urandom(8).hex()\n"
    index.publish("lacking", "1.0", chance + "getattr(os, word)")
    index.publish("unlucky", "1.0", chance + "raise OSError(word)")
    workspace.write("requirements.txt", "lacking>=1\nunlucky>=1")
    workspace.write("app.py", "import lacking, unlucky")
    first, second = (scan(code=2) for _ in range(2))
    assert "has no attribute 'x" in str(dependency(first, "lacking"))
    assert dependency(first, "lacking") == dependency(second, "lacking")
    assert dependency(first, "unlucky") != dependency(second, "unlucky")


def test_a_long_search_sees_all_uses_at_its_boundary_and_members_on_its_way(workspace, index, scan):
    for number in range(1, 14):
        lines = ["class Client:", f" {'brief' if number == 7 else 'other'} = property(id)"]
        lines += ["late = 1" if number >= 10 else "", "" if number == 10 else "steady = 1"]
        index.publish("demo", f"{number}.0", "\n".join(lines))
    workspace.write("requirements.txt", "demo>=1")
    workspace.write("app.py", "import demo\ndemo.late, demo.steady")
    assert dependency(scan(code=1), "demo")["needs"] == "11.0"
    workspace.write("app.py", "import demo\ndef f(c: demo.Client): demo.late, c.brief")
    uses = scan(code=1)["uses"]
    assert {use["outcome"] for use in uses if use["name"] == "demo.Client.brief"} == {"FAIL"}


@pytest.mark.parametrize(
    ("mentioned", "defined", "most_installs"),
    [(9, 9, 4), (3, 9, 9), (1, 9, 7)],
    ids=["where it is first mentioned", "after it is first mentioned", "always mentioned"],
)
def test_the_source_only_says_where_to_try_first(
    workspace, index, scan, tmp_path, mentioned, defined, most_installs
):
    workspace.env["LEDGER_CACHE_DIR"] = str(tmp_path / "cache")
    for number in range(1, 15):
        text = "late = 1" if number >= defined else "# late" if number >= mentioned else ""
        index.publish("demo", f"{number}.0", text)
    workspace.write("requirements.txt", "demo>=1")
    workspace.write("app.py", "import demo\ndemo.late")
    assert dependency(scan(code=1), "demo")["needs"] == "9.0"
    installed = list((tmp_path / "cache/environments").glob("*/pyvenv.cfg"))
    assert 4 <= len(installed) <= most_installs


def test_a_name_that_another_import_removes_is_not_missing(workspace, index, scan):
    files = {"demo/__init__.py": "z = 1", "demo/a.py": "import demo; del demo.z"}
    index.publish("demo", "1.0", files)
    workspace.write("requirements.txt", "demo>=1")
    workspace.write("one.py", "import demo.a")
    workspace.write("two.py", "from demo import z")
    assert dependency(scan(code=0), "demo")["outcome"] == "PASS"


def test_a_name_that_only_instances_had_fails_where_it_is_gone(workspace, index, scan):
    other = "class Theme:\n    def __init__(self): self.dark = True\n"
    app = "class App:\n    def __init__(self): self.size = {}\n"
    index.publish("screens", "1.0", other + app.format("self.dark = 1"))
    index.publish("screens", "2.0", other + app.format("1"))
    workspace.write("requirements.txt", "screens>=1\n")
    code = "import screens\ndef draw(app: screens.App):\n    app.dark, app.size, app.never\n"
    workspace.write("draw.py", code)
    report = scan(code=1)
    newest = {use["name"]: use["outcome"] for use in report["uses"] if use["at"] == "newest"}
    assert newest["screens.App.dark"] == "FAIL"
    assert newest["screens.App.size"] == "PASS"
    assert newest["screens.App.never"] == "INCONCLUSIVE"


def test_a_name_set_from_the_classs_own_table_is_not_missing(workspace, index, scan):
    base = "class Event:\n    def __init__(self, **given): self.__dict__.update(given)\n"
    old = base + "class Request(Event):\n    _fields = ['method']\n"
    index.publish("events", "1.0", old)
    index.publish("events", "2.0", "class Request:\n    method = target = ''\n")
    workspace.write("requirements.txt", "events>=1\n")
    code = "import events\ndef serve(asked: events.Request):\n    asked.method, asked.target\n"
    workspace.write("serve.py", code)
    report = scan(code=1)
    floor = {use["name"]: use["outcome"] for use in report["uses"] if use["at"] == "floor"}
    assert floor["events.Request.method"] == "PASS"
    assert floor["events.Request.target"] == "FAIL"


def test_a_table_that_sets_nothing_does_not_supply_a_name(workspace, index, scan):
    index.publish("themes", "1.0", "class App:\n    dark = True\n")
    styled = "class App:\n    _STYLES = {'dark': 1}\n    def set(self, k, v): setattr(self, k, v)\n"
    index.publish("themes", "2.0", styled)
    workspace.write("requirements.txt", "themes>=1\n")
    workspace.write("draw.py", "import themes\ndef draw(app: themes.App): app.dark\n")
    assert scan(code=1)["dependencies"][0]["breaks_in"] == "2.0"


def test_each_broken_use_has_the_release_that_broke_it(workspace, index, scan):
    for version, text in {"1.0": "a = b = 1", "1.1": "b = 1", "1.1.1": "", "2.0": ""}.items():
        index.publish("demo", version, text)
    workspace.write("requirements.txt", "demo>=1")
    workspace.write("app.py", "import demo\ndemo.a, demo.b")
    broken = {
        use["name"]: use["breaks_in"] for use in scan(code=1)["uses"] if use["outcome"] == "FAIL"
    }
    assert broken == {"demo.a": "1.1", "demo.b": "1.1.1"}


def test_an_undeclared_package_is_checked_as_it_is_brought(workspace, index, scan):
    for number, text in enumerate(["a = b = 1", "b = 1", ""], 1):
        index.publish("base", f"{number}.0", text, day=f"202{number}-01-01")
    index.publish("dropped", "1.0", F, day="2020-01-01")
    index.publish("top", "1.0", F, requires=["base<3", "dropped"], day="2021-06-01")
    index.publish("top", "2.0", F, requires=["base<3"], day="2024-01-01")
    workspace.write("requirements.txt", "top>=1")
    workspace.write("app.py", "from base import a, b\nimport dropped, unknown")
    report = scan(code=1)
    failed = {(use["name"], use["at"]) for use in report["uses"] if use["outcome"] == "FAIL"}
    assert failed == {("base.a", "newest"), ("dropped", "newest")}
    assert [dependency(report, "base")[key] for key in ("through", "breaks_in")] == ["top", "2.0"]
    notices = {(each["kind"], each["name"]) for each in report["notices"]}
    assert notices == {("undeclared", "base"), ("undeclared", "dropped")}
    workspace.run("scan", ".", "--write=claims/uses.yaml", "--all", code=1)
    assert workspace.verify(code=0)["uses-base.a-in-newest"]["outcome"] == "FAIL"


def test_an_undeclared_package_starts_where_what_brings_it_works(
    workspace, index, scan, monkeypatch
):
    index.publish("base", "1.0", F, day="2020-01-01")
    index.publish("base", "2.0", "", day="2023-01-01")
    index.publish("top", "1.0", "from base import f", requires=["base"], day="2019-01-01")
    index.publish("top", "2.0", F, requires=["base"], day="2021-01-01")
    index.publish("top", "3.0", F, requires=["base"], day="2024-01-01")
    workspace.write("requirements.txt", "top")
    workspace.write("app.py", "import top\nfrom base import f")
    report = scan(code=1)
    assert [dependency(report, "base")[key] for key in ("floor", "breaks_in")] == ["1.0", "2.0"]
    monkeypatch.delattr(boundaries, "lowest_usable")
    assert scan(code=1) == report


def test_an_interrupted_scan_reports_and_saves_what_it_knows(workspace, index, scan, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    index.publish("demo", "1.0", F)
    index.publish("demo", "2.0", "")
    workspace.write("requirements.txt", "demo>=1")
    workspace.write("app.py", "import demo\ndemo.f")
    with monkeypatch.context() as patch:
        patch.setattr(boundaries, "lowest_usable", interrupt)
        stopped = dependency(scan(code=130, write=workspace.root / "claims/uses.yaml"), "demo")
    assert (stopped["outcome"], stopped["breaks_in"]) == ("FAIL", None)
    assert workspace.verify(code=0)["uses-demo.f-in-newest"]["outcome"] == "FAIL"
    assert dependency(scan(code=1), "demo")["breaks_in"] == "2.0"
