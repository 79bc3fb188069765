"""The few lines at the top of a citation, run as they stand."""

import os
import platform
import shlex
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from textwrap import dedent

import pytest
from bs4 import BeautifulSoup
from uv import find_uv_bin

from ledger.model.claim import Claim
from ledger.model.evidence import Finding
from ledger.probes import KINDS
from ledger.publish.citation import rounded
from support.npm_registry import NpmRegistry
from support.reproductions import reproduced
from support.story import Story

DEMO = dedent('''
    import dataclasses, types, warnings
    settings = types.SimpleNamespace(DEBUG="very")
    @dataclasses.dataclass
    class Point:
        across: int
        def move(self, by=3): pass
    async def double(word, times=2):
        """Says it twice."""
        return word * times
    def count(): yield from (7, 8)
    def print(): return "printed"
    def refuse(): raise ValueError("not today")
    def old(): warnings.warn("use new", DeprecationWarning)
''')
SCRIPT = '''"""Unrelated."""
from __future__ import annotations
import demo
import json

SEEN = {}
SEEN["word"] = "ho"
def helper(): return demo.settings.DEBUG
def unrelated(): return json.dumps(1)
def f(n): return SEEN["word"] * n + helper()
'''
CASES = {
    "absent": ({"attribute": "demo.Palace"}, "cannot import name 'Palace'"),
    "nested": ({"attribute": "demo.settings.DEBUG", "equals": "very"}, "'very'"),
    "parameter": ({"parameter": "demo.Point.move", "name": "by"}, "by=3"),
    "keyword": ({"parameter": "demo.Point", "name": "down"}, "unexpected keyword argument 'down'"),
    "arguments": ({"arguments": "demo.count", "positional": 1}, "takes 0 positional arguments"),
    "method": (
        {"arguments": "demo.Point.move", "positional": 2, "on_instance": True},
        "but 3 were given",
    ),
    "field": ({"field": "demo.Point", "name": "down"}, "['across']"),
    "docstring": ({"docstring": "demo.double", "contains": "twice"}, "Says it twice."),
    "async": ({"call": "demo.double", "args": ["ab"], "kwargs": {"times": 3}}, "ababab"),
    "builtin": ({"call": "demo.print"}, "'printed'"),
    "generator": ({"call": "demo.count"}, "[7, 8]"),
    "raises": ({"call": "demo.refuse"}, "ValueError: not today"),
    "warns": ({"call": "demo.old", "warns": "DeprecationWarning"}, "use new"),
    "script": ({"script": "probes/p.py::f", "args": [2], "contains": "ho"}, "hohovery"),
}


@pytest.fixture(scope="module")
def seen(story_workspace, story_index):
    workspace = story_workspace
    story_index.publish("demo", "0.9", "Palace = 1")
    story_index.publish("demo", "1.0", DEMO)
    workspace.write("probes/p.py", SCRIPT)
    workspace.write("NOTES.md", "fast")
    claims = {name: {"probe": probe} for name, (probe, _) in CASES.items()}
    claims["absent"]["control"] = {"package": "demo==0.9"}
    claims["local"] = {"probe": {"readme": "NOTES.md", "contains": "fast"}}
    claims["command"] = {"probe": {"command": ["sh", "-c", "echo $WORD"]}, "env": {"WORD": "a $b"}}
    workspace.claims(claims, package="demo")
    with Story() as seen:
        workspace.verify()
        report = workspace.json("cite", *claims)
        for citation in report["citations"]:
            seen[citation["claim"]] = citation
        seen["markdown"] = report["markdown"]
    return seen


def output_of(command, folder):
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return run.stdout + run.stderr


@pytest.mark.parametrize("case", CASES)
def test_a_few_lines_show_what_was_cited(seen, case, tmp_path):
    (program,) = seen[case]["short_form"]["programs"]
    (tmp_path / "demo.py").write_text(DEMO)
    assert CASES[case][1] in output_of([sys.executable, "-c", program], tmp_path)
    assert case == "script" or len(program.splitlines()) < 10


@pytest.mark.parametrize(
    ("case", "lines"),
    [
        ("nested", ["from demo import settings", "print(repr(settings.DEBUG))"]),
        ("raises", ["from demo import refuse", "result = refuse()", "print(repr(result))"]),
    ],
)
def test_the_lines_are_those_that_a_person_would_type(seen, case, lines):
    assert seen[case]["short_form"]["programs"] == ["\n".join(lines)]


def test_an_import_ends_where_the_modules_do_even_if_a_function_hides_one(workspace, index):
    files = {
        "pack/__init__.py": "from pack.tool import tool",
        "pack/tool.py": "def tool(): ...\ntool.LIMIT = 7\nBESIDE = 6",
        "pack/deep/__init__.py": "",
        "pack/deep/parts.py": "class Box:\n    SIZE = 8",
    }
    index.publish("pack", "1.0", files)
    targets = {"pack.tool.BESIDE": 6, "pack.tool.LIMIT": 7, "pack.deep.parts.Box.SIZE": 8}
    probes = [{"attribute": target, "equals": value} for target, value in targets.items()]
    workspace.claims({"one": {"probe": probes}}, package="pack")
    workspace.verify(code=0)
    programs = workspace.json("cite", "one")["short_form"]["programs"]
    assert programs[-1] == "from pack.deep.parts import Box\nprint(repr(Box.SIZE))"
    for path, text in files.items():
        workspace.write(path, text)
    printed = [output_of([sys.executable, "-c", each], workspace.root) for each in programs]
    assert printed == ["6\n", "7\n", "8\n"]


def test_a_timing_a_readme_and_a_server_have_short_forms_too(workspace, index, tmp_path):
    server = (Path(__file__).parents[1] / "probes/mcp_server.py").read_text()
    index.publish("notes", "1.0", server, readme="Intro.\n\nIt has 3 tools.\n\nThe end.")
    workspace.write(
        "speed.py", "import time\ndef fill(): return 0.005\ndef nap(s): yield time.sleep(s)"
    )
    calls = [{"tool": "save", "args": {"text": "Q4711"}}, {"tool": "load"}]
    probes = {
        "measure": {"measure": "speed.py::nap", "setup": "fill", "repeat": 6, "at_most": 5000},
        "readme": {"readme": "package", "near": "tools", "contains": "4 tools"},
        "mcp": {"mcp": ["python", "-m", "notes", "sound"], "calls": calls, "contains": "Q4711"},
    }
    workspace.claims(probes, package="notes==1.0", conditions={"work": "a nap"})
    cited = workspace.json("cite", *probes)["citations"]
    install = [find_uv_bin(), "pip", "install", "notes==1.0", "--python", sys.executable]
    subprocess.run([*install, "--target", tmp_path / "in"], env=os.environ | workspace.env)
    programs = [each["short_form"]["programs"][0] for each in cited]
    programs = [each.replace("'python'", repr(sys.executable)) for each in programs]
    timing, readme, reply = (
        output_of([sys.executable, "-c", each], tmp_path / "in") for each in programs
    )
    assert timing.startswith("median ") and float(timing.split()[1]) >= 5
    assert readme == "It has 3 tools.\n" and "Q4711" in reply and '"id": 3' in reply


def test_a_script_is_cut_down_to_what_the_function_uses(seen):
    (program,) = seen["script"]["short_form"]["programs"]
    assert "nrelated" not in program and "json" not in program


def test_a_script_keeps_out_of_the_readers_home(seen, tmp_path):
    (program,) = seen["script"]["short_form"]["programs"]
    (tmp_path / "demo.py").write_text("import os; raise SystemExit(os.path.expanduser('~'))")
    home = output_of([sys.executable, "-c", program], tmp_path).strip()
    assert home != os.path.expanduser("~") and os.listdir(home) == []


def test_a_command_is_cited_as_the_line_to_type(seen, tmp_path):
    (line,) = seen["command"]["short_form"]["programs"]
    assert line.startswith("WORD='a $b' sh -c")
    assert output_of(["sh", "-c", line], tmp_path) == "a $b\n"


def test_the_pages_lead_with_the_same_lines(seen, story_workspace):
    story_workspace.run("site", "build", "--no-explorer", code=0)
    for path in ("claims/absent.html", f"entries/{seen['absent']['entry']}.html"):
        page = BeautifulSoup(
            (story_workspace.root / "site/public" / path).read_text(), "html.parser"
        )
        unfolded = [block.text for block in page.select("main > pre")]
        assert f"Python {platform.python_version()}, " in page.select_one(".facts").text
        assert unfolded == ["pip install demo==1.0", *seen["absent"]["short_form"]["programs"]]


@pytest.mark.parametrize("as_of", ["release", "2020-06-01"])
def test_the_install_line_gets_the_dependencies_of_the_day(workspace, index, tmp_path, as_of):
    for version, day in (("1.0", "2021-01-01"), ("2.0", "2022-01-01")):
        index.publish("base", version, "", day=day)
    index.publish("held", "1.0", "", requires=["base"], day="2021-01-01")
    workspace.claims({"one": {"attribute": "held"}}, package="held", dependencies_as_of=as_of)
    workspace.verify(code=0)
    _, *arguments = shlex.split(workspace.json("cite", "one")["short_form"]["install"])
    into = ["--target", tmp_path / "site", "--python", sys.executable, "--no-cache"]
    subprocess.run([find_uv_bin(), *arguments, *into], env=os.environ | workspace.env, check=True)
    installed = sorted(folder.stem for folder in tmp_path.glob("site/*.dist-info"))
    assert installed == ["base-1.0", "held-1.0"]


def test_several_claims_share_one_install_line(seen):
    assert seen["markdown"].count("pip install demo==1.0\n") == 1
    assert seen["markdown"].count("<!-- vendor-ledger") == len(CASES) + 2


def test_a_control_is_named_with_its_result(seen):
    assert seen["absent"]["facts"]["Control"].startswith("demo 0.9 gives PASS: ")


def test_it_says_when_the_workspace_is_needed(seen):
    assert "workspace" in seen["local"]["facts"]["To reproduce"]
    assert "To reproduce" not in seen["script"]["facts"]


@pytest.fixture
def registry():
    with closing(NpmRegistry()) as server:
        yield server


def test_an_npm_citation_is_in_javascript_and_names_node(workspace, registry, tmp_path):
    source = "exports.twice = async (word) => word + word; exports.SIZE = 41;"
    registry.publish("demo", "1.0.0", {"index.js": source})
    workspace.env.update(registry.env)
    probes = [
        {"call": "demo#twice", "args": ["ab"]},
        {"attribute": "demo#SIZE", "load": "require", "equals": 41},
    ]
    workspace.claims({"one": {"probe": probes}}, package="npm:demo", dependencies_as_of="release")
    workspace.verify(code=0)
    citation = workspace.json("cite", "one")
    assert "Python" not in citation["markdown"] and "Ran on: Node " in citation["markdown"]
    short, folder = citation["short_form"], tmp_path / "maintainer"
    folder.mkdir()
    (folder / "package.json").write_text("{}")
    subprocess.run(short["install"], shell=True, cwd=folder, env=os.environ | registry.env)
    node = ["node", "--input-type=module", "-e"]
    assert [output_of([*node, each], folder) for each in short["programs"]] == ["'abab'\n", "41\n"]


@pytest.mark.parametrize(
    ("matcher", "reason", "shown"),
    [
        ("at_least", "0.9666666666666667, below 0.98", "0.9667, below 0.98"),
        ("at_most", "0.000123456789 or 1234.56789012", "0.0001235 or 1234.6"),
        ("at_least", "0.99999999, below 1", None),
        ("at_least", '"0.123456789" in 1.20240101.2', None),
        ("equals", "0.30000000000000004", None),
    ],
)
def test_figures_are_rounded_only_where_nothing_is_lost(matcher, reason, shown):
    claim = Claim({"probe": [{"call": "demo.f", matcher: 1}]})
    assert rounded(reason, claim) == (shown or reason)


def test_an_entry_that_does_not_say_where_the_modules_end_still_gets_lines_that_run(tmp_path):
    claim = Claim({"probe": [{"call": "os.path.basename", "args": ["a/b"]}]})
    lines = KINDS[claim.probes[0].kind].short["python"](
        claim.probes[0], Finding(observed="b"), claim
    )
    assert output_of([sys.executable, "-c", lines], tmp_path) == "'b'\n"


def test_the_short_forms_of_an_npm_package_show_what_was_cited(workspace, registry, tmp_path):
    server = """#!/usr/bin/env node
        require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
          const { id, params } = JSON.parse(line), tools = [{ name: "ping", inputSchema: {} }];
          const result = { ...params, serverInfo: {}, tools };
          if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
        });"""
    files = {
        # Node lists `guessed` as an export, though the second statement discards it.
        "index.js": "exports.guessed = 1; module.exports = { home: require('os').homedir() };",
        "README.md": "Intro.\n\nIt has 3 tools.",
        "server.js": server,
    }
    registry.publish("demo", "1.0.0", files, bin={"serve": "server.js"})
    workspace.env.update(registry.env)
    script = """import demo from "demo";
        export const home = () => demo.home;
        export const nap = (ms) => new Promise((wake) => setTimeout(wake, ms));"""
    workspace.write("p.mjs", script)
    cases = {
        "absent": ({"attribute": "demo#delete"}, "SyntaxError: Named export 'delete' not found"),
        "guessed": ({"attribute": "demo#guessed"}, "The export guessed is undefined"),
        "nested": ({"attribute": "demo#default.away"}, "no away in [ 'home' ]"),
        "script": ({"script": "p.mjs::home", "contains": "/"}, "/home-"),
        "measure": ({"measure": "p.mjs::nap", "args": [1], "repeat": 6, "at_most": 999}, "median "),
        "readme": ({"readme": "package", "contains": "3 tools"}, "It has 3 tools."),
        "mcp": ({"mcp": ["serve"]}, '"name": "ping"'),
    }
    probes = {name: probe for name, (probe, _) in cases.items()}
    workspace.claims(probes, package="npm:demo@1.0.0", conditions={"work": "little"})
    cited = {each["claim"]: each for each in workspace.json("cite", *cases)["citations"]}
    (tmp_path / "package.json").write_text("{}")
    install = cited["absent"]["short_form"]["install"]
    subprocess.run(install, shell=True, cwd=tmp_path, env=os.environ | registry.env)
    for name, (_, shown) in cases.items():
        (tmp_path / "see.mjs").write_text(cited[name]["short_form"]["programs"][0])
        assert shown in output_of(["node", "see.mjs"], tmp_path), name
    assert cited["absent"]["raised"].startswith(cases["absent"][1])
    assert cited["guessed"]["raised"] is None
    exact = reproduced(cited["guessed"]["reproduction"], tmp_path, **registry.env)
    assert 'import("demo") has no guessed' in exact
