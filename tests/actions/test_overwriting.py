"""No command writes over, or removes, what is not of its own kind."""

import os
from datetime import timedelta

import pytest

from ledger.actions import folders
from ledger.actions.folders import init
from ledger.claims.writing import refuse_unwritable
from ledger.model.errors import LedgerError
from ledger.publish.ci import require_replaceable
from ledger.publish.site.folder import MARKER, replacing
from ledger.system.files import lock_of, locked

XML = "<?xml version='1.0' encoding='utf-8'?>\n"
CLAIMS = "claims:\n  - {id: one, says: It holds., probe: {attribute: os.sep}}\n"


def make(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def files_in(root):
    return {str(p.relative_to(root)): p.read_text() for p in root.rglob("*") if p.is_file()}


@pytest.mark.parametrize(
    ("check", "name", "text"),
    [
        (require_replaceable, "app.py", "import os\n"),
        (require_replaceable, "__init__.py", ""),
        (require_replaceable, "claims.yaml", CLAIMS),
        (require_replaceable, "pom.xml", f"{XML}<project/>"),
        (require_replaceable, "junit.xml", f'{XML}<testsuites><testsuite name="pytest">'),
        (refuse_unwritable, "app.py", "import os\n"),
        (refuse_unwritable, "__init__.py", ""),
        (refuse_unwritable, "requirements.txt", "# None yet.\n"),
        (refuse_unwritable, "package.json", "{}"),
        (refuse_unwritable, "compose.yaml", "services: {}\n"),
    ],
)
def test_a_file_of_another_kind_is_refused(tmp_path, check, name, text):
    make(tmp_path, {name: text})
    (tmp_path / "link.yaml").symlink_to(name)
    for path in (name, f"{name}/inner", "link.yaml"):
        with pytest.raises(LedgerError, match=path):
            check(tmp_path / path)


@pytest.mark.parametrize(
    ("check", "name", "text"),
    [
        (require_replaceable, "empty.xml", ""),
        (require_replaceable, "cut", f'{XML}<testsuites><testsuite name="ledger scan" tes'),
        (refuse_unwritable, "new.yml", "# None yet.\n"),
        (refuse_unwritable, "claims.txt", CLAIMS),
    ],
)
def test_a_file_of_its_own_kind_is_taken(tmp_path, check, name, text):
    make(tmp_path, {name: text})
    check(tmp_path / name)
    check(tmp_path / "new/folder" / name)
    assert files_in(tmp_path) == {name: text}


def test_junit_is_refused_before_the_work_and_replaces_its_own_report(workspace, index):
    make(workspace.root, {"claims/c.yaml": CLAIMS, "a.py": "import demo\n", "b.py": ""})
    before = files_in(workspace.root)
    for command in ("scan --junit a.py b.py", "verify --junit claims/c.yaml"):
        run = workspace.run(*command.split(), code=2)
        assert "is not a JUnit report" in run.stderr and not run.stdout
    assert files_in(workspace.root) == before
    workspace.run("verify", "--junit", os.devnull, code=0)
    index.publish("demo", "1.0")
    scan, verify = ("scan a.py --package demo", "ledger scan"), ("verify", "ledger")
    for command, suite in (verify, scan, verify):
        workspace.run(*command.split(), "--junit", "report", code=0)
        assert f'name="{suite}"' in (workspace.root / "report").read_text()


def test_init_makes_nothing_where_a_file_has_the_name_of_a_folder(tmp_path):
    make(tmp_path, {"site": "mine"})
    with pytest.raises(LedgerError, match="site is not a folder"):
        init(tmp_path, github=False)
    assert os.listdir(tmp_path) == ["site"]


def build(out, files):
    with replacing(out) as draft:
        make(draft, files)


def test_a_site_keeps_what_others_put_in_it_at_any_depth(tmp_path):
    build(tmp_path / "out", {"static/old.css": "", "claims/gone/index.html": ""})
    theirs = {"CNAME": "mine", "static/logo.svg": "mine", ".git/HEAD": "mine"}
    make(tmp_path / "out", theirs)
    (tmp_path / "out/.git/refs").mkdir()
    build(tmp_path / "out", {"static/new.css": ""})
    built = files_in(tmp_path / "out")
    assert built == theirs | {"static/new.css": "", MARKER: f"{MARKER}\nstatic/new.css\n"}
    assert (tmp_path / "out/.git/refs").is_dir()

    with pytest.raises(LedgerError, match=r"logo\.svg was not made by"):
        build(tmp_path / "out", {"static/logo.svg": "ours"})
    assert files_in(tmp_path / "out") == built


def test_a_folder_that_the_marker_lists_is_replaced_whole(tmp_path):
    make(tmp_path / "out", {MARKER: "claims\n", "claims/private.html": "", "CNAME": ""})
    build(tmp_path / "out", {"claims/public.html": ""})
    assert files_in(tmp_path / "out").keys() == {MARKER, "claims/public.html", "CNAME"}


def test_pruning_removes_only_what_the_tool_made(tmp_path, monkeypatch):
    monkeypatch.setenv("LEDGER_CACHE_DIR", str(tmp_path))
    short, long = "0123456789abcdef", "ab" * 32
    theirs = [
        f"downloads/{short}-report.pdf",
        f"downloads/{'cd' * 32}",
        f"projects/{short}/main.py",
        f"repositories/{'ab' * 20}/HEAD",
        f"releases/{short}.tar.gz",
        "uv/Cargo.toml",
        "npm/_cacache/index",
    ]
    ours = [f"downloads/{long}", f"environments/{short}/x", f"parsed/{short}.json"]
    make(tmp_path, dict.fromkeys(theirs + ours, ""))
    (tmp_path / "trees").mkdir()
    (tmp_path / "trees" / short).symlink_to(tmp_path / "projects")
    for item in (f"downloads/{long}", f"environments/{short}"):
        with locked(lock_of(tmp_path / item)):
            pass
    assert folders.prune(timedelta(0)).removed == len(ours)
    assert {name for name in files_in(tmp_path) if ".locks" not in name} == set(theirs)


@pytest.mark.parametrize(("folder", "is_kept"), [("shared", True), ("ours", False)])
def test_pruning_leaves_the_users_own_uv_cache(tmp_path, monkeypatch, folder, is_kept):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "shared"))
    monkeypatch.setenv("LEDGER_CACHE_DIR", str(tmp_path / folder))
    tag = "Signature: 8a477f597d28d172789f06886806bc55"
    make(tmp_path / folder, {"uv/archive-v0/wheel": "", "uv/CACHEDIR.TAG": tag})
    folders.prune(timedelta(0))
    assert (tmp_path / folder / "uv/archive-v0/wheel").exists() == is_kept
