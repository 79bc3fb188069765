"""`with: ["."]`: a project in the workspace, beside each release of a vendor's package."""

import os
import re
import subprocess

import pytest

from support.reproductions import reproduced
from support.story import Story

PYPROJECT = """
    [build-system]
    requires = []
    build-backend = "backend"
    backend-path = ["."]
"""
# A real backend would need the real index.
BACKEND = """
    import pathlib, uuid, zipfile

    def get_requires_for_build_wheel(config_settings=None):
        return ["tool"]

    def build_wheel(out, config_settings=None, metadata_directory=None):
        import tool
        pathlib.Path("litter.txt").touch()
        name, info = "my_app-1.0-py3-none-any.whl", "my_app-1.0.dist-info"
        with zipfile.ZipFile(f"{out}/{name}", "w") as wheel:
            wheel.write("app.py")
            wheel.writestr("stamp.py", f"BUILD = 'build-{uuid.uuid4()}'")
            wheel.write("METADATA", f"{info}/METADATA")
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
            wheel.writestr(f"{info}/RECORD", "")
        return name
"""
METADATA = """\
    Metadata-Version: 2.1
    Name: my-app
    Version: 1.0
    Provides-Extra: test
    Requires-Dist: Demo (==2.0)
    Requires-Dist: helper
    Requires-Dist: tool; extra == "test"
"""
APP = "import demo, helper, tool\ndef answer(): return demo.ANSWER"


@pytest.fixture(scope="module")
def seen(story_workspace, story_index):
    workspace = story_workspace
    for version, answer in (("1.0", 0), ("2.0", 42), ("3.0", 42)):
        story_index.publish("demo", version, f"ANSWER = {answer}")
    story_index.publish("helper", "1.0")
    story_index.publish("tool", "1.0")
    files = {"pyproject.toml": PYPROJECT, "backend.py": BACKEND, "METADATA": METADATA}
    for name, text in (files | {"app.py": APP, ".gitignore": "*.log"}).items():
        workspace.write(name, text)
    subprocess.run(["git", "init", "-q"], cwd=workspace.root, check=True)
    claim = {"with": ["./[test]"], "probe": {"call": "app.answer", "equals": 42}}
    stamp = claim | {"probe": {"attribute": "stamp.BUILD", "contains": "build"}}
    workspace.claims({"works": claim, "stamp": stamp}, package="demo")
    with Story() as seen:
        seen["sweep"] = workspace.run("sweep", "works", "stamp")
        seen["verified"] = workspace.verify()["works"]
        seen["files"] = set(os.listdir(workspace.root))
        seen["history"] = workspace.history_text()
        for name in ("run.log", "site/site.yaml", "claims/notes.txt", "my_app.egg-info/PKG-INFO"):
            workspace.write(name, "")
        seen["again"] = workspace.run("sweep", "works").stdout
        seen["replayed"] = workspace.run("replay", "works")
        citation = workspace.run("cite", "works").stdout
        index = {"PIP_INDEX_URL": story_index.address, "PIP_CONFIG_FILE": os.devnull}
        seen["reproduced"] = reproduced(citation, workspace.root, **index)
        workspace.write("app.py", f"{APP} + 42")
        seen["changed"] = workspace.status()["works"]
        seen["replayed changed"] = workspace.run("replay", "works").stdout
        seen["swept changed"] = workspace.run("sweep", "works").stdout
    return seen


def test_the_package_overrides_the_projects_own_requirement(seen):
    assert "FAIL in 1.0, PASS since 2.0" in seen["sweep"].stdout
    assert (seen["verified"]["outcome"], seen["verified"]["version"]) == ("PASS", "3.0")


def test_a_sweep_builds_the_project_once(seen):
    assert len(set(re.findall(r"build-[0-9a-f-]{36}", seen["history"]))) == 1


def test_the_build_leaves_nothing_in_the_workspace(seen):
    assert "litter.txt" not in seen["files"]


def test_the_pins_name_the_project_by_its_place_in_the_workspace(seen):
    assert '"my-app @ ."' in seen["history"]
    assert "file:" not in seen["history"] and ".whl" not in seen["history"]


def test_files_that_are_not_the_projects_keep_its_sweep(seen):
    assert "Ran 0 checks" in seen["again"]


def test_an_entry_is_replayed_and_reproduced_with_the_project(seen):
    assert seen["replayed"].returncode == 0, seen["replayed"].stdout
    assert "42" in seen["reproduced"]


def test_a_changed_project_is_built_and_swept_again(seen):
    assert "edited" in seen["changed"]["flags"]
    assert "PASS in 1.0, FAIL since 2.0" in seen["swept changed"]


def test_replay_asks_for_the_project_as_it_was(seen):
    assert "the project is not what it was" in seen["replayed changed"]


def test_what_cannot_be_built_is_an_error_that_says_why(workspace):
    workspace.write("plain/app.py", "")
    workspace.write("malformed/pyproject.toml", "[build-system")
    workspace.write("failing/pyproject.toml", PYPROJECT)
    workspace.write("failing/backend.py", "raise SystemExit('no compiler')")
    reasons = {
        "absent": "cannot read absent",
        "plain": "no pyproject.toml or setup.py",
        "malformed": "cannot read malformed/pyproject.toml",
        "failing": "no compiler",
    }
    probe = {"attribute": "app.answer"}
    cases = {name: ({"with": [f"./{name}"], "probe": probe}, "ERROR") for name in reasons}
    for name, result in workspace.expect(cases).items():
        assert reasons[name] in result["reason"]


def test_a_project_outside_the_workspace_is_refused(workspace):
    workspace.claims({"outside": {"with": ["../app"], "probe": {"attribute": "app.answer"}}})
    assert "must be in the workspace" in workspace.run("check", code=2).stderr


def test_a_sweep_refuses_an_environment_and_says_what_to_use(workspace):
    workspace.claims({"own": {"attribute": "demo.ANSWER"}}, package="demo", environment=".venv")
    assert '`with: ["."]`' in workspace.run("sweep", "own", code=2).stderr
