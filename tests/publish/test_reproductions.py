"""The steps in a citation, run without this tool, for every kind that runs code."""

import os
import subprocess
import sys

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from support.story import Story

DEMO = '''
    import dataclasses
    VALUE = "forty-two"
    @dataclasses.dataclass
    class Point:
        across: int
    async def double(word, times=2):
        """Says it twice."""
        return word * times
    def refuse(): raise ValueError("not today")
'''
STORE = """
rows = {}
def save(key, text): rows[key] = text
def load(key): return rows[key]
def search(query): return ["nothing of the kind"]
"""
CASES = {
    "attribute": ({"attribute": "demo.VALUE"}, "forty-two"),
    "absent": ({"attribute": "demo.Gone"}, "has no attribute"),
    "parameter": ({"parameter": "demo.double", "name": "times"}, "times"),
    "field": ({"field": "demo.Point", "name": "down"}, "across"),
    "docstring": ({"docstring": "demo.double", "contains": "twice"}, "Says it twice."),
    "code": ({"code": "demo", "contains": "not today"}, "demo/__init__.py:10"),
    "metadata": ({"metadata": "Requires-Python", "equals": ">=3.8"}, ">=3.8"),
    "readme": ({"readme": "package", "contains": "is fast"}, "It is fast."),
    "call": ({"call": "demo.double", "args": ["ab"], "kwargs": {"times": 3}}, "ababab"),
    "raises": ({"call": "demo.refuse"}, "ValueError: not today"),
    "script": (
        {"script": "probes/demo.py::f", "args": [1], "contains": "two"},
        "it's forty-two",
    ),
    "once": ({"script": "probes/once.py::f", "equals": "first"}, "first"),
    "command": (
        {"command": ["python", "-c", "import demo; print(demo.VALUE.upper())"]},
        "FORTY-TWO",
    ),
    "readback": ({"readback": "probes/store.py"}, "nothing of the kind"),
}
# Making an environment takes seconds, so several kinds share each claim.
GROUPS = {f"g{n}": list(CASES)[n::4] for n in range(4)}
GROUPS["g0"] += ["once"] * 2


@pytest.fixture(scope="module")
def seen(story_workspace, story_index, tmp_path_factory):
    workspace, index = story_workspace, story_index
    index.publish("demo", "1.0", DEMO, python=">=3.8", readme="It is fast.")
    script = "'''\nEND\n'''\nimport demo, os\ndef f(n): return os.environ['WORD'] + demo.VALUE * n"
    workspace.write("probes/demo.py", script)
    workspace.write("probes/store.py", STORE)
    once = "import os\ndef f(): return os.mkdir(os.path.expanduser('~/mark')) or 'first'"
    workspace.write("probes/once.py", once)
    claims = {name: {"probe": [CASES[case][0] for case in group]} for name, group in GROUPS.items()}
    workspace.claims(claims, package="demo", env={"WORD": "it's "})
    clean = {"PATH": os.defpath, "PIP_INDEX_URL": index.address, "PIP_CONFIG_FILE": os.devnull}
    clean |= {"PYTHON": sys._base_executable, "PIP_NO_CACHE_DIR": "1"}
    clean["TMPDIR"] = str(tmp_path_factory.mktemp("reproductions"))
    with Story() as seen:
        workspace.verify()
        index.publish("demo", "2.0")
        for name in GROUPS:
            citation = workspace.run("cite", name, code=0).stdout
            page = BeautifulSoup(MarkdownIt().render(citation), "html.parser")
            steps = page.select_one("details code.language-sh").extract().text
            run = subprocess.run(["sh", "-c", steps], env=clean, capture_output=True, text=True)
            seen[name] = run, page.text + str(workspace.json("show", name)["evidence"])
    return seen


@pytest.mark.parametrize("group", GROUPS)
def test_the_steps_run_and_each_probe_starts_afresh(seen, group):
    run, _ = seen[group]
    assert run.returncode == 0, run.args[-1] + run.stderr
    assert "FileExistsError" not in run.stdout


@pytest.mark.parametrize(
    ("group", "case"), [(name, case) for name, group in GROUPS.items() for case in sorted({*group})]
)
def test_the_reproduction_shows_what_was_cited(seen, group, case):
    run, cited = seen[group]
    _, observation = CASES[case]
    assert observation in run.stdout and observation in cited
