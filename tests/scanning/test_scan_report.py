"""What `scan` shows of a project, and how it exits."""

import os
import re
import shlex
from xml.etree import ElementTree

import pytest
import yaml

from support.paths import PROJECT


@pytest.fixture
def project(workspace, index):
    index.publish("demo", "1.0", "old = 1")
    index.publish("demo", "1.1", "old = new = 1")
    index.publish("demo", "2.0", "new = 1")
    workspace.write("app.py", "import demo\ndemo.old\ndemo.new")
    return workspace


def test_a_finding_reaches_the_table_the_annotations_and_junit(project):
    project.write("requirements.txt", "-e ../ours\ndemo>=1.0")
    project.env |= {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(project.root)}
    lines = project.run("scan", ".", "--junit=out/scan.xml", code=1).stdout.splitlines()

    assert [line.split()[1] for line in lines if line.startswith("FAIL  demo.")] == [
        "demo.old",
        "demo.new",
    ]
    assert lines[0] == "FAIL  demo.old  breaks in demo 2.0"
    assert (
        "FAIL  demo  >=1.0  floor 1.0 lacks 1 name; needs >=1.1  breaks in 2.0: demo.old" in lines
    )
    assert "3 uses of 1 dependency: 2 FAIL, 1 PASS." in lines
    assert sorted(line.partition(",title")[0] for line in lines if line.startswith("::")) == [
        "::error file=app.py,line=2",
        "::error file=app.py,line=3",
        "::error file=requirements.txt,line=2",
        "::warning file=requirements.txt,line=1",
    ]
    suite = ElementTree.parse(project.root / "out/scan.xml").find("testsuite")
    assert (suite.get("failures"), suite.get("errors"), suite.get("skipped")) == ("3", "0", "1")


@pytest.mark.parametrize(
    "name", ["uv.lock", "app/poetry.lock", "pdm.lock", "Pipfile.lock", "pylock.dev.toml"]
)
def test_the_hook_runs_when_a_lock_changes(name):
    hook, _ = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    assert re.search(hook["files"], name) and not re.search(hook["files"], "Cargo.lock")


def test_the_hook_passes_only_when_everything_was_read(project):
    hook, _ = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    command = [*shlex.split(hook["entry"])[1:], *hook["args"]]
    project.write("requirements.txt", "demo==1.1")
    project.run(*command, code=0)

    project.write("requirements.txt", "demo==1.1\nother=>1")
    found = project.json(*command, code=2)
    assert found["problems"][0].startswith("requirements.txt:2: ")
    assert [(d["name"], d["outcome"]) for d in found["dependencies"]] == [("demo", "PASS")]

    project.write("requirements.txt", "demo==1.1")
    project.write("old.py", "print 'Python 2'")
    assert "3 PASS. 1 file not read." in project.run(*command, code=2).stdout


def test_a_repeated_package_option_keeps_each(project, index):
    index.publish("other", "1.0")
    project.write("more.py", "import other")
    found = project.json("scan", ".", "--package=demo==1.1", "--package=other", code=0)
    releases = {(use["package"], use["version"]) for use in found["uses"]}
    assert releases == {("demo", "1.1"), ("other", "1.0")}


def test_any_file_name_reaches_every_format_unless_it_is_excluded(project):
    project.write("requirements.txt", "demo==2.0")
    project.write(os.fsdecode(b"caf\xe9.py"), "import demo\ndemo.old")
    project.env |= {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(project.root)}
    shown = r"caf\udce9.py"
    text = project.run("scan", ".", "--exclude=app.py", "--junit=scan.xml", code=1).stdout
    assert f"  {shown}:2\n" in text
    assert f"::error file={shown},line=2" in text
    assert shown in {
        case.get("file") for case in ElementTree.parse(project.root / "scan.xml").iter()
    }
    found = project.json("scan", ".", "--exclude=app.py", code=1)
    assert {use["file"] for use in found["uses"]} == {shown}
