"""`draft` as a command: which names it reads, and how it ends."""

import json

import pytest
import yaml

from support.story import Story
from support.workspace import document_of


def function(name, takes="x", documents="x", indent=""):
    """On one line, so that it fits into any module."""
    return f'{indent}def {name}({takes}):\n{indent}    "Does it.\\n\\n:param {documents}: It."\n'


def of_docstrings(report):
    return [claim for claim in report["claims"] if claim["kind"] != "export"]


def method(name):
    return function(name, "self, x", indent="    ")


DEMO = {
    "demo/__init__.py": (
        "from other import Foreign, foreign\n"
        "from ._impl import Client, moved, moved as alias, _Logger\n"
        "from . import _tools as tools\n"
        "log = _Logger()\n"
        "__all__ = ['lazy']\n"
        "def __getattr__(name):\n"
        "    if name != 'lazy': raise AttributeError(name)\n"
        "    from ._impl import lazy\n"
        "    return lazy\n"
    ),
    "demo/_impl.py": (
        "from other import Foreign\n"
        + function("moved", documents="gone")
        + function("lazy")
        + function("unreached")
        + f"class _Base:\n{method('from_private_base')}"
        + f"class Client(_Base, Foreign):\n{method('send')}{method('_hidden')}"
        + "    def overridden(self): ...\n"
        + f"class _Logger:\n{method('add')}"
    ),
    "demo/_tools.py": function("tool"),
    "demo/aa.py": (
        "from demo import Client\nfrom demo.zz import deep\n"
        "class Child(Client):\n    def send(self): ...\n"
    ),
    "demo/zz.py": function("deep"),
    "demo/bare/inside.py": function("inside"),
    "demo/raises.py": "import absent_extra",
    "demo/exits.py": "raise SystemExit(3)",
    "demo/crashes.py": "import os; os.abort()",
    "demo/_hangs.py": "import time; time.sleep(600)",
    "demo/waits.py": "from . import _hangs",
    "demo/waits_too.py": "from . import _hangs",
    **dict.fromkeys(
        ["demo/__main__.py", "demo/setup.py", "demo/tests/__init__.py", "tests/__init__.py"],
        "raise RuntimeError('a script was imported')",
    ),
}
OTHER = f"{function('foreign')}class Foreign:\n{method('inherited')}{method('overridden')}"


@pytest.fixture(scope="module")
def seen(story_workspace, story_index):
    story_index.publish("other", "1.0", OTHER)
    story_index.publish("demo", "1.0", DEMO, requires=["other"])
    with Story() as seen:
        seen["run"] = story_workspace.run("draft", "demo", "--timeout", 3, "--json")
        seen["report"] = document_of(seen["run"])
        seen["files"] = [path for path in story_workspace.root.rglob("*") if path.is_file()]
    return seen


def test_each_object_of_the_vendors_is_drafted_once_under_its_best_path(seen):
    assert [claim["target"] for claim in of_docstrings(seen["report"])] == [
        "demo.Client.from_private_base",
        "demo.Client.send",
        "demo.bare.inside.inside",
        "demo.lazy",
        "demo.log.add",
        "demo.moved",
        "demo.tools.tool",
        "demo.zz.deep",
    ]


def test_a_false_statement_is_a_fail_and_the_exit_code_is_1(seen):
    (false,) = [claim for claim in seen["report"]["claims"] if claim["outcome"] != "PASS"]
    assert (false["kind"], false["target"], false["name"]) == ("parameter", "demo.moved", "gone")
    assert (false["outcome"], false["quote"]) == ("FAIL", ":param gone: It.")
    assert (seen["report"]["summary"]["FAIL"], seen["run"].returncode) == (1, 1)


@pytest.mark.parametrize(
    ("module", "words"),
    [
        ("demo.raises", "No module named 'absent_extra'"),
        ("demo.exits", "exits when it is imported, with 3"),
        ("demo.crashes", "ended the process"),
        ("demo.waits", "it did not finish importing within 3 s"),
        ("demo.waits_too", "demo._hangs did not finish"),
    ],
)
def test_a_module_that_does_not_import_is_listed_with_why(seen, module, words):
    reasons = {each["module"]: each["reason"] for each in seen["report"]["not_checked"]}
    assert words in reasons[module]


def test_scripts_and_tests_are_not_imported(seen):
    assert "a script was imported" not in json.dumps(seen["report"])
    assert seen["report"]["not_drafted"]["modules of tests, examples or set-up scripts"] == 3


def test_nothing_is_recorded(seen):
    assert seen["files"] == []


def test_what_docstrings_say_is_saved_and_verifies_to_the_same_outcome(workspace, index):
    source = '''
        def send(text, retries=3, wait=1):
            """
            Args:
                text: It.
                gone: It.
                retries: Defaults to 3.
                wait: Defaults to 2.

            >>> 1 + 1
            2
            """
        __all__ = [
            "send",
            "receive",
        ]
    '''
    index.publish(
        "demo", "1.0", source, readme="`pip install demo[cli]`\n```python\n>>> 2 + 2\n4\n```\n"
    )
    saving = ("draft", "demo", "--examples", "--write", "claims/demo.yaml")
    workspace.run(*saving, code=1)
    assert len(yaml.safe_load((workspace.root / "claims/demo.yaml").read_text())["claims"]) == 4
    found = workspace.json(*saving, "--all", code=1)["claims"]
    assert {(claim["kind"], claim["target"], claim["outcome"]) for claim in found} == {
        ("parameter", "demo.send", "PASS"),
        ("parameter", "demo.send", "FAIL"),
        ("default", "demo.send", "PASS"),
        ("default", "demo.send", "FAIL"),
        ("example", "demo.send", "PASS"),
        ("example", "README", "PASS"),
        ("export", "demo", "PASS"),
        ("export", "demo.send", "PASS"),
        ("export", "demo.receive", "FAIL"),
        ("extra", "demo", "FAIL"),
    }
    assert {(c["kind"], c["file"], c["line"]) for c in found if c["outcome"] == "FAIL"} == {
        ("parameter", "demo/__init__.py", 6),
        ("default", "demo/__init__.py", 8),
        ("export", "demo/__init__.py", 15),
        ("extra", "README", 1),
    }
    verified = workspace.verify(code=0)
    assert {name: claim["outcome"] for name, claim in verified.items()} == {
        claim["id"]: claim["outcome"] for claim in found
    }


def test_an_example_that_differs_is_only_to_review(workspace, index):
    index.publish("demo", "1.0", 'def two():\n    ">>> two()\\n3"\n    return 2')
    (claim,) = of_docstrings(workspace.json("draft", "demo", "--examples", code=0))
    assert (claim["kind"], claim["outcome"], claim["to_review"]) == (
        "example",
        "INCONCLUSIVE",
        True,
    )


def test_another_modules_import_cannot_cause_a_fail(workspace, index):
    files = {
        "demo/__init__.py": "",
        "demo/a.py": f"from demo import b\nb.f.__code__ = (lambda y: 0).__code__\n{function('g')}",
        "demo/b.py": function("f"),
    }
    index.publish("demo", "1.0", files)
    claims = of_docstrings(workspace.json("draft", "demo", code=0))
    assert [claim["outcome"] for claim in claims] == ["PASS", "PASS"]


def test_what_another_distribution_puts_in_the_same_folder_is_not_drafted(workspace, index):
    wrong = function("f", documents="y") + "__all__ = ['f', 'gone']"
    index.publish("other", "1.0", {"demo/__init__.py": "", "demo/theirs.py": wrong})
    index.publish("demo", "1.0", {"demo/__init__.py": "", "demo/own.py": wrong}, requires=["other"])
    claims = workspace.json("draft", "demo", code=1)["claims"]
    assert [c["file"] for c in claims if c["outcome"] == "FAIL"] == ["demo/own.py"] * 2


def test_a_package_without_docstrings_is_no_finding(workspace, index):
    source = "import dataclasses\n@dataclasses.dataclass\nclass Point:\n    x: int"
    index.publish("demo", "1.0", source)
    report = workspace.json("draft", "demo", code=0)
    assert (of_docstrings(report), report["read"]["docstrings"]) == ([], 0)


def test_a_package_that_does_not_import_at_all_could_not_be_checked(workspace, index):
    index.publish("demo", "1.0", "import os; os._exit(0)")
    assert "ended the process with code 0" in workspace.run("draft", "demo", code=2).stdout


def test_an_empty_module_beside_one_that_does_not_import_is_no_success(workspace, index):
    index.publish("demo", "1.0", {"demo/__init__.py": "", "demo/core.py": "import absent_extra"})
    said = workspace.run("draft", "demo", code=2).stdout
    assert "Nothing was verified: 1 module could not be read." in said


def test_a_name_that_is_not_in_the_index_is_an_error(workspace, index):
    assert "absent" in workspace.run("draft", "absent", code=2).stderr


def test_all_needs_write(workspace):
    assert "--write" in workspace.run("draft", "demo", "--all", code=2).stderr


@pytest.mark.real_index
def test_a_c_extension_gives_no_fail(workspace):
    report = workspace.json("draft", "ujson==5.10.0", code=0)
    assert report["read"]["docstrings"] and not report["not_checked"]


def test_a_missing_part_is_one_finding_however_many_modules_it_breaks(workspace, index):
    files = {
        "demo/__init__.py": "",
        "demo/app.py": "from . import core",
        "demo/core.py": "import os\nfrom .gone import thing",
    }
    index.publish("demo", "1.0", files)
    report = workspace.json("draft", "demo", "--write", "claims/demo.yaml", code=1)
    (false,) = [claim for claim in report["claims"] if claim["outcome"] == "FAIL"]
    assert (false["target"], false["file"], false["line"]) == ("demo.core", "demo/core.py", 2)
    assert [each["module"] for each in report["not_checked"]] == ["demo.app"]
    citation = workspace.run("cite", false["id"]).stdout
    assert "`import demo.core` fails because `demo.gone` is missing" in citation
