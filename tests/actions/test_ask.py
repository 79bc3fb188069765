import shutil
import subprocess
import sys
from contextlib import closing

import pytest

import ledger
from support.npm_registry import NpmRegistry
from support.packages import Index
from support.story import Story
from support.workspace import document_of

DEMO = '''
import os, helper
from warnings import warn

def get(url, /, *, proxy=None):
    """Fetches \\x1b[2J a page.

    More words.
    """
    open("called", "w")

def loose(**options):
    return options

def relay(url, **options):
    return get(url, **options)

def old():
    warn("use get instead", DeprecationWarning)

class Client:
    def __init__(self, host):
        self.host = host
    def send(self, body): ...
'''
CASES = {
    "demo.get": "PASS",
    "demo.gett": "FAIL",
    "demo.gett(proxy=)": "FAIL",
    "demo.get(proxy=)": "PASS",
    "demo.get(proxies=)": "FAIL",
    "demo.get(url=)": "FAIL",
    "demo.get(1 positional, proxy=)": "PASS",
    "demo.get(2 positional)": "FAIL",
    "demo.get()": "FAIL",
    "demo.get().text": "INCONCLUSIVE",
    "from demo import get": "PASS",
    "from demo.helper import assist": "FAIL",
    "demo.loose(anything=)": "INCONCLUSIVE",
    "demo.relay(proxies=)": "FAIL",
    "demo.old": "PASS",
    "demo.Client.host": "PASS",
    "demo.Client.send(1 positional)": "PASS",
    "demo.Client().send(1, 2)": "FAIL",
    "demo.Client(host=).send": "PASS",
    "demo.Client(port=).send": "FAIL",
    "demo.Client.send(overridden with no parameters)": "FAIL",
    "later.thing": "FAIL",
    "os.path": "ERROR",
    "helper.assist": "ERROR",
    "stranger.thing": "ERROR",
}


@pytest.fixture(scope="module")
def seen(story_workspace, story_index):
    run, publish = story_workspace.run, story_index.publish
    publish("helper", "1.0", "def assist(): ...")
    for minor in range(8):
        code = "def get(proxies=None): ..." if minor < 6 else "def get(): ..."
        publish("demo", f"1.{minor}", None if minor == 2 else code, source={})
    publish("demo", "2.0", DEMO, requires=["helper"])
    publish("demo", "3.0", {"demo/__init__.py": "", "later.py": ""})
    publish("sklearn", "0.1", None, source={})
    publish("bs4", "0.1", {"other.py": ""})
    with Story() as seen:
        saving = "--write", "claims/asked.yaml", "--all", "--json"
        seen["cases"] = document_of(run("ask", "demo==2.0", *CASES, *saving), code=1)["answers"]
        seen["verified"] = story_workspace.verify("--no-record", code=0)
        seen["again"] = run(
            "ask", "demo==2.0", "demo.gett", "demo.Gett", *saving[:2], code=1
        ).stdout
        seen["range"] = run("ask", "demo==2.0", "demo.get(proxies=)", "--releases", "<2", "--json")
        seen["text"] = run("ask", "demo==2.0", "demo.get(proxies=)", code=1).stdout
    return seen


@pytest.mark.parametrize(("use", "outcome"), CASES.items())
def test_each_form_is_answered(seen, use, outcome):
    assert {each["name"]: each["outcome"] for each in seen["cases"]}[use] == outcome


def test_an_answer_has_the_vendors_words(seen):
    answers = {each["name"]: each for each in seen["cases"]}
    assert answers["demo.get"]["signature"] == "(url, /, *, proxy=None)"
    assert answers["demo.get"]["summary"] == "Fetches \x1b[2J a page."
    assert answers["demo.gett"]["similar"] == ["get"]
    assert answers["demo.relay(proxies=)"]["similar"] == ["proxy"]
    assert answers["demo.old"]["deprecated"] == "use get instead"
    assert "is in helper, not in demo" in answers["helper.assist"]["reason"]


def test_the_terminal_leads_with_the_verdict_and_obeys_no_vendor(seen):
    assert seen["text"].startswith("FAIL  demo.get takes no proxies in 2.0 (similar: proxy)\n")
    assert "\x1b" not in seen["text"] and "\\x1b[2J" in seen["text"]


def test_saved_answers_hold_in_verify(seen):
    outcomes = [each["outcome"] for each in seen["verified"].values()]
    # Both questions about `demo.gett` come to one claim.
    assert outcomes.count("FAIL") == [*CASES.values()].count("FAIL") - 1
    assert set(outcomes) == {"PASS", "FAIL"}


def test_a_later_question_is_saved_though_it_differs_only_in_case(seen):
    assert "asked.yaml: 1. Saved before, and left as they are: 1." in seen["again"]


def test_a_release_that_cannot_be_tried_is_not_assumed(seen):
    [answer] = document_of(seen["range"], code=1)["answers"]
    spans = [(r["first"], r["last"], r["outcome"], r["untried"]) for r in answer["ranges"]]
    assert spans == [
        ("1.0", "1.1", "PASS", 1),
        ("1.2", "1.2", "ERROR", 0),
        ("1.3", "1.5", "PASS", 1),
        ("1.6", "1.7", "FAIL", 0),
    ]


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        ("absent absent.f", "may not be the import name"),
        ("demo==9 demo.get", "newest: 1.7, 2.0, 3.0"),
        ("demo demo.get(", "such as a.b.C"),
        ("demo", "name a package and a use"),
        ("yaml yaml.load", "PyYAML"),
        ("sklearn sklearn.svm", "scikit-learn"),
        ("bs4 bs4.Tag", "beautifulsoup4"),
        ("demo==2.0 demo.get --releases >9", "There is demo 1.0 to 3.0"),
        ("--environment nowhere a.b", "nowhere. Name a virtual environment"),
        ("uuid@9 uuid#v7", "npm:uuid@9"),
    ],
)
def test_a_mistake_gets_its_remedy(seen, story_workspace, words, remedy):
    run = story_workspace.run("ask", *words.split(), code=2)
    assert remedy in run.stdout + run.stderr


def test_a_repeated_question_is_answered_again_only_for_the_same_index(
    workspace, index, monkeypatch
):
    def outcome():
        for name, value in workspace.env.items():
            monkeypatch.setenv(name, value)
        return ledger.ask("twin==1.0", "twin.first")["answers"][0]["outcome"]

    monkeypatch.chdir(workspace.root)
    index.publish("twin", "1.0", "first = 1")
    assert outcome() == "PASS"
    with monkeypatch.context() as patch:
        patch.delattr("ledger.engine.check_many.open_run")
        assert outcome() == "PASS"
    with closing(Index()) as other:
        other.publish("twin", "1.0", "second = 1")
        workspace.use_index(other)
        assert outcome() == "FAIL"
    assert [path.name for path in workspace.root.rglob("*")] == ["claims"]


def test_an_environment_is_asked_as_it_is_now(workspace):
    subprocess.run(
        [sys.executable, "-m", "venv", "--without-pip", workspace.root / "v"], check=True
    )
    [site] = workspace.root.glob("v/lib/*/site-packages")
    workspace.write(site / "my_own-1.0.dist-info/METADATA", "Name: my-own\nVersion: 1.0\n")
    workspace.write(site / "my_own-1.0.dist-info/RECORD", "mine.py,,\n")
    for code, status in (("here = 1", 0), ("elsewhere = 1", 1)):
        workspace.write(site / "mine.py", code)
        [answer] = workspace.json("ask", "--environment", "v", "mine.here", code=status)["answers"]
        assert (answer["package"], answer["version"]) == ("my-own", "1.0")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
def test_an_npm_export_is_answered_with_its_range(workspace):
    with closing(NpmRegistry()) as registry:
        workspace.env |= registry.env
        registry.publish("ids", "1.0.0", {"index.js": "export const v4 = 1"}, type="module")
        registry.publish("ids", "2.0.0", {"index.js": "export const v7 = 1"}, type="module")
        words = "npm:ids@1", "ids#v7", "fs#open", "--releases", ">=1"
        own, foreign = workspace.json("ask", *words, code=1)["answers"]
    assert [each["outcome"] for each in (own, *own["ranges"])] == ["FAIL", "FAIL", "PASS"]
    assert foreign["outcome"] == "ERROR"
