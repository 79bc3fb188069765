"""Which releases a lock gives this machine, and what is said of one that is wrong."""

import json
from textwrap import dedent

import pytest
from pypi_simple import PYPI_SIMPLE_ENDPOINT

from ledger.ecosystems.python.index.settings import index_settings
from ledger.model.errors import LedgerError
from ledger.scanning.project.find import read_project

PROJECT = '[project]\nname = "app"\ndependencies = ["demo>=1"]\n'
INDEX = 'source = { registry = "https://own.invalid/simple" }'
OLD, NEW = "python_full_version < '3.8'", "python_full_version >= '3.8'"
WINDOWS = "sys_platform == 'win32'"


def package(name, version, *more, table="package"):
    return "\n".join([f"[[{table}]]", f'name = "{name}"', f'version = "{version}"', *more, ""])


UV = "version = 1\n" + "".join(
    [
        package("demo", "1.0", INDEX, f'resolution-markers = ["{NEW}"]')
        + f'dependencies = [{{name = "Help_er"}}, {{name = "win", marker = "{WINDOWS}"}}]\n',
        package("demo", "3.0", INDEX, f'resolution-markers = ["{OLD}"]'),
        package("help-er", "2.0", INDEX),
        package("win", "1.0", INDEX),
        package("app", "1", 'source = { editable = "." }', 'dependencies = [{name = "demo"}]'),
    ]
)
POETRY_1 = "".join(
    [
        package("demo", "1.0", "[package.dependencies]")
        + f'Help_er = [{{version = "^2", markers = "{NEW}"}},\n'
        + f'{{version = "3", markers = "{OLD}"}}]\n'
        + f'win = {{version = "*", markers = "{WINDOWS}"}}\n',
        package("help-er", "2.0"),
        package("help-er", "3.0"),
        package("win", "1.0"),
        '[metadata]\nlock-version = "1.1"\n',
    ]
)
POETRY_2 = "".join(
    [
        package("demo", "1.0", "[package.dependencies]")
        + 'absent = ["<2", ">=1"]\n'
        + """help-er = {version = "*", optional = true, markers = "extra == 'fast'"}\n""",
        package("help-er", "2.0", 'groups = ["main", "dev"]', f'markers = {{dev = "{OLD}"}}'),
        package("help-er", "3.0", f'markers = "{OLD}"'),
        '[metadata]\nlock-version = "2.1"\n',
    ]
)
PDM = '[metadata]\nlock_version = "4.5.0"\n' + "".join(
    [
        package("demo", "1.0"),
        package("demo", "1.0", 'extras = ["fast"]', 'dependencies = ["demo==1.0", "help-er>1"]'),
        package("help-er", "2.0"),
        package("win", "1.0", f'marker = "{WINDOWS}"'),
    ]
)
PYLOCK = 'lock-version = "1.0"\n' + "".join(
    [
        package("demo", "1.0", table="packages"),
        package("help-er", "2.0", "marker = \"'dev' in dependency_groups\"", table="packages"),
        package("win", "1.0", f'marker = "{WINDOWS}"', table="packages"),
    ]
)
COMPILED = f"""\
demo==1.0 \\
    --hash=sha256:00
    # via -r requirements.in
help-er==2.0 ; {NEW}
    # via
    #   -r requirements.in
    #   demo
help-er==3.0 ; {OLD}  # via demo
"""
PIPENV = json.dumps(
    {
        "_meta": {"pipfile-spec": 6},
        "default": {"demo": {"version": "==1.0"}, "win": {"version": "==1", "markers": WINDOWS}},
        "develop": {"demo": {"version": "==3.0"}, "help-er": {"version": "==2.0"}},
    },
    indent=1,
)


@pytest.fixture
def read(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)

    def reading(files, path="."):
        for name, text in {"pyproject.toml": PROJECT, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(dedent(text).encode())
        return read_project([path])

    return reading


def versions(project):
    return {name: each.version for name, each in project.lock.packages.items()}


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("file", "text", "line", "needs"),
    [
        ("uv.lock", UV, 4, ("help-er",)),
        ("poetry.lock", POETRY_1, 3, ("help-er",)),
        ("poetry.lock", POETRY_2, 3, ("help-er",)),
        ("pdm.lock", PDM, 5, ("help-er",)),
        ("pylock.toml", PYLOCK, 4, None),
        ("pylock.web.toml", PYLOCK, 4, None),
        ("Pipfile.lock", PIPENV, 6, None),
        ("requirements.txt", COMPILED, 1, ("help-er",)),
    ],
    ids=["uv", "poetry-1", "poetry-2", "pdm", "pylock", "named", "pipenv", "compiled"],
)
def test_a_lock_gives_the_releases_for_this_machine(read, saved, file, text, line, needs):
    project = read({file: saved(text)})
    assert versions(project) == {"demo": "1.0", "help-er": "2.0"}
    demo = project.lock.packages["demo"]
    assert (demo.file, demo.line, demo.needs) == (file, line, needs)


def test_markers_are_read_for_a_python_that_the_project_allows(read):
    lock = UV.replace("'3.8'", "'3.19'").replace('"1.0"', '"4.0"')
    project = read({"pyproject.toml": PROJECT + 'requires-python = ">=3.19"', "uv.lock": lock})
    assert versions(project)["demo"] == "4.0"


def test_a_member_of_a_workspace_has_the_lock_at_its_root(read):
    files = {"uv.lock": UV.replace('"."', '"libs/app"'), "libs/app/pyproject.toml": PROJECT}
    assert read(files, "libs/app").lock.file == "uv.lock"
    assert read({"examples/pyproject.toml": PROJECT}, "examples").lock is None


def test_a_package_from_git_is_passed_over(read):
    source = 'source = { git = "https://me:hunter2@own.invalid/demo" }'
    project = read({"uv.lock": "version = 1\n" + package("demo", "1.0", source)})
    assert (versions(project), project.dependencies) == ({}, [])
    assert "demo" in project.left_out
    assert project.passed_over[0].startswith("uv.lock:4: demo comes from git")
    assert "hunter2" not in repr(project)


GIT = "https://me:hunter2@own.invalid/demo"


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("uv.lock", UV.replace(INDEX, f'source = {{ git = "{GIT}#COMMIT" }}')),
        (
            "poetry.lock",
            package(
                "demo",
                "1",
                "[package.source]",
                'type = "git"',
                f'url = "{GIT}"',
                'reference = "main"',
                'resolved_reference = "COMMIT"',
                "[metadata]",
            ),
        ),
        ("pdm.lock", PDM.replace('"1.0"', f'"1.0"\ngit = "{GIT}"\nrevision = "COMMIT"')),
        (
            "pylock.toml",
            PYLOCK.replace(
                'version = "1.0"\n[[packages]]\nname = "help',
                f'vcs = {{url = "{GIT}", commit-id = "COMMIT"}}\n[[packages]]\nname = "help',
            ),
        ),
        ("Pipfile.lock", PIPENV.replace('"version": "==1.0"', f'"git": "{GIT}", "ref": "COMMIT"')),
        ("requirements.txt", f"demo @ git+{GIT}@COMMIT  # via app\ntool==1"),
    ],
    ids=["uv", "poetry", "pdm", "pylock", "pipenv", "compiled"],
)
def test_a_package_from_git_has_its_commit(read, file, text):
    located = read({file: text.replace("COMMIT", "ab" * 20)}).lock.located
    assert located["demo"].version == "ab" * 6 and "app" not in located


def test_a_package_with_an_index_of_its_own_is_checked_once_it_is_locked(read):
    files = {"pyproject.toml": PROJECT + '[tool.uv.sources]\ndemo = { index = "own" }'}
    assert read(files).dependencies == []
    project = read({**files, "uv.lock": UV})
    assert ([each.name for each in project.dependencies], project.passed_over) == (["demo"], [])


def test_the_compiled_files_of_groups_add_to_the_main_one(read):
    files = {
        "pyproject.toml": "",
        "requirements.in": "demo",
        "requirements.txt": "demo==1.0",
        "requirements-dev.in": "-r requirements.txt\ntool",
        "requirements-dev.txt": "demo==1.0\ntool==5",
    }
    project = read(files)
    assert versions(project) == {"demo": "1.0", "tool": "5"}
    assert project.lock.packages["demo"].file == "requirements.txt"


def test_a_pipfile_is_a_project_file(read):
    pipfile = """\
        [packages]
        Demo = {version = ">=1", extras = ["fast"]}
        win = {version = "*", sys_platform = "== 'win32'"}
        ours = {path = "."}
        [dev-packages]
        help-er = "2.0"
    """
    project = read({"pyproject.toml": "", "Pipfile": pipfile, "Pipfile.lock": PIPENV})
    assert [(x.name, x.specifier, x.line, x.extra, x.marker) for x in project.dependencies] == [
        ("demo", ">=1", 2, "", ""),
        ("win", "", 3, "", 'sys_platform == "win32"'),
        ("help-er", "==2.0", 6, "dev", ""),
    ]
    assert "ours" in project.left_out and project.lock.file == "Pipfile.lock"


GROUP = PROJECT + '[dependency-groups]\ndev = ["tool"]\n'


@pytest.mark.parametrize(
    ("files", "lock"),
    [
        ({"pylock.toml": PYLOCK, "poetry.lock": POETRY_1, "uv.lock": UV}, "uv.lock"),
        ({"pylock.toml": PYLOCK, "pylock.dev.toml": ""}, "pylock.toml"),
        ({"pyproject.toml": GROUP, "pdm.lock": PDM}, "pdm.lock"),
        (
            {"uv.lock": UV.replace('"1.0"', '"0.5"') + '[manifest]\noverrides = [{name = "demo"}]'},
            "uv.lock",
        ),
        ({"requirements.txt": "demo==1.0"}, "requirements.txt"),
        ({"requirements.txt": "demo==1.0\ntool>=1"}, None),
        ({"requirements.txt": "tool==1.0"}, None),
        ({"pyproject.toml": "", "requirements.txt": "demo==1.0"}, None),
    ],
)
def test_which_file_is_the_lock(read, files, lock):
    assert getattr(read(files).lock, "file", None) == lock


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"uv.lock": ""}, r"uv.lock:1: .* version of its format; run `uv lock`"),
        ({"uv.lock": "version = 1\n\n[[package"}, r"uv.lock:\d: .*malformed.*`uv lock`"),
        ({"uv.lock": "version = 1\n<<<<<<< HEAD\n"}, r"uv.lock:2: .*merge conflict"),
        ({"uv.lock": "version = 1\n" + package("demo", "1")}, r"uv.lock:4: .*wrong shape"),
        ({"uv.lock": UV.replace('"2.0"', '"2 --pre"')}, r"uv.lock:15: .*valid name and version"),
        ({"uv.lock": UV.replace(WINDOWS, "windows")}, r"uv.lock:4: .*invalid marker"),
        ({"poetry.lock": POETRY_2.replace("2.1", "3.0")}, r"version 3.0 .*`poetry lock`"),
        ({"pdm.lock": PDM.replace("4.5.0", "5")}, r"version 5 .*`pdm lock`"),
        ({"pylock.toml": 'lock-version = "2.0"'}, r"pylock.toml:1: .*version 2.0"),
        ({"Pipfile.lock": "{\n\n,"}, r"Pipfile.lock:3: .*`pipenv lock`"),
        ({"Pipfile.lock": "[]"}, r"Pipfile.lock:1: .*malformed"),
        ({"requirements.txt": COMPILED + "=======\n>>>>>>> b"}, r"txt:10: .*merge conflict"),
        ({"requirements.txt": COMPILED + "tool>=1"}, r"txt:9: .*does not pin.*pip-compile"),
        ({"requirements.txt": "tool==1  # via x"}, r"toml:3: requirements.txt .* lacks demo"),
        ({"pyproject.toml": GROUP, "uv.lock": UV}, r"pyproject.toml:5: .* lacks tool"),
        ({"pdm.lock": PDM.replace('"1.0"', '"0.5"')}, r"has demo 0.5, which is outside >=1"),
        ({"pylock.a.toml": PYLOCK, "pylock.b.toml": PYLOCK}, r"pylock.a.toml and pylock.b.toml"),
        ({"pyproject.toml": PROJECT + '[tool.ledger]\nat = ["to"]'}, r"toml:5: .*floor, locked"),
        ({"pyproject.toml": PROJECT + "[tool.ledger]\nknown = 1"}, r"toml:5: .*a claim file"),
        ({"pyproject.toml": PROJECT + '[tool.ledger]\nknow = "a"'}, r"toml:5: .*the keys are"),
    ],
)
def test_what_is_wrong_is_said_with_its_place_and_remedy(read, files, message):
    with pytest.raises(LedgerError, match=message):
        read(files)


def test_the_settings_of_a_project(read, tmp_path):
    settings = '[tool.ledger]\nknown = "known.yaml"\nat = ["newest", "locked"]'
    project = read({"app/pyproject.toml": PROJECT + settings}, "app")
    assert (project.known, project.at) == (tmp_path / "app/known.yaml", ["locked", "newest"])


def uv_lock(source):
    return {"uv.lock": "version = 1\n" + package("demo", "1.0", f"source = {{ {source} }}")}


def pylock(wheel):
    demo = package("demo", "1.0", f"wheels = [{{ {wheel} }}]", table="packages")
    return {"pylock.toml": 'lock-version = "1.0"\n' + demo}


@pytest.mark.parametrize(
    ("files", "remedy"),
    [
        (uv_lock(f'registry = "{PYPI_SIMPLE_ENDPOINT}"'), ""),
        (uv_lock('registry = "https://mirror.invalid/simple/"'), ""),
        (uv_lock('registry = "https://me:hunter2@own.invalid/simple"'), ""),
        (uv_lock('registry = "wheels"'), "UV_FIND_LINKS"),
        (uv_lock('git = "https://own.invalid/demo"'), "from git"),
        (pylock('url = "https://mirror.invalid/files/demo.whl"'), ""),
        (pylock('url = "https://own.invalid/files/demo.whl"'), "UV_INDEX"),
        (pylock(f'url = "https://files.a.invalid/packages/0a/1b/{"c" * 60}/demo.whl"'), ""),
        (pylock('url = "https://files.a.invalid/packages/demo/1.0/demo.whl"'), "UV_INDEX"),
        ({"Pipfile": '[[source]]\nurl = "https://own.invalid/simple"'}, "UV_INDEX"),
    ],
)
def test_a_package_is_refused_unless_it_can_come_from_its_source(
    read, tmp_path, monkeypatch, files, remedy
):
    monkeypatch.setenv("UV_NO_CONFIG", "1")
    monkeypatch.setenv("UV_DEFAULT_INDEX", "https://mirror.invalid/simple")
    read(files)
    settings = index_settings(tmp_path)
    refusal = settings.refusal or settings.refused_packages.get("demo", "")
    assert bool(refusal) == bool(remedy) and remedy in refusal and "hunter2" not in refusal
