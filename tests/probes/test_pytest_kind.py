"""The user's own tests as probes, with the real pytest and a real release."""

import pytest

from support.reproductions import reproduced
from support.story import Story

pytestmark = pytest.mark.real_index

TESTS = """
    import unittest
    import pytest, six
    from tests.helpers import ANSWER

    @pytest.fixture
    def broken():
        raise RuntimeError("no database")

    class TestSome:
        def test_fails(self):
            assert six.__version__ == "0.1"
        def test_passes(self, from_the_top):
            assert from_the_top == ANSWER

    class TestExpected:
        @pytest.mark.xfail
        def test_known(self):
            assert False
        @pytest.mark.xfail
        def test_mended(self):
            pass

    class TestUnit(unittest.TestCase):
        def test_subtests(self):
            for number in (1, 2):
                with self.subTest(number):
                    self.assertEqual(number, 2)

    class TestUnprepared(unittest.TestCase):
        def setUp(self):
            raise RuntimeError("no server")
        def test_it(self):
            pass

    @pytest.mark.xfail(strict=True)
    def test_strict():
        pass
    def test_skips():
        pytest.skip("not today")
    def test_fixture(broken):
        pass
    def test_lost_name():
        from six import nothing
    def test_lost_module():
        import not_installed
    def test_writes_to_the_environment():
        open(six.__file__, "a")
    def test_hidden_file():
        open("data.txt")
    async def test_async():
        pass
"""
FILE = "tests/test_all.py"
CASES = {
    "passing": (f"{FILE}::TestSome::test_passes", "PASS", "1 passed"),
    "failing": (f"{FILE}::TestSome::test_fails", "FAIL", "test_fails failed: AssertionError"),
    "mixed": (f"{FILE}::TestSome", "PARTIAL", "1 failed, 1 passed"),
    "xfail": (f"{FILE}::TestExpected::test_known", "SKIPPED", "1 xfailed"),
    "xpass": (f"{FILE}::TestExpected", "PASS", "1 passed, 1 xfailed"),
    "strict": (f"{FILE}::test_strict", "FAIL", "XPASS"),
    "subtests": (f"{FILE}::TestUnit", "FAIL", "1 != 2"),
    "skipped": (f"{FILE}::test_skips", "SKIPPED", "not today"),
    "fixture": (f"{FILE}::test_fixture", "ERROR", "no database"),
    "set-up": (f"{FILE}::TestUnprepared", "ERROR", "no server"),
    "lost-name": (f"{FILE}::test_lost_name", "FAIL", "cannot import name"),
    "lost-module": (f"{FILE}::test_lost_module", "ERROR", "`with`"),
    "refused": (f"{FILE}::test_writes_to_the_environment", "ERROR", "Read-only"),
    "hidden": (f"{FILE}::test_hidden_file", "ERROR", "needs.workspace"),
    "async": (f"{FILE}::test_async", "ERROR", "plugin"),
    "no-such-test": (f"{FILE}::test_nothing", "ERROR", "found no test"),
    "no-tests": ("tests/helpers.py", "ERROR", "found no test"),
    "collection": ("tests/test_import.py", "ERROR", "cannot import name 'nothing'"),
    "conftest": ("other", "ERROR", "No module named 'myapp'"),
    "at-the-top": ("test_top.py", "PASS", "1 passed"),
}


@pytest.fixture(scope="module")
def seen(story_workspace):
    workspace = story_workspace
    workspace.write(FILE, TESTS)
    workspace.write("tests/helpers.py", "ANSWER = 42")
    workspace.write("tests/test_import.py", "from six import nothing")
    workspace.write("other/conftest.py", "import myapp")
    workspace.write("test_top.py", "def test_data(): open('data.txt').close()")
    workspace.write("data.txt", "")
    workspace.write("conftest.py", "import pytest\n@pytest.fixture\ndef from_the_top(): return 42")
    workspace.write("pytest.ini", "[pytest]\naddopts = -x -n auto --cov-report=xml --cov")
    claims = {name: {"pytest": target} for name, (target, _, _) in CASES.items()}
    claims["plugin"] = {"probe": claims["passing"], "env": {"PYTEST_ADDOPTS": "--reruns=2"}}
    workspace.claims(claims, package="six==1.16.0")
    with Story() as seen:
        seen["results"] = workspace.verify()
        seen["shown"] = workspace.run("show", "mixed", "--json").stdout
        seen["cited"] = workspace.run("cite", "mixed").stdout
        workspace.write("pytest.ini", "[pytest]")
        seen["reconfigured"] = workspace.status()
        seen["replayed"] = workspace.run("replay", "passing").stdout
    return seen


@pytest.mark.parametrize("name", CASES)
def test_the_outcome_follows_the_tests(seen, name):
    _, outcome, words = CASES[name]
    result = seen["results"][name]
    assert result["outcome"] == outcome, result["reason"]
    assert words in result["reason"]


def test_an_option_of_an_absent_plugin_is_an_error_with_the_remedy(seen):
    result = seen["results"]["plugin"]
    assert result["outcome"] == "ERROR"
    assert "--reruns" in result["reason"] and "`with`" in result["reason"]


def test_the_evidence_lists_the_failed_tests(seen):
    assert f'"test": "{FILE}::TestSome::test_fails"' in seen["shown"]


def test_the_configuration_is_part_of_the_probe(seen):
    assert "edited" in seen["reconfigured"]["passing"]["flags"]
    assert "pytest's configuration is not what it was" in seen["replayed"]


def test_the_reproduction_runs_the_same_tests(seen, story_workspace):
    story_workspace.write("pytest.ini", "[pytest]\naddopts = -x -n auto --cov")
    assert "1 failed, 1 passed" in reproduced(seen["cited"], story_workspace.root)
