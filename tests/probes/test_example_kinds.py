"""`doctest` and `example`, on the standard library and on a real wheel."""

import os
import subprocess
import sys

import pytest

TRACEBACK = "Traceback (most recent call last):\n  ...\n"
INLINE = {
    "PASS": {
        "no-output-shown": ">>> 1 + 1",
        "none": ">>> {}.get(1)\nNone",
        "spacing": ">>> [1, 2]\n[1,\n 2]",
        "python-2": ">>> ['a', 1]\n[u'a', 1L]",
        "address": ">>> object()\n<object object at 0x10e3c>",
        "dots": ">>> list(range(9))\n[0, 1, ...]",
        "rounded": ">>> 2 / 3\n0.667",
        "unordered": ">>> {'a': {1, 2}, 'b': 0}\n{'b': 0, 'a': {2, 1}}",
        "wording": f">>> int('x')\n{TRACEBACK}ValueError: other words",
        "await": ">>> import asyncio\n>>> await asyncio.sleep(0, 3)\n3",
        "own-directive": ">>> 1  # doctest: +FLOAT_CMP\n1",
        "some-skipped": ">>> 1  # doctest: +SKIP\n2\n>>> 3\n3",
        "long": ">>> sum(abs(n) for n in range(10**6)) > 0\nTrue",
        "writes": ">>> import os\n>>> os.mkdir('made')",
        "writes-too": ">>> import os\n>>> os.mkdir('made')\n>>> 1",
    },
    "FAIL": {
        "value": ">>> 1 + 1\n3",
        "type": ">>> '1'\n1",
        "boolean": ">>> 1\nTrue",
        "space-in-a-string": ">>> 'a  b'\n'a b'",
        "string-ending-in-u": ">>> ['', 'x']\n['u', 'x']",
        "badly-rounded": ">>> 2 / 3\n0.666",
        "order-of-numbers": ">>> [1, 2]\n[2, 1]",
        "sorted": ">>> sorted('ba')\n['b', 'a']",
        "nothing": ">>> {}.get(1)\n5",
        "heading": ">>> print('# a')\n# b",
        "no-exception": f">>> int('1')\n{TRACEBACK}ValueError: no",
        "other-exception": f">>> int('x')\n{TRACEBACK}KeyError: no",
        "unexpected-exception": ">>> int('x')",
        "no-dots": ">>> 'abc'  # doctest: -ELLIPSIS\n'a...'",
        "keyword-despite-chance": ">>> import random\n>>> random.choice([1], k=2)",
        "absent": ">>> from json import parse",
        "type-despite-the-clock": ">>> import time\n>>> time.time() > 0\n'noon'",
    },
    "INCONCLUSIVE": {
        "all-skipped": ">>> import json\n>>> json.loads('1')  # doctest: +SKIP\n1",
        "empty": ">>> # nothing",
        "undefined": ">>> x = nowhere()\n>>> 1\n2",
        "extra": ">>> import not_installed",
        "file": ">>> open('data.csv')",
        "hidden-file": ">>> import os\n>>> os.path.exists('data.csv')\nTrue",
        "stdin": ">>> input()\n'yes'",
        "clock": ">>> import datetime\n>>> datetime.date.today()\ndatetime.date(2001, 1, 1)",
        "named-tuple": ">>> from datetime import date\n>>> date.today().isocalendar()\n(1, 2, 3)",
        "long": ">>> sum(abs(n) for n in range(10**6))\n1",
        "chance": ">>> import uuid\n>>> uuid.uuid4().hex\n'abc'",
        "order-of-a-set": ">>> list({'a': 0, 'b': 0})\n['b', 'a']",
        "log": ">>> import logging\n>>> logging.warning('hi')\nWARNING:root:hi",
        "pseudo-code": ">>> for each thing",
        "placeholder": ">>> int(...)",
        "own-directive": ">>> 1.0  # doctest: +FLOAT_CMP\n1.01",
        "skipped-setup": ">>> x = 1\n>>> x = 2  # doctest: +SKIP\n>>> x\n2",
        "unreadable": ">>> 1\n>>>2",
    },
    "ERROR": {"dies": ">>> import os\n>>> os._exit(3)"},
}
FILES = {
    "demo/__init__.py": '''
        import datetime, os, helper
        SEED = os.urandom(8).hex()
        def double(x):
            """
            ```python
            >>> demo.double(2)
            4
            ```
            """
            return 2 * x
        def halve(x):
            """
            >>> halve(4)
            3
            """
            return x // 2
        def dated():
            """
            >>> datetime(2020, 1, 1).year
            2020
            """
        def seeded():
            """
            >>> SEED
            'abc'
            """
        def helped():
            """
            >>> helped()
            """
            helper.go()
    ''',
    "demo/broken.py": "raise RuntimeError('no')",
}
README = """
    # Start

    ```python
    from demo import double
    numbers = [1]
    ```

    ```sh
    pip install demo
    ```

    It grows:

    ```python
    >>> numbers.append(double(1))
    ```

    ```pycon
    >>> numbers  # by now
    [1, 2]
    ```

    # Old

    ```python
    import demo

    demo.double(x=1, twice=True)
    ```

    # Words
"""
ON_THE_WHEEL = {
    "right": ({"doctest": "demo.double"}, "PASS"),
    "wrong": ({"doctest": "demo.halve"}, "FAIL"),
    "module-or-class": ({"doctest": "demo.dated"}, "INCONCLUSIVE"),
    "varies": ({"doctest": "demo.seeded"}, "INCONCLUSIVE"),
    "dependency": ({"doctest": "demo.helped"}, "ERROR"),
    "no-docstring": ({"doctest": "demo"}, "INCONCLUSIVE"),
    "no-such-name": ({"doctest": "demo.gone"}, "INCONCLUSIVE"),
    "does-not-import": ({"doctest": ">>> import demo.broken"}, "ERROR"),
    "section": ({"example": "package", "under": "Start"}, "PASS"),
    "builds-on-others": ({"example": "package", "near": "by now"}, "PASS"),
    "after-a-paragraph": ({"example": "package", "near": "It grows"}, "PASS"),
    "stale": ({"example": "package", "under": "Old"}, "FAIL"),
    "whole": ({"example": "package"}, "FAIL"),
    "no-block": ({"example": "package", "under": "Words"}, "INCONCLUSIVE"),
    "no-heading": ({"example": "package", "under": "Gone"}, "INCONCLUSIVE"),
}
CASES = ON_THE_WHEEL | {
    f"{outcome.lower()}-{name}": ({"doctest": text}, outcome)
    for outcome, texts in INLINE.items()
    for name, text in texts.items()
}


@pytest.fixture(scope="module")
def results(story_workspace, story_index):
    story_index.publish("helper", "1.0", "def go(): raise ValueError('moved on')")
    story_index.publish("demo", "1.0", FILES, requires=["helper"], readme=README)
    claims = {name: {"package": "demo==1.0", "probe": p} for name, (p, _) in ON_THE_WHEEL.items()}
    story_workspace.claims({name: probe for name, (probe, _) in CASES.items()} | claims)
    return story_workspace.verify()


@pytest.mark.parametrize("name", CASES)
def test_an_example_has_its_outcome(results, name):
    assert results[name]["outcome"] == CASES[name][1], results[name]["reason"]


def test_the_evidence_has_the_step_what_was_shown_and_what_came(results, story_workspace):
    assert "`halve(4)` shows 3 and gave 2" in results["wrong"]["reason"]
    shown = story_workspace.run("show", "wrong", "--json").stdout
    assert '{"step": "halve(4)", "shown": "3", "came": "2"}' in shown


def test_the_reproduction_shows_the_same_steps(results, story_workspace, story_index):
    probes = [ON_THE_WHEEL[name][0] for name in ("wrong", "builds-on-others", "stale")]
    story_workspace.write("claims/more.yaml", repr({"claims": [
        {"id": "three", "says": "So.", "package": "demo==1.0", "probe": probes}
    ]}))  # fmt: skip
    story_workspace.verify("three")
    citation = story_workspace.run("cite", "three").stdout
    script = citation[citation.index("(set -e") : citation.index("\n)\n") + 2]
    env = os.environ | story_workspace.env
    env |= {"PIP_INDEX_URL": story_index.address, "PYTHON": sys.executable}
    run = subprocess.run(["sh", "-c", script], env=env, capture_output=True, text=True)
    assert ">>> halve(4)\nshown: 3\ncame:  2\n" in run.stdout, run.stderr
    assert "shown: [1, 2]\ncame:  [1, 2]\n" in run.stdout
    assert "came:  TypeError: double() got an unexpected keyword" in run.stdout
    assert "numbers.append" not in run.stdout


def test_draft_leaves_a_mismatch_to_review(results, story_workspace):
    drafted = story_workspace.json("draft", "demo", "--examples")["claims"]
    outcomes = {each["quote"]: each["outcome"] for each in drafted}
    assert outcomes[">>> demo.double(2) 4"] == outcomes[">>> numbers # by now [1, 2]"] == "PASS"
    assert outcomes[">>> halve(4) 3"] == outcomes["demo.double(x=1, twice=True)"] == "INCONCLUSIVE"


def test_an_example_whose_lines_ran_together_is_refused(workspace):
    workspace.claims({"folded": {"doctest": ">>> x = 1 >>> x 1"}})
    assert "Write `doctest: |`" in workspace.run("check", code=2).stderr
