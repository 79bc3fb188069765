"""`--since`, `--upgrade` and `--at`, on real repositories and real wheels."""

import shutil

import pytest

from ledger.actions.scan import ScanOptions, scan
from ledger.model.errors import LedgerError
from ledger.model.progress import NoProgress
from ledger.publish.terminal.bumps import change_blocks
from support.repository import Repository

CLIENT = "class Client:\n    def send(self, a): ...\n"
APP = "import lib\nlib.old\n"
PINS = {"lib": "1.0", "top": "1.0", "base": "1.0", "idle": "1.0"}


@pytest.fixture(scope="module")
def published(story_index):
    publish = story_index.publish
    for version in ("1.0", "1.1"):
        publish("lib", version, f"old = kept = 1\n{CLIENT}    def close(self): ...\n")
    for version in ("2.0", "2.1"):
        publish("lib", version, f"kept = new = 1\n{CLIENT.replace('a)', 'a, b)')}")
    publish("lib", "0.1", "")
    publish("top", "1.0", "from base import thing", requires=["base<3"])
    for version, text in {"1.0": "thing = 1", "1.1": "thing = 1", "2.0": ""}.items():
        publish("base", version, text)
    publish("base", "3.0", "thing = 1")
    publish("idle", "1.0", {"other_name.py": "f = 1"})
    publish("idle", "2.0", {"other_name.py": ""})
    publish("idle", "3.0", None, source={})
    return story_index


@pytest.fixture
def repository(published, workspace, monkeypatch):
    workspace.use_index(published)
    monkeypatch.setenv("UV_DEFAULT_INDEX", published.address)
    monkeypatch.chdir(workspace.root)
    return Repository(workspace.root)


def project(app=APP, declared="lib\ntop\nidle\n", **moved):
    pins = "".join(f"{name}=={version}\n" for name, version in (PINS | moved).items() if version)
    return {"requirements.in": declared, "requirements.txt": pins, "app.py": app}


def write(repository, files):
    for name, text in files.items():
        (repository.path / name).parent.mkdir(exist_ok=True)
        (repository.path / name).write_text(text)


def scanned(repository, path=".", **options):
    return scan(repository.path, [path], ScanOptions(**options), NoProgress())


def since(repository, before, after, **options):
    repository.commit(before)
    write(repository, after)
    return scanned(repository, since="HEAD", **options)


def broken(report):
    rows = [use for use in report.uses if use.judgement.outcome == "FAIL" and use.at != "from"]
    return sorted(f"{use.name}:{use.line} {use.at}" for use in rows)


def changes(report):
    return {each.name: each.outcome for each in report.comparison.changes}


MEMBER = "import lib\ndef f(c: lib.Client):\n    c.kept = 1\n"
OVERRIDE = "import lib\nclass Mine(lib.Client):\n    def send(self, a): ...\n"
OTHER = "import other_name\nother_name.f\n"
TOP = "import top\n"
MOVES = {
    "harmless": (APP, {"lib": "1.1"}, 0, {"lib": "PASS"}, []),
    "breaking": (APP, {"lib": "2.1"}, 1, {"lib": "FAIL"}, ["lib.old:2 to"]),
    "member": (MEMBER + "    c.close()\n", {"lib": "2.0"}, 1, {"lib": "FAIL"}, None),
    "override": (OVERRIDE, {"lib": "2.0"}, 1, {"lib": "FAIL"}, None),
    "broken before": ("from lib import never\n", {"lib": "1.1"}, 0, {"lib": "PASS"}, []),
    "not imported": (APP, {"idle": "2.0"}, 0, {"idle": "UNCHECKED"}, []),
    "another name": (OTHER, {"idle": "2.0"}, 1, {"idle": "FAIL"}, ["other_name.f:2 to"]),
    "no wheel": (OTHER, {"idle": "3.0"}, 2, {"idle": "ERROR"}, []),
    "not in the index": (APP, {"lib": "9.0"}, 2, {"lib": "ERROR"}, []),
    "reached": (TOP, {"base": "1.1"}, 0, {"base": "PASS"}, []),
    "crashes its user": (TOP, {"base": "2.0"}, 1, {"base": "FAIL"}, None),
    "conflict": (TOP, {"base": "3.0"}, 1, {"base": "FAIL"}, []),
    "undeclared": ("from base import thing\n", {"base": "2.0"}, 1, {"base": "FAIL"}, None),
    "nothing": ("from lib import never\n", {}, 0, {}, []),
}


@pytest.mark.parametrize(("app", "moved", "status", "outcomes", "rows"), MOVES.values(), ids=MOVES)
def test_a_move_in_the_lock(repository, app, moved, status, outcomes, rows):
    report = since(repository, project(app), project(app, **moved))
    assert (changes(report), report.exit_status) == (outcomes, status)
    assert rows is None or broken(report) == rows


NEVER = "import lib\nlib.never\n"
EDITS = {
    "moved down": (NEVER, {"app.py": "\n\n" + NEVER}, []),
    "renamed": (NEVER, {"app.py": "", "main.py": NEVER}, []),
    "once more": (NEVER, {"app.py": "import lib\nx = lib.never\nlib.never\n"}, ["lib.never:2 to"]),
    "new break": (APP, {"app.py": APP + "lib.new\n"}, ["lib.new:3 to"]),
    "harmless": (APP, {"app.py": APP + "lib.kept\n"}, []),
}


@pytest.mark.parametrize(("app", "edits", "rows"), EDITS.values(), ids=EDITS)
def test_an_edit_of_the_code(repository, app, edits, rows):
    report = since(repository, project(app), edits, at=["locked"])
    assert (broken(report), report.exit_status) == (rows, int(bool(rows)))


def test_only_new_code_answers_for_the_newest_release(repository):
    report = since(repository, project(), {"app.py": APP + "x = lib.old\n"})
    assert (broken(report), report.comparison.already_broken) == (["lib.old:3 newest"], 1)


def test_a_break_is_said_once_when_the_bound_moves_with_the_lock(repository):
    report = since(repository, project(declared="lib<2"), project(declared="lib>=2", lib="2.0"))
    assert (broken(report), changes(report)) == (["lib.old:2 to"], {"lib": "FAIL"})


def test_a_vendor_that_says_where_a_name_went_is_quoted(repository, published):
    words = "old has been moved to the newer package"
    refuse = f"def __getattr__(name):\n    raise AttributeError({words!r})\n"
    published.publish("told", "1.0", f"olds = 1\n{refuse}")
    write(repository, {"app.py": "from told import old"})
    (use,) = scanned(repository, packages=["told"]).uses
    assert (use.judgement.reason.endswith(f'"{words}"'), use.replacement) == (True, None)


def test_a_failing_move_casts_no_doubt_on_a_package_that_was_checked(repository, published):
    published.publish("kit", "1.0", "f = 1", requires=["base", "idle"])
    published.publish("kit", "2.0", "", requires=["base"])
    app, declared = "import kit, base\nkit.f, base.thing", "kit\nbase\n"
    before = project(app, declared, kit="1.0")
    after = project(app, declared, base="1.1", idle=None, kit="2.0")
    report = since(repository, before, after)
    assert [block.label for block in change_blocks(report, False)] == ["FAIL", "ok", ""]


def test_an_optional_dependency_comes_from_the_lock(repository, published):
    for version, text in {"1.0": "f = 1", "2.0": "from other_name import f"}.items():
        published.publish("plugin", version, text)
    app, declared = "from plugin import f", "plugin\nidle\n"
    before, after = (project(app, declared, plugin=version) for version in ("1.0", "2.0"))
    report = since(repository, before, after)
    assert (changes(report), report.exit_status) == ({"plugin": "PASS"}, 0)


@pytest.mark.parametrize("file", ["requirements.in", "README"])
def test_a_move_of_a_package_from_git_is_never_ok(repository, file):
    def files(commit):
        line = f"forked @ git+https://git.example.invalid/forked@{commit * 40}\n"
        return {file: "lib\n", "requirements.txt": f"lib==1.0\n{line}", "app.py": APP}

    assert since(repository, files("a"), files("a")).exit_status == 0
    assert since(repository, files("a"), files("b")).exit_status == 2


def test_a_use_through_an_object_in_another_file_is_new(repository):
    before = project("import lib\nclient = lib.Client()\n", lib="2.0")
    report = since(repository, before, {"main.py": "from app import client\nclient.send(1)\n"})
    assert ([use.file for use in report.uses if use.at == "to"][-1], report.exit_status) == (
        "main.py",
        1,
    )


def test_a_package_that_left_breaks_its_imports(repository):
    report = since(repository, project(OTHER), project(OTHER, "lib\ntop\n", idle=None))
    assert (broken(report), changes(report)) == (["other_name:1 to"], {"idle": "FAIL"})


@pytest.mark.parametrize(
    ("app", "old", "new", "status"),
    [
        (APP, "lib==1.0", "lib==1.1", 0),
        (APP, "lib==1.0", "lib==2.0", 1),
        (OVERRIDE, "lib==1.0", "lib==2.0", 1),
        (APP, "lib>=1,<2", "lib>=1", 1),
        (APP, "lib>=1", "lib>=1.1", 0),
        (APP, "lib>=1,<2", "lib>=0.1,<2", 1),
        (APP, "lib>=1,<2\ntop", "top", 1),
        ("import base\n", "base<2\ntop", "top", 0),
        (APP, "lib<2", "", 1),
    ],
)
def test_a_bound_without_a_lock(repository, app, old, new, status):
    report = since(repository, {"requirements.txt": old, "app.py": app}, {"requirements.txt": new})
    assert (len(changes(report)), report.exit_status) == (1, status)


def test_the_command_leaves_the_repository_alone(repository, workspace, published):
    repository.commit({**project(), ".gitattributes": "requirements.* export-ignore\n"})
    write(repository, project(lib="2.1"))

    def state():
        return {file: file.read_bytes() for file in repository.path.rglob("*") if file.is_file()}

    before = state()
    report = workspace.json("scan", ".", "--since=main", code=1)
    assert [(c["name"], c["from"], c["to"]) for c in report["changes"]] == [("lib", "1.0", "2.1")]
    assert [use["breaks_in"] for use in report["uses"] if use["outcome"] == "FAIL"] == ["2.0"]
    assert state() == before


def test_later_changes_of_the_revision_are_not_the_branchs(repository):
    first = repository.commit(project(lib="2.0"))
    repository.commit(project())
    repository.git("checkout", "-q", first)
    report = scanned(repository, since="main")
    assert (changes(report), report.exit_status) == ({}, 0)


def test_a_project_in_a_folder_with_a_linked_lock(repository):
    write(repository, {f"sub/{name}": text for name, text in project().items()})
    shutil.move("sub/requirements.txt", "pins.txt")
    (repository.path / "sub/requirements.txt").symlink_to("../pins.txt")
    repository.commit()
    write(repository, {"pins.txt": project(lib="2.0")["requirements.txt"]})
    assert changes(scanned(repository, "sub", since="HEAD")) == {"lib": "FAIL"}


def test_all_of_a_new_project_is_new(repository):
    report = since(repository, {}, project(NEVER), at=["locked"])
    assert (broken(report), report.exit_status) == (["lib.never:2 to"], 1)


@pytest.mark.parametrize("ref", ["nowhere", "--output=x", "", "HEAD..HEAD", "^HEAD"])
def test_an_unknown_revision_gets_the_remedy(repository, ref):
    repository.commit(project())
    with pytest.raises(LedgerError, match="fetch-depth: 0"):
        scanned(repository, since=ref)


def test_a_shallow_clone_and_no_repository_get_the_remedy(repository):
    repository.commit(project())
    repository.git("branch", "other")
    repository.commit(project(lib="1.1"))
    repository.git("clone", "-q", "--depth=1", "--no-single-branch", repository.path.as_uri(), "c")
    with pytest.raises(LedgerError, match=r"no commit.*fetch-depth: 0"):
        scanned(repository, "c", since="origin/other")
    shutil.rmtree(".git")
    with pytest.raises(LedgerError, match=r"is in none.*fetch-depth: 0"):
        scanned(repository, since="main")


def test_a_broken_old_lock_is_an_error(repository):
    before = {"pyproject.toml": '[project]\nname = "a"\ndependencies = ["lib"]', "uv.lock": "["}
    repository.commit(before)
    repository.git("rm", "-q", "uv.lock")
    with pytest.raises(LedgerError, match=r"as it was at HEAD.*: uv\.lock"):
        scanned(repository, since="HEAD")


@pytest.mark.parametrize(("wanted", "status"), [("lib==1.1", 0), ("lib", 1), ("base==3.0", 1)])
def test_an_upgrade_is_judged_before_any_edit(repository, wanted, status):
    write(repository, project())
    report = scanned(repository, upgrade=[wanted])
    assert (len(changes(report)), report.exit_status) == (1, status)


@pytest.mark.parametrize(
    ("declared", "at", "rows"),
    [
        ("lib", [], ["lib.old:2 newest"]),
        ("lib>=0.1", [], ["lib.old:2 floor", "lib.old:2 newest"]),
        ("lib>=0.1", ["floor,locked"], ["lib.old:2 floor"]),
        ("lib>=0.1", ["locked"], []),
    ],
)
def test_a_locked_project_is_held_only_to_a_floor_that_it_declares(repository, declared, at, rows):
    write(repository, project(declared=f"{declared}\ntop\nidle\n"))
    report = scanned(repository, at=at)
    assert (broken(report), report.exit_status) == (rows, int(bool(rows)))


def test_a_package_that_is_only_in_the_lock_is_checked_there(repository):
    write(repository, project("import base\nbase.never\n"))
    report = scanned(repository)
    assert broken(report) == ["base.never:2 locked"]
    assert [(d.name, d.through) for d in report.dependencies if d.through] == [("base", "top")]


def test_a_known_break_does_not_fail_the_move(repository):
    known = repository.path / "known.yaml"
    assert since(repository, project(), project(lib="2.0"), write=known).exit_status == 1
    assert scanned(repository, since="HEAD", known=known).exit_status == 0


def test_a_known_break_does_not_hide_a_release_that_cannot_be_tried(repository):
    write(repository, project(OTHER, idle="2.0"))
    known = repository.path / "known.yaml"
    report = scanned(repository, write=known, known=known)
    assert ([use.known for use in report.uses if use.line == 2], report.exit_status) == ([True], 2)


def test_packages_that_the_move_cannot_affect_are_not_downloaded(repository, published):
    published.publish("apart", "1.0", "f = 1")
    published.routes.pop(published.route_ending("apart-1.0-py3-none-any.whl"))
    entries = [("lib", "{}"), ("apart", "1.0")]
    lock = "version = 1\n" + "".join(
        f'[[package]]\nname = "{name}"\nversion = "{version}"\n'
        f'source = {{ registry = "{published.address}" }}\n'
        for name, version in entries
    )
    files = {
        "pyproject.toml": '[project]\nname = "a"\ndependencies = ["lib", "apart"]',
        "app.py": APP + "import apart\napart.f\n",
        "uv.lock": lock.replace("{}", "1.0"),
    }
    report = since(repository, files, {"uv.lock": lock.replace("{}", "1.1")})
    assert ([each.name for each in report.dependencies], report.exit_status) == (["lib"], 0)


def test_a_move_is_not_ok_if_no_code_was_read(repository):
    repository.commit(project())
    write(repository, project(lib="2.0"))
    assert scanned(repository, since="HEAD", exclude=["app.py"]).exit_status == 2


def test_an_extra_that_goes_with_a_move_in_the_lock_is_a_notice(repository, published):
    published.publish("server", "1.0", requires=["base; extra == 'fast'"])
    published.publish("server", "2.0")
    before, after = (project(APP, "lib\nserver[fast]", server=each) for each in ("1.0", "2.0"))
    for report in since(repository, before, after), scanned(repository, at=["locked"]):
        assert [(n.kind, n.name) for n in report.notices] == [("extra", "server[fast]")]
    assert not since(repository, after, {"app.py": APP + "lib.kept"}, at=["locked"]).notices


@pytest.mark.parametrize(("extra", "status"), [("base==1.0", 2), ("base", 1), ("lib==1.0", 1)])
def test_with_cannot_stand_in_for_a_locked_release(repository, extra, status):
    report = since(repository, project(TOP), project(TOP, base="2.0"), keys={"with": [extra]})
    assert report.exit_status == status


@pytest.mark.parametrize(("extra", "outcome"), [("fast", "FAIL"), ("tests", "UNCHECKED")])
def test_a_move_of_an_optional_dependency_reaches_its_user(repository, published, extra, outcome):
    name, text = (
        f"uses{extra}",
        "try: import other_name\nexcept ImportError: pass\nelse: other_name.f",
    )
    published.publish(name, "1.0", text, requires=[f"idle; extra == '{extra}'"])
    before, after = (project(f"import {name}", idle=v, **{name: "1.0"}) for v in ("1.0", "2.0"))
    assert changes(since(repository, before, after)) == {"idle": outcome}


@pytest.mark.parametrize(
    ("line", "is_unprovided"),
    [
        ("import nowhere.deep", True),
        ("import nowhere  # ledger: ignore", False),
        ("try: import nowhere\nexcept ImportError: pass", False),
        ("import sys\nif sys.platform == 'win32': import nowhere", False),
        ("import other_name, setuptools, tools.helper, __main__", False),
    ],
)
def test_an_import_that_nothing_provides_is_not_ok(repository, line, is_unprovided):
    edits = {"app.py": f"{APP}{line}\n", "tools/helper.py": ""}
    report = since(repository, project(), edits, at=["locked"])
    assert report.exit_status == (2 if is_unprovided else 0)
    whole = scanned(repository, at=["locked"])
    assert [each.name for each in whole.notices] == ["nowhere"] * is_unprovided
    assert since(repository, {}, {"more.py": line}, at=["locked"]).exit_status == 0


@pytest.mark.parametrize(("others", "rows"), [("", ["base:1 to"]), ("top", [])])
def test_a_bound_may_take_away_an_undeclared_package(repository, published, others, rows):
    name = f"carrier{others}"
    published.publish(name, "1.0", requires=["base<2"])
    published.publish(name, "2.0")
    before, after = ({"requirements.txt": f"{name}=={v}\n{others}"} for v in ("1.0", "2.0"))
    report = since(repository, {**before, "app.py": f"import base, {name}"}, after)
    assert (broken(report), report.exit_status) == (rows, len(rows))


def test_a_lock_that_was_deleted_is_not_ok(repository):
    repository.commit(project())
    repository.git("rm", "-q", "requirements.txt")
    assert scanned(repository, since="HEAD").exit_status == 2


def test_a_folder_of_a_worktree_with_a_submodule(repository, tmp_path, monkeypatch):
    (tmp_path / "inner").mkdir()
    Repository(tmp_path / "inner").commit({"module.py": NEVER + "lib.old\n"})
    write(repository, {f"sub/{name}": text for name, text in project("").items()})
    submodule = "-c", "protocol.file.allow=always", "submodule", "-q"
    repository.git(*submodule, "add", str(tmp_path / "inner"), "sub/vendored")
    repository.commit()
    repository.git("worktree", "add", "-q", "-b", "bump", "tree")
    repository.git("-C", "tree", *submodule, "update", "--init")
    write(repository, {"tree/sub/requirements.txt": project(lib="2.0")["requirements.txt"]})
    monkeypatch.chdir("tree/sub")
    report = scanned(repository, since="main")
    assert (broken(report), report.comparison.already_broken) == (["lib.old:3 to"], 1)


def test_an_import_may_come_from_a_range_that_the_lock_leaves_out(repository):
    before = {**project(declared="lib", idle=None), "requirements-dev.in": "idle==1.0"}
    report = since(repository, before, {"more.py": OTHER})
    assert (report.notices, report.exit_status) == ([], 0)


def test_the_last_dependency_takes_what_it_brought_with_it(repository):
    before = {"requirements.txt": "top", "app.py": "import base"}
    assert broken(since(repository, before, {"requirements.txt": ""})) == ["base:1 to"]


def test_two_upgrades_of_one_package_are_refused(repository):
    write(repository, project())
    with pytest.raises(LedgerError, match="twice"):
        scanned(repository, upgrade=["lib==2.0", "Lib==1.1"])


@pytest.mark.parametrize("text", ["lib[fast]==2.0", "lib==2.0; python_version < '3'"])
def test_an_upgrade_with_an_extra_or_a_marker_is_refused(repository, text):
    write(repository, project())
    with pytest.raises(LedgerError, match="write a name"):
        scanned(repository, upgrade=[text])
