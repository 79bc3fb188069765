"""The statistics of timed calls, on seeded samples."""

import random

import pytest
from scipy import stats

from ledger.judge.timings import calls_needed, compare_turns, estimate, plan_turns
from ledger.model.probe_options import Rule


@pytest.mark.parametrize(("metric", "share"), [("median", 0.5), ("p95", 0.95), ("p10", 0.1)])
def test_a_percentile_has_scipys_interval_from_the_fewest_calls_on(metric, share):
    chance, fewest = random.Random(1), calls_needed(metric)
    for calls in (fewest - 1, fewest, 100, 1001):
        samples = [chance.lognormvariate(0, 1) for _ in range(calls)]
        low, high = stats.quantile_test(samples, p=share).confidence_interval(0.95)
        assert estimate(metric, samples).interval == ((low, high) if low < high else None)


def test_the_mean_has_students_interval():
    samples = [10.0 + n * n / 10 for n in range(10)]
    expected = stats.ttest_1samp(samples, 0).confidence_interval()
    assert estimate("mean", samples).interval == pytest.approx(tuple(expected), rel=1e-4)


def differences_found(slowdown):
    """In 200 comparisons, where each process has a speed of its own and calls a long tail."""
    rule, found = Rule(better="lower"), 0
    for seed in range(200):
        chance = random.Random(seed)

        def turn(calls, scale, chance=chance):
            luck = chance.lognormvariate(0, 0.3)
            return [scale * luck * (1 + chance.expovariate(5)) for _ in range(calls)]

        plan = plan_turns("median", 30, rule)
        a, b = ([turn(calls, scale) for calls in plan] for scale in (1, slowdown))
        found += compare_turns("median", a, b, rule).judgement.outcome != "INCONCLUSIVE"
    return found


def test_a_function_differs_from_itself_no_more_often_than_alpha_allows():
    assert differences_found(slowdown=1) <= stats.binom.ppf(0.99, 200, 0.05)


def test_a_function_that_takes_twice_as_long_is_told_apart():
    assert differences_found(slowdown=2) >= 180
