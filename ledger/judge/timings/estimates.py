"""A metric of timed calls, with its 95% interval."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from ledger.model.concealing import OwnRecord

_TAIL = 0.025
_FEWEST_FOR_A_MEAN = 10
MOST_SAMPLES_KEPT = 1000


class Estimate(NamedTuple):
    value: float
    # None where there are too few calls.
    interval: tuple[float, float] | None

    def __str__(self) -> str:
        if not self.interval:
            return f"{shown(self.value)} ms"
        low, high = map(shown, self.interval)
        return f"{shown(self.value)} ms (95% interval {low} to {high})"

    def as_json(self) -> OwnRecord:
        interval = [_rounded(end) for end in self.interval] if self.interval else None
        return OwnRecord(ms=_rounded(self.value), interval=interval)


def shown(number: float) -> str:
    return f"{number:,.0f}" if number >= 1000 else f"{number:.4g}"


def share_of(metric: str) -> float:
    """The share of calls that are quicker than a percentile; for the mean too, about half."""
    return float(metric[1:]) / 100 if metric.startswith("p") else 0.5


def calls_needed(metric: str) -> int:
    """For an interval. With fewer, all calls fall on one side of a percentile too often."""
    if metric == "mean":
        return _FEWEST_FOR_A_MEAN
    share = share_of(metric)
    return math.ceil(math.log(_TAIL) / math.log(max(share, 1 - share)))


def value_of(metric: str, samples: Sequence[float]) -> float:
    if metric == "mean":
        return statistics.fmean(samples)
    ordered = sorted(samples)
    place = share_of(metric) * (len(ordered) - 1)
    below, above = ordered[math.floor(place)], ordered[math.ceil(place)]
    return below + (above - below) * (place % 1)


def estimate(metric: str, samples: Sequence[float]) -> Estimate:
    value, calls = value_of(metric, samples), len(samples)
    if calls < calls_needed(metric):
        return Estimate(value, None)
    if metric == "mean":
        margin = _student(calls - 1) * statistics.stdev(samples) / math.sqrt(calls)
        return Estimate(value, (max(0.0, value - margin), value + margin))
    ordered, share = sorted(samples), share_of(metric)
    return Estimate(value, (ordered[_rank(calls, share) - 1], ordered[-_rank(calls, 1 - share)]))


def summary(metric: str, samples: Sequence[float]) -> OwnRecord:
    """For the evidence. Of very many samples it keeps some at even steps."""
    metrics = {name: estimate(name, samples).as_json() for name in (metric, "p50", "p95")}
    step = math.ceil(len(samples) / MOST_SAMPLES_KEPT)
    return OwnRecord(metrics, n=len(samples), samples=[_rounded(ms) for ms in samples[::step]])


def _rank(calls: int, share: float) -> int:
    """The highest rank whose sample exceeds the true percentile in at most `_TAIL` of runs."""
    chance = 0.0
    for quicker in range(calls):
        ways = math.lgamma(calls + 1) - math.lgamma(quicker + 1) - math.lgamma(calls - quicker + 1)
        odds = quicker * math.log(share) + (calls - quicker) * math.log1p(-share)
        chance += math.exp(ways + odds)
        if chance > _TAIL:
            return max(quicker, 1)
    return calls


def _student(freedom: int) -> float:
    """The upper quantile of Student's t, by its expansion around the normal one."""
    z = statistics.NormalDist().inv_cdf(1 - _TAIL)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
    )
    return math.fsum(term / freedom**power for power, term in enumerate(terms))


def _rounded(milliseconds: float) -> float:
    return float(f"{milliseconds:.5g}")
