import pytest

from ledger.ecosystems.interface import HeaderMeaning
from ledger.ecosystems.python.requirement_matching import MEANINGS
from ledger.judge.headers import judge_header
from ledger.model.matchers import Matchers

REQUIRES = [
    "typing-extensions (>=4.0)",
    "rich<14,>=10.7",
    "Celery[Redis]~=5.2",
    "pytest; extra == 'dev'",
]


@pytest.mark.parametrize(
    ("words", "outcome"),
    [
        ("typing_extensions", "PASS"),
        ("Typing.Extensions >= 4", "PASS"),
        ("typing-extensions>=4.1", "FAIL"),
        ("typing", "FAIL"),
        ("rich>=10.7", "PASS"),
        ("rich>=10", "FAIL"),
        ("rich >= 10.7.0, < 14", "PASS"),
        ("celery[redis]>=5.2,<6", "PASS"),
        ("celery[sqs]", "FAIL"),
        ('pytest;extra=="dev"', "PASS"),
        ('pytest;extra=="docs"', "FAIL"),
        ('extra=="dev"', "PASS"),
        (">= 10.7", "PASS"),
        ("extra", "PASS"),
        ("redis", "INCONCLUSIVE"),
    ],
)
def test_a_requirement_is_found_by_meaning(words, outcome):
    [found] = judge_header(MEANINGS["requires-dist"], REQUIRES, Matchers.of({"contains": words}))
    [lacking] = judge_header(MEANINGS["requires-dist"], REQUIRES, Matchers.of({"lacks": words}))
    assert found.outcome == outcome
    assert lacking.outcome == {"PASS": "FAIL", "FAIL": "PASS"}.get(outcome, outcome)


@pytest.mark.parametrize(
    ("header", "value", "options", "outcome"),
    [
        ("requires-python", ">=3.8", {"equals": ">= 3.8.0"}, "PASS"),
        ("requires-python", "<4,>=3.8", {"equals": "~=3.8"}, "PASS"),
        ("requires-python", "~=3.8.0", {"equals": "~=3.8"}, "FAIL"),
        ("requires-python", ">3.7", {"equals": ">=3.8"}, "FAIL"),
        ("requires-python", ">=3.8,!=3.9.*", {"equals": ">=3.8,!=3.9"}, "FAIL"),
        ("requires-python", ">=3.10", {"contains": ">=3.1"}, "FAIL"),
        ("requires-python", ">=3.10", {"contains": "3.1"}, "FAIL"),
        ("requires-python", ">=3.8.1", {"contains": "3.8"}, "PASS"),
        ("requires-python", ">=3.6.*", {"equals": ">=3.6.*"}, "PASS"),
        ("provides-extra", "dev-tools", {"contains": "Dev_Tools"}, "PASS"),
        ("provides-extra", "dev-tools", {"contains": "dev"}, "FAIL"),
        ("name", "Demo_Kit", {"equals": "demo-kit"}, "PASS"),
        ("classifier", "Programming Language :: Python :: 3.10", {"lacks": ":: 3.1"}, "PASS"),
    ],
)
def test_other_headers_are_compared_by_meaning(header, value, options, outcome):
    [judged] = judge_header(MEANINGS.get(header, HeaderMeaning()), [value], Matchers.of(options))
    assert judged.outcome == outcome


def test_lists_hold_word_by_word_and_an_absent_header_is_empty(workspace, index):
    index.publish("demo", "1", requires=["rich>=10", "typing-extensions"], python=">=3.8")
    index.publish("alone", "1")
    index.publish("unbuilt", "1", None, source={"setup.py": ""})
    needs, extras = {"metadata": "Requires-Dist"}, {"metadata": "Provides-Extra"}
    workspace.expect(
        {
            "spelling": (needs | {"lacks": "typing_extensions"}, "FAIL"),
            "one-of-two": (needs | {"lacks": ["typing", "rich"]}, "FAIL"),
            "neither": (needs | {"lacks": ["typing", "ric"]}, "PASS"),
            "any-order": (needs | {"equals": ["typing_extensions", "rich >= 10"]}, "PASS"),
            "not-all": (needs | {"equals": ["rich>=10"]}, "FAIL"),
            "with-pattern": (needs | {"contains": "rich", "matches": "^numpy"}, "FAIL"),
            "spaced": ({"metadata": "Requires-Python", "equals": ">= 3.8"}, "PASS"),
            "no-extra": (extras | {"contains": "cli"}, "FAIL"),
            "no-extras": (extras | {"equals": []}, "PASS"),
            "no-summary": ({"metadata": "Summary", "contains": "fast"}, "FAIL"),
            "no-classifier": ({"metadata": "Classifier", "lacks": "GPL"}, "INCONCLUSIVE"),
            "there": (needs | {"exists": True}, "PASS"),
            "not-there": (extras | {"exists": True}, "FAIL"),
            "absent": (extras | {"exists": False}, "PASS"),
            "misspelt": ({"metadata": "Requires-Dists", "exists": False}, "INCONCLUSIVE"),
            "alone": ({"probe": needs | {"lacks": "rich"}, "package": "alone"}, "PASS"),
            "unbuilt": ({"probe": needs | {"lacks": "rich"}, "package": "unbuilt"}, "INCONCLUSIVE"),
        },
        package="demo",
    )
