"""Which files are the user's code, and what is read of them."""

import ast
import json
import subprocess
from pathlib import Path

import pytest

from ledger.uses.files import python_files, read_source, read_sources
from ledger.uses.find import uses_in_files
from ledger.uses.notebooks import place_in_notebook


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")


def write(name, text=""):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return Path(name)


def attributes(file):
    nodes = ast.walk(read_source(file).tree)
    return sorted((node.lineno, node.attr) for node in nodes if isinstance(node, ast.Attribute))


@pytest.mark.parametrize(
    "code",
    [
        "def f[T: (int, str), *Ts, **P](x: T): d.one",
        "class A[\n  T,  # why\n  U = list[int],\n](Base):\n  x = d.one",
        "type Pair[T] = tuple[T, d.one]\ntype = type(1)",
        "if x:\n  type A = (\n    d.one)",
        'x = f"{d.one["k"]!r:>{width}} {{d.no}} \\N{DASH} {a != b} {c = }"',
        "x = f'{f'{d.one}'}' 'd.no' f'{join('\\n')[1:]}'",
        'x = ("a"\n  f"{\n  d.one  # it\'s "so"\n}"  # more\n  "b")',
        'x = t"é {d.one:{w}}" + rt"\\{y}" + f"""\n{"a"}"""',
        "try: pass\nexcept d.one, B: pass\nexcept (A, B) as e: pass\nexcept: pass",
        "try: pass\nexcept* A, d.one:\n  pass",
        "lazy import d\nfrom lazy import x\nlazy from y import z\nd.one",
    ],
)
def test_newer_syntax_is_read_with_each_name_on_its_line(code):
    line = code[: code.index("d.one")].count("\n") + 1
    last = code.count("\n") + 2
    assert attributes(write("new.py", f"{code}\nd.last")) == [(line, "one"), (last, "last")]


def test_the_value_of_a_type_alias_is_not_evaluated():
    write("new.py", "import demo\ntype A = demo.Stub\ndemo.real")
    guarded = {use.dotted: bool(use.guard) for use in uses_in_files(["new.py"]).uses}
    assert guarded == {"demo": False, "demo.Stub": True, "demo.real": False}


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("a.py", "type A = int\nprint 'old'", 2),
        ("a.py", "x = 1\ny = f'{x", 2),
        ("a.py", "x = 1\ndef f[T(", 2),
        ("a.ipynb", "{", 1),
        ("a.ipynb", '{"worksheets": []}', 1),
        ("a.ipynb", '{"cells": [\n{"cell_type": "code", "source": [\n"!ls\\n",\n"a b"]}]}', 4),
    ],
)
def test_what_cannot_be_read_is_named_with_its_line(name, text, line):
    write(name, text)
    (unread,) = read_sources(["."]).unread
    assert str(unread).startswith(f"{name}:{line}: ")


def notebook(*cells, language="python", indent=1):
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    prose = {"cell_type": "markdown", "source": ["d.no"]}
    content = {"cells": [prose, *code], "metadata": {"kernelspec": {"language": language}}}
    return write("a.ipynb", json.dumps(content, indent=indent))


CELLS = (
    "%matplotlib inline\n!pip install d.no \\\n  it's\nd.one",
    "%%bash\nd.no",
    "%%time\nif x:\n    !ls\n    files = !ls\ny = (1\n  % d.two)\nd.no?",
    "await d.three\ntype A = int\n%pwd",
)


def test_a_notebooks_code_has_the_lines_of_its_file():
    file = notebook(*CELLS)
    found, lines = attributes(file), file.read_text().split("\n")
    assert [name for _, name in found] == ["one", "two", "three"]
    assert all(f"d.{name}" in lines[line - 1] for line, name in found)


@pytest.mark.parametrize("indent", [1, None])
def test_a_notebooks_line_has_its_cell(indent):
    found = attributes(notebook(*CELLS, indent=indent))
    places = [place_in_notebook("a.ipynb", line) for line, _ in found]
    assert places == ["cell 2, line 4", "cell 4, line 6", "cell 5, line 1"]


def test_a_notebook_in_another_language_has_no_code():
    assert attributes(notebook("x <- d.no", language="R")) == []


def test_scripts_count_and_what_git_ignores_does_not():
    subprocess.run(["git", "init", "-q"], check=True)
    write(".gitignore", "build/\nlocal.py")
    write("bin/tool", "#!/usr/bin/env python3\n")
    write("bin/shell", "#!/bin/sh\npython x")
    for name in ("app.py", "local.py", "build/lib/app.py"):
        write(name)
    assert list(map(str, python_files(["."]))) == ["app.py", "bin/tool"]
    named = python_files(["local.py", "build"])
    assert list(map(str, named)) == ["local.py", "build/lib/app.py"]


@pytest.mark.parametrize(
    ("glob", "left"),
    [
        ("gen", "a.py src/b_pb2.py"),
        ("./src/gen/", "a.py src/b_pb2.py"),
        ("src/**", "a.py"),
        ("*_pb2.py", "a.py src/gen/c.py"),
        ("src/**/*.py", "a.py"),
        ("**/a.py", "src/b_pb2.py src/gen/c.py"),
        ("project", "a.py src/b_pb2.py src/gen/c.py"),
    ],
)
def test_a_glob_excludes_files_and_folders(glob, left):
    for name in ("a.py", "src/b_pb2.py", "src/gen/c.py"):
        write(name)
    assert " ".join(map(str, python_files(["."], [glob]))) == left
    assert len(python_files([str(Path.cwd())], [glob])) == len(left.split())
