"""Reading a project's dependencies from its files."""

from textwrap import dedent

import pytest
from packaging.markers import Marker

from ledger.scanning.project.find import read_project


@pytest.fixture
def read(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)

    def reading(files, *paths):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text if type(text) is bytes else dedent(text).encode())
        return read_project(paths or ["."])

    return reading


def lines(project):
    return [
        f"{d.file}:{d.line} {d.name}{d.specifier} {d.extra}".strip() for d in project.dependencies
    ]


def places(messages):
    return [message.partition(": ")[0] for message in messages]


def test_the_standard_tables_give_each_requirement_its_line(read):
    text = """\
        [project]
        name = "My_App"
        description = '''
        dependencies = ["rich>=10"]
        '''
        dependencies = [  # "rich>=10"
          "rich>=10",
          "Requests[socks] <3, >=2; python_version < \\"3.12\\"",
        ]
        [project.optional-dependencies]
        fast = ['rich>=10']
        all = ["my-app[fast]"]
    """
    project = read({"pyproject.toml": text, "requirements.txt": "rich==13.0"})
    assert lines(project) == [
        "pyproject.toml:7 rich>=10",
        "pyproject.toml:8 requests>=2,<3",
        "pyproject.toml:11 rich>=10 fast",
    ]
    assert project.dependencies[1].extras == ("socks",)
    assert project.dependencies[1].marker == 'python_version < "3.12"'


def test_poetrys_tables_become_ordinary_requirements(read):
    text = """\
        [tool.poetry.dependencies]
        python = "^3.9"
        rich = "^10.7 || ^12"
        numpy = [
          {version = "~1.24", python = "<3.12"},
          {version = ">=1.26", python = ">=3.12", platform = "linux"},
        ]
        ours = {git = "https://example.org/ours"}
        odd = "latest"
        [tool.poetry.dependencies.PyYAML]
        version = "6.*"
        optional = true
        [tool.poetry.extras]
        yaml = ["pyyaml"]
    """
    project = read({"pyproject.toml": text})
    assert lines(project) == [
        "pyproject.toml:3 rich>=10.7,<13",
        "pyproject.toml:4 numpy>=1.24,<1.25",
        "pyproject.toml:4 numpy>=1.26",
        "pyproject.toml:10 pyyaml==6.* yaml",
    ]
    rich, _, numpy, _ = project.dependencies
    assert [rich.allows(v) for v in ("10.7", "11.0", "12.6")] == [True, False, True]
    assert numpy.marker == 'python_version >= "3.12" and sys_platform == "linux"'
    assert project.requires_python == ">=3.9,<4.0"
    assert places(project.passed_over) == ["pyproject.toml:8"]
    assert places(project.problems) == ["pyproject.toml:9"]


def poetry_dependency(read, entry):
    project = read({"pyproject.toml": f"[tool.poetry.dependencies]\nrich = {entry}"})
    [dependency] = project.dependencies
    return dependency


@pytest.mark.parametrize(
    ("constraint", "specifier", "allowed"),
    [
        ("^0.0.3", ">=0.0.3,<0.0.4", []),
        ("^2.0b1", ">=2.0b1,<3.0", ["2.0"]),
        ("~1", ">=1,<2", ["1.0", "1.5"]),
        ("1.5", "==1.5", ["1.5"]),
        ("1.*", "==1.*", ["1.0", "1.5"]),
        ("*", "", ["1.0", "1.5", "2.0", "3.0"]),
        (">=1 !=1.5 <3", ">=1,!=1.5,<3", ["1.0", "2.0"]),
        ("^1.2 || >=3", ">=1.2", ["1.5", "3.0"]),
        ("3.0 | 1.0", ">=1.0,<=3.0", ["1.0", "3.0"]),
        ("<1.5 || >=3", "", ["1.0", "3.0"]),
    ],
)
def test_a_poetry_constraint_keeps_its_ends_and_its_gaps(read, constraint, specifier, allowed):
    dependency = poetry_dependency(read, f'"{constraint}"')
    assert dependency.specifier == specifier
    assert list(filter(dependency.allows, ["1.0", "1.5", "2.0", "3.0"])) == allowed


@pytest.mark.parametrize("constraint", ["latest", "^", ">=1,,<", "=>1", "1.0 - 2.0", ">2,<1"])
def test_a_poetry_constraint_that_allows_nothing_is_a_problem(read, constraint):
    project = read({"pyproject.toml": f'[tool.poetry.dependencies]\nrich = "{constraint}"'})
    assert (lines(project), places(project.problems)) == ([], ["pyproject.toml:2"])


@pytest.mark.parametrize(
    ("condition", "machine", "applies"),
    [
        ('platform = "!=win32"', {"sys_platform": "linux"}, True),
        ('platform = "!=win32"', {"sys_platform": "win32"}, False),
        ('platform = "linux || darwin"', {"sys_platform": "darwin"}, True),
        ('python = ">3.10"', {"python_version": "3.10", "python_full_version": "3.10.4"}, True),
        ('python = ">3.10"', {"python_version": "3.10", "python_full_version": "3.10.0"}, False),
    ],
)
def test_a_poetry_condition_holds_where_poetry_says(read, condition, machine, applies):
    dependency = poetry_dependency(read, f'{{version = "*", {condition}}}')
    assert Marker(dependency.marker).evaluate(machine) is applies


def test_a_group_for_development_counts_as_an_extra(read):
    text = """\
        [dependency-groups]
        test = ["pytest>=8", {include-group = "lint"}]
        lint = ["ruff"]
        [tool.poetry.group.docs.dependencies]
        sphinx = "^7"
    """
    project = read({"pyproject.toml": text})
    assert lines(project) == [
        "pyproject.toml:2 pytest>=8 test",
        "pyproject.toml:3 ruff lint",
        "pyproject.toml:5 sphinx>=7,<8 docs",
    ]
    assert not project.problems


def test_setup_cfg_gives_the_dependencies_that_pyproject_calls_dynamic(read):
    text = """\
        [options]
        install_requires =
            # rich
            rich-click
            rich  # for colour
            tomli>=1; python_version < "3.11"
        [options.extras_require]
        pdf = reportlab>=1.2; rxp
        docs = file: docs.txt
    """
    pyproject = '[project]\ndynamic = ["dependencies"]'
    project = read({"setup.cfg": text, "docs.txt": "sphinx", "pyproject.toml": pyproject})
    assert lines(project) == [
        "setup.cfg:4 rich-click",
        "setup.cfg:5 rich",
        "setup.cfg:6 tomli>=1",
        "setup.cfg:8 reportlab>=1.2 pdf",
        "setup.cfg:8 rxp pdf",
        "docs.txt:1 sphinx docs",
    ]
    assert not project.problems


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_requirements_file_is_read_as_people_save_it(read, encoding):
    text = dedent("""\
        rich==13.0 \\
            --hash=sha256:00 \\
            --hash=sha256:11
        # Pinned by René, for the café's server \\
        --index-url https://example.org/simple
        -r more/base.txt
        --constraint=limits.txt
        \tclick >= 8 ; os_name == "posix"  # why""")
    files = {
        "requirements.txt": text.replace("\n", "\r\n").encode(encoding),
        "more/base.txt": "-r ../requirements.txt\nattrs",
        "limits.txt": "attrs>=21\nunused<2\nclick<8.1; os_name == 'nt'",
        "requirements-dev.txt": "-r requirements.txt\npytest",
    }
    project = read(files)
    assert lines(project) == [
        "requirements.txt:1 rich==13.0",
        "requirements.txt:8 click>=8",
        "more/base.txt:2 attrs>=21",
        "requirements-dev.txt:2 pytest dev",
    ]
    assert not project.problems


def test_what_has_no_releases_or_is_malformed_is_named_and_costs_only_itself(read):
    text = """\
        -e .
        git+https://me:secret@example.org/a.git#egg=a
        b @ https://example.org/b.zip?token=secret
        ../c
        d-1.0-py3-none-any.whl
        rich=>10
        -r absent.txt
        click
    """
    project = read({"requirements.txt": text})
    assert lines(project) == ["requirements.txt:8 click"]
    assert places(project.passed_over) == [f"requirements.txt:{n}" for n in range(1, 6)]
    assert places(project.problems) == ["requirements.txt:6", "requirements.txt:7"]
    assert "secret" not in str(project)


@pytest.mark.parametrize(
    ("name", "text", "line", "words"),
    [
        ("pyproject.toml", "[project]\nname = \n", 2, "not valid TOML"),
        ("pyproject.toml", '[project]\ndependencies = "rich"', 2, "wrong shape"),
        ("pyproject.toml", "project = 1", 1, "wrong shape"),
        ("pyproject.toml", '[project]\ndynamic = ["dependencies"]', 2, "dynamic"),
        ("pyproject.toml", b"\xff\x00\x81\x00\x00\x8d\x90", 1, "UTF-8"),
        ("setup.cfg", "[options]\ninstall_requires =\nrich\n", 3, "not valid INI"),
        ("setup.py", "raise SystemExit\nsetup(install_requires=x)", 2, "never run"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_others_still_count(read, name, text, line, words):
    project = read({name: text, "requirements-dev.txt": "click"})
    assert lines(project) == ["requirements-dev.txt:1 click dev"]
    assert project.problems[0].startswith(f"{name}:{line}: ")
    assert words in project.problems[0]


@pytest.mark.parametrize(
    "table",
    [
        '[tool.setuptools.dynamic]\ndependencies = {file = ["deps.txt"]}',
        '[tool.hatch.metadata.hooks.requirements_txt]\nfiles = ["deps.txt"]',
    ],
)
def test_dynamic_dependencies_are_read_from_the_file_that_they_point_at(read, table):
    text = f'[project]\ndynamic = ["dependencies"]\n{table}'
    project = read({"pyproject.toml": text, "deps.txt": "rich>=10"})
    assert (lines(project), project.problems) == (["deps.txt:1 rich>=10"], [])


def test_a_name_that_uv_takes_from_a_path_is_not_looked_up(read):
    text = '[project]\ndependencies = ["core", "rich"]\n[tool.uv.sources]\ncore = {path = "../c"}'
    project = read({"pyproject.toml": text})
    assert lines(project) == ["pyproject.toml:2 rich"]
    assert places(project.passed_over) == ["pyproject.toml:4"]


def test_a_setup_py_that_only_starts_the_build_is_no_problem(read):
    text = '[project]\nname = "app"\noptional-dependencies = {fast = ["rich"]}'
    project = read({"pyproject.toml": text, "setup.py": "from setuptools import setup\nsetup()"})
    assert (lines(project), project.problems) == (["pyproject.toml:3 rich fast"], [])


def test_a_compiled_file_gives_way_to_its_source(read):
    project = read({"requirements.in": "rich>=10", "requirements.txt": "rich==13.0\nmdurl==0.1"})
    assert lines(project) == ["requirements.in:1 rich>=10"]


def test_the_nearest_file_that_declares_something_is_the_projects(read):
    files = {"a/requirements.txt": "rich", "a/src/pyproject.toml": "[tool.ruff]", "a/src/x.py": ""}
    assert lines(read(files, "a/src/x.py")) == ["a/requirements.txt:1 rich"]
    assert read({}, ".") is None
    assert places(read({"b/requirements.txt": "click"}, "a", "b").problems) == ["b"]


@pytest.mark.parametrize(
    "text",
    [
        '[tool.poetry.dependencies]\nrich = {version = "*", source = "PyPI"}\n'
        'ours = {version = "^1", source = "company"}',
        '[project]\ndependencies = ["rich", "ours>=1"]\n[tool.uv.sources]\nours.index = "company"',
    ],
    ids=["Poetry", "uv"],
)
def test_a_dependency_from_its_own_index_is_not_taken_for_a_namesake(read, text):
    project = read({"pyproject.toml": text})
    assert [each.name for each in project.dependencies] == ["rich"]
    assert ['ours comes from the index "company"' in each for each in project.passed_over] == [True]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("setup(install_requires=['a>=1',\n'b'])", [("a", 1, ""), ("b", 2, "")]),
        ("A = ['a']\nsetuptools.setup(install_requires=A + ['b'])", [("a", 1, ""), ("b", 2, "")]),
        ("K = dict(install_requires='a')\nsetup(**K)", [("a", 1, "")]),
        ("setup(name='x', extras_require={'fast': ['a']})", [("a", 1, "fast")]),
        ("A = ['a']\nif old: A.append('b')\nsetup(install_requires=A)", None),
        ("A = ['a']\nif old: A += ['b']\nsetup(install_requires=A)", None),
        ("K = {}\nK['install_requires'] = ['a']\nsetup(name='x', **K)", None),
        ("setup(install_requires=['a>=' + '1'])", None),
        ("print 'Python 2'", None),
    ],
)
def test_setup_py_is_read_only_where_it_is_literal(read, text, expected):
    project = read({"setup.py": text})
    assert [(d.name, d.line, d.extra) for d in project.dependencies] == (expected or [])
    assert bool(project.problems) == (expected is None)
