"""`draft PATH`: a maintainer holds their own project's words true, from the first run to CI."""

import json
import os
import re
from xml.etree import ElementTree

import pytest
import yaml

from support.paths import PROJECT
from support.story import Story

PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]'
# A real backend would need the real index.
BACKEND = """
    import pathlib, zipfile

    def build_wheel(out, config_settings=None, metadata_directory=None):
        pathlib.Path("litter.txt").touch()
        version = pathlib.Path("VERSION").read_text()
        name, info = f"demo-{version}-py3-none-any.whl", f"demo-{version}.dist-info"
        with zipfile.ZipFile(f"{out}/{name}", "w") as wheel:
            wheel.write("src/demo/__init__.py", "demo/__init__.py")
            wheel.writestr(
                f"{info}/METADATA", f"Metadata-Version: 2.1\\nName: demo\\nVersion: {version}\\n"
            )
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
            wheel.writestr(f"{info}/RECORD", "demo/__init__.py,,\\n")
        return name
"""
CODE = '''\
def send(text, wait=1):
    """Sends.

    Args:
        text: It.
        wait: Defaults to 2.
        retries: How often.
    """
'''
README = "```python\nimport demo\ndemo.send(1, retries=2)\n```"
FILES = {"pyproject.toml": PYPROJECT, "backend.py": BACKEND, "VERSION": "1.0"}
SOURCE, KNOWN = "pkg/src/demo/__init__.py", "claims/demo.yaml"


@pytest.fixture(scope="module")
def seen(story_workspace, story_index):
    workspace = story_workspace
    # Of the same name and version, and it has what the project lacks.
    story_index.publish("demo", "1.0", "def send(text, wait=2, retries=0): ...")
    for name, text in FILES.items():
        workspace.write(f"pkg/{name}", text)
    workspace.write(SOURCE, CODE)
    workspace.write("pkg/README.md", README)
    workspace.write("pkg/docs/guide.md", "```python\nfrom demo import post\n```")
    with Story() as seen:
        seen["first"] = workspace.run("draft", workspace.root / "pkg", "--write", KNOWN)
        seen["files"] = set(os.listdir(workspace.root / "pkg"))
        seen["saved"] = (workspace.root / KNOWN).read_text()
        seen["verified"] = workspace.verify()
        finding = next(iter(seen["verified"]))
        seen["sweep"] = workspace.run("sweep", finding)
        seen["replay"] = workspace.run("replay", finding)
        seen["citation"] = workspace.run("cite", finding).stdout
        seen["history"] = workspace.history_text()

        workspace.write("pkg/VERSION", "2.0")
        workspace.write(SOURCE, "\n\n" + CODE.replace("retries", "tries"))
        workspace.write("pkg/README.md", f"# Demo\n\n{README}")
        workspace.write("pkg/docs/guide.md", "```python\nfrom demo import send\n```")
        summary = workspace.root / "claims/summary.md"
        workspace.env |= {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
        seen["in CI"] = workspace.run("draft", "./pkg", "--known", KNOWN, "--junit", "report.xml")
        seen["junit"] = ElementTree.parse(workspace.root / "report.xml")
        seen["summary"] = summary.read_text()
        seen["accepted"] = workspace.run(
            "draft", "pkg/", "--known", KNOWN, "--write", KNOWN, "--json"
        )
        seen["saved again"] = yaml.safe_load((workspace.root / KNOWN).read_text())
    return seen


def test_the_folder_is_built_and_left_untouched(seen):
    assert seen["first"].returncode == 1
    assert seen["files"] == {*FILES, "src", "README.md", "docs"}


def test_findings_name_the_projects_files_and_the_worst_come_first(seen):
    places = re.findall(r"(\S+:\d+)  “", seen["first"].stdout)
    assert places == ["pkg/README.md:3", "pkg/docs/guide.md:2", f"{SOURCE}:7", f"{SOURCE}:6"]


def test_saved_claims_name_the_folder_and_verify_against_it(seen, story_workspace):
    assert yaml.safe_load(seen["saved"])["package"] == "demo @ ./pkg"
    assert str(story_workspace.root) not in seen["saved"] + seen["history"] + seen["citation"]
    assert [(each["outcome"], each["quoted"]) for each in seen["verified"].values()] == [
        ("FAIL", True)
    ] * 4
    assert seen["replay"].returncode == 0


def test_the_package_of_that_name_in_the_index_is_never_asked(seen):
    assert (seen["sweep"].returncode, "has no releases" in seen["sweep"].stderr) == (2, True)
    assert "demo==" not in seen["citation"]


def test_a_finding_stays_known_when_it_moves_and_the_version_is_bumped(seen):
    assert seen["in CI"].returncode == 1
    assert "1 new, 2 known, 2 fixed." in seen["in CI"].stdout
    assert "1 new, 2 known, 2 fixed" in seen["summary"]


def test_only_a_new_finding_is_annotated_and_fails_in_junit(seen):
    (line,) = [line for line in seen["in CI"].stdout.splitlines() if line.startswith("::")]
    assert line.startswith(f"::error file={SOURCE},line=9,title=parameter demo.send(tries=)::")
    (failed,) = seen["junit"].findall(".//testcase[failure]")
    assert (failed.get("file"), failed.get("line")) == ("src/demo/__init__.py", "9")


def test_writing_to_the_known_file_accepts_the_findings(seen):
    report = json.loads(seen["accepted"].stdout)
    assert (seen["accepted"].returncode, len(report["fixed"])) == (0, 2)
    assert seen["saved again"]["drafted"] == [
        {"package": "demo @ ./pkg", "checked": report["checked"], "failed": 3}
    ]


def test_a_module_that_stops_importing_fixes_nothing(workspace, index):
    files = {"demo/__init__.py": "__all__ = ['gone']", "demo/core.py": CODE}
    index.publish("demo", "1.0", files)
    index.publish("demo", "2.0", files | {"demo/core.py": f"import absent_extra\n{CODE}"})
    workspace.run("draft", "demo==1.0", "--write", KNOWN, code=1)
    assert "0 new, 1 known, 0 fixed." in workspace.run("draft", "demo", "--known", KNOWN).stdout


def test_only_a_page_that_was_read_can_be_fixed(workspace, index):
    block = "```python\nimport demo\ndemo.{}\n```".format
    before = {f"docs/{name}.md": block(name) for name in ("garbled", "mended", "deleted")}
    after = {"docs/garbled.md": block("garbled("), "docs/mended.md": block("other(")}
    for version, source in (("1.0", before), ("2.0", after), ("3.0", None)):
        index.publish("demo", version, "", source=source)
    workspace.run("draft", "demo==1.0", "--write", KNOWN, code=1)
    fixed = workspace.json("draft", "demo==2.0", "--known", KNOWN)["fixed"]
    assert sorted(fixed) == ["demo.deleted-shown", "demo.mended-shown"]
    assert workspace.json("draft", "demo==3.0", "--known", KNOWN)["fixed"] == []


def test_a_release_that_does_not_import_leads_and_annotates_no_file_of_ours(workspace, index):
    files = {"demo/__init__.py": "import demo.absent"}
    index.publish("demo", "1.0", files, readme="`pip install demo[fast]`")
    workspace.env["GITHUB_ACTIONS"] = "true"
    said = workspace.run("draft", "demo", code=1).stdout
    assert said.startswith("The package does not import:")
    assert re.findall(r"(?m)^::error (.*?)::", said)[:2] == [
        "title=export demo",
        "title=extra demo[fast]",
    ]


def test_the_hook_drafts_the_project_when_its_docs_or_code_change():
    _, hook = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    assert [*hook["entry"].split(), *hook["args"]] == ["ledger", "draft", "."]
    names = ["README.md", "docs/a.rst", "src/a.py", "pyproject.toml", "uv.lock"]
    assert [name for name in names if not re.search(hook["files"], name)] == ["uv.lock"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["./absent"], "./absent is not a folder"),
        (["."], ". has no pyproject.toml or setup.py"),
        (["./pkg", "--known", "absent.yaml"], "no file of known findings"),
        (["./pkg", "--write", "other/claims/a.yaml"], "Save them in pkg/claims"),
        (["pkg"], "For the folder, write ./pkg"),
    ],
)
def test_a_mistake_is_named_with_its_remedy(workspace, index, arguments, words):
    workspace.write("pkg/pyproject.toml", PYPROJECT)
    assert words in workspace.run("draft", *arguments, code=2).stderr
