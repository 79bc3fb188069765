"""`measure`, alone and compared. A busy machine only lengthens a sleep, and the bounds allow it."""

import re

import pytest

from support.reproductions import reproduced

SCRIPT = """
import asyncio, itertools, time
from concurrent.futures import ThreadPoolExecutor

calls = itertools.count()

def sleep(ms): time.sleep(ms / 1000)
def delay(): return 5
async def waits(): await asyncio.sleep(0.005)
def yields(): yield sleep(5)
def empties(job):
    while job["naps"]: sleep(job["naps"].pop())
def maps(): return map(sleep, [5])
def submits(): return ThreadPoolExecutor().submit(sleep, 20)
async def defers(job): return ThreadPoolExecutor().submit(map, empties, [job])
def counter(): return itertools.count(5)
def draws(numbers): sleep(next(numbers))
def uneven(): sleep(300 * (next(calls) % 2))
def breaks(): raise KeyError("gone")
"""


def measure(function, *args, **keys):
    return {"measure": f"speed.py::{function}", "args": list(args), "warmup": 0, "repeat": 6} | keys


def race(a, b, b_conditions=(), **rule):
    sides = {
        "a": a | {"conditions": {"side": "a"}},
        "b": b | {"conditions": {"side": "b", **dict(b_conditions)}},
    }
    return {"compare": sides, "rule": {"varies": ["side"], "better": "lower", **rule}}


@pytest.fixture
def timed(workspace):
    workspace.write("speed.py", SCRIPT)
    return workspace


def test_a_bound_decides_only_when_the_interval_is_on_one_side(timed):
    results = timed.expect(
        {
            "quick": (measure("sleep", 5, at_least=4, at_most=5000), "PASS"),
            "slow": (measure("sleep", setup="delay", at_most=4), "FAIL"),
            "async": (measure("waits", at_most=4), "FAIL"),
            "generator": (measure("yields", at_most=4), "FAIL"),
            "uses-up-args": (measure("empties", {"naps": [5]}, warmup=1, at_most=4), "FAIL"),
            "iterator": (measure("maps", at_most=4), "FAIL"),
            "future": (measure("submits", at_most=4), "FAIL"),
            "endless-setup": (measure("draws", setup="counter", at_most=4), "FAIL"),
            "uneven": (measure("uneven", at_most=250), "INCONCLUSIVE"),
            "few": (measure("sleep", 0, metric="p95", at_most=5000), "INCONCLUSIVE"),
            "raises": (measure("breaks", at_most=5000), "ERROR"),
            "absent": (measure("nothing", at_most=5000), "ERROR"),
        },
        conditions={"work": "sleep"},
    )
    assert "it takes 72 calls" in results["few"]["reason"]


def test_a_moving_figure_adds_no_entry_and_is_cited_with_its_day(timed, tmp_path):
    nap = measure("defers", {"naps": [5]}, at_most=4)
    timed.expect({"nap": (nap, "FAIL")}, conditions={"work": "sleep"})
    timed.verify()
    [entry] = timed.log()
    citation = timed.run("cite", "nap", code=0).stdout
    assert f"Measured: on {entry['recorded_at'][:10]}" in citation
    assert all(f'"{key}"' in citation for key in ("p50", "p95", "samples", "host", "conditions"))
    median = re.search(r"median (\S+) ms over 6 calls", reproduced(citation, tmp_path))
    assert float(median[1]) >= 5


def test_the_faster_side_wins_a_fair_comparison_only(timed, tmp_path):
    quick, slow = measure("delay"), measure("sleep", 100)
    results = timed.expect(
        {
            "wins": (race(quick, slow), "PASS"),
            "loses": (race(slow, quick), "FAIL"),
            "unfair": (race(quick, measure("breaks"), {"cache": "cold"}), "INCONCLUSIVE"),
            "few": (race(quick, slow, alpha=0.001), "INCONCLUSIVE"),
        }
    )
    assert results["wins"]["basis"] == "MEASURED"
    assert "unfair" in results["unfair"]["reason"]
    assert "it takes 11 calls" in results["few"]["reason"]
    printed = reproduced(timed.run("cite", "wins", code=0).stdout, tmp_path)
    a, b = map(float, re.findall(r"median (\S+) ms", printed))
    assert a < 100 <= b


def test_a_comparison_of_times_must_say_which_way_is_better(timed):
    probe = race(measure("delay"), measure("delay"))
    del probe["rule"]["better"]
    timed.claims({"race": probe})
    run = timed.run("check", code=2)
    assert "better: lower" in run.stdout + run.stderr


def test_no_other_probe_runs_beside_a_measurement(workspace):
    workspace.write(
        "span.py",
        """
        import time
        def span():
            start = time.time()
            time.sleep(0.3)
            raise RuntimeError(f"from {start} to {time.time()} s")
        """,
    )
    probes = {f"m{n}": {"measure": "span.py::span", "at_most": 1} for n in range(2)}
    probes |= {f"s{n}": {"script": "span.py::span"} for n in range(2)}
    workspace.claims(probes, conditions={"work": "sleep"})
    spans = {
        name: [float(at) for at in re.search(r"from (\S+) to (\S+) s", result["reason"]).groups()]
        for name, result in workspace.verify("--jobs", "4").items()
    }
    for name in ("m0", "m1"):
        start, end = spans[name]
        assert all(b < start or a > end for other, (a, b) in spans.items() if other != name)
