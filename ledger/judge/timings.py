"""Timed calls: a metric with its 95% interval, held against a bound or against another's turns.

Calls in one process share its luck, such as its core and its memory layout, so they are not
independent. The test therefore counts turns, each of which is a fresh process.
"""

import math
import statistics
from collections.abc import Sequence
from itertools import chain

from msgspec import Struct

from ledger.judge.rows.statistics import paired_permutation, rows_needed
from ledger.model.concealing import OwnRecord
from ledger.model.matchers import Matchers
from ledger.model.observation import Decided
from ledger.model.outcome import Judgement, Outcome
from ledger.model.probe_options import Rule
from ledger.model.values import count

_TAIL = 0.025
_FEWEST_FOR_A_MEAN = 10
MOST_SAMPLES_KEPT = 1000
# Beyond the fewest that could be significant, so that one disturbed turn does not hide a gap.
_SPARE_TURNS = 4
# A nanosecond, for a call that the clock did not notice.
_LEAST_MS = 1e-6

Turns = Sequence[Sequence[float]]


class Estimate(Struct, frozen=True):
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


def _share_of(metric: str) -> float:
    """The share of calls that are quicker than a percentile; for the mean too, about half."""
    return float(metric[1:]) / 100 if metric.startswith("p") else 0.5


def calls_needed(metric: str) -> int:
    """For an interval. With fewer, all calls fall on one side of a percentile too often."""
    if metric == "mean":
        return _FEWEST_FOR_A_MEAN
    share = _share_of(metric)
    return math.ceil(math.log(_TAIL) / math.log(max(share, 1 - share)))


def _value_of(metric: str, samples: Sequence[float]) -> float:
    if metric == "mean":
        return statistics.fmean(samples)
    ordered = sorted(samples)
    place = _share_of(metric) * (len(ordered) - 1)
    below, above = ordered[math.floor(place)], ordered[math.ceil(place)]
    return below + (above - below) * (place % 1)


def estimate(metric: str, samples: Sequence[float]) -> Estimate:
    value, calls = _value_of(metric, samples), len(samples)
    if calls < calls_needed(metric):
        return Estimate(value, None)
    if metric == "mean":
        margin = _student(calls - 1) * statistics.stdev(samples) / math.sqrt(calls)
        return Estimate(value, (max(0.0, value - margin), value + margin))
    ordered, share = sorted(samples), _share_of(metric)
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


def judge_bounds(name: str, metric: str, samples: Sequence[float], bounds: Matchers) -> Judgement:
    figure = estimate(metric, samples)
    seen = f"the {metric} of {name} over {count(len(samples), 'call')} is {figure}"
    if not figure.interval:
        remedy = f"it takes {calls_needed(metric):,} calls, so raise `repeat`"
        return Judgement(Outcome.INCONCLUSIVE, f"{seen}; too few for a 95% interval: {remedy}")
    (low, high), least, most = figure.interval, bounds.at_least, bounds.at_most
    if most is not None and low > most:
        return Judgement(Outcome.FAIL, f"{seen}, which is over {most:g} ms")
    if least is not None and high < least:
        return Judgement(Outcome.FAIL, f"{seen}, which is under {least:g} ms")
    if most is not None and high > most:
        return _straddling(seen, most)
    if least is not None and low < least:
        return _straddling(seen, least)
    limits = {"at least": least, "at most": most}
    kept = [f"{words} {limit:g} ms" for words, limit in limits.items() if limit is not None]
    return Judgement(Outcome.PASS, f"{seen}, which is {' and '.join(kept)}")


def _straddling(seen: str, bound: float) -> Judgement:
    reason = f"{seen}; the interval lies on both sides of {bound:g} ms; more calls may narrow it"
    return Judgement(Outcome.INCONCLUSIVE, reason)


def calls_to_compare(metric: str, rule: Rule) -> int:
    """The fewest, for each side, with which a difference could be significant."""
    return rows_needed(rule.alpha / rule.comparisons) * _calls_in_a_turn(metric)


def plan_turns(metric: str, repeat: int, rule: Rule) -> list[int]:
    """How many calls each side makes in each of its turns."""
    wanted = rows_needed(rule.alpha / rule.comparisons) + _SPARE_TURNS
    turns = min(wanted, repeat // _calls_in_a_turn(metric)) or 1
    return [len(range(turn, repeat, turns)) for turn in range(turns)]


def _calls_in_a_turn(metric: str) -> int:
    """Enough for one to fall beyond the percentile."""
    share = _share_of(metric)
    return 1 if share == 0.5 else math.ceil(round(1 / min(share, 1 - share), 6))


def compare_turns(metric: str, a: Turns, b: Turns, rule: Rule) -> Decided:
    def size(turn: Sequence[float]) -> float:
        return math.log(max(_value_of(metric, turn), _LEAST_MS))

    gaps = [size(ours) - size(theirs) for ours, theirs in zip(a, b, strict=True)]
    alpha = rule.alpha / rule.comparisons
    p = paired_permutation(gaps, alpha)
    all_a, all_b = list(chain(*a)), list(chain(*b))
    ours, theirs = estimate(metric, all_a), estimate(metric, all_b)
    figures = f"{metric} of a {ours} against b {theirs}, over {len(all_a):,} calls each"
    figures += f" in {len(gaps)} turns (paired permutation p = {p:.2g}, alpha {alpha:.3g})"
    is_slower = ours.value > theirs.value
    if not p < alpha or is_slower != (math.fsum(gaps) > 0):
        reason = f"no evidence of a difference, which is not evidence of none: {figures}"
        judgement = Judgement(Outcome.INCONCLUSIVE, reason)
    else:
        outcome = Outcome.PASS if is_slower == (rule.better == "higher") else Outcome.FAIL
        quick, slow = sorted((ours.value, theirs.value))
        gap = f"{'slower' if is_slower else 'faster'} by {shown(slow - quick)} ms"
        judgement = Judgement(outcome, f"a is {gap}: {figures}")
    test = OwnRecord(metric=metric, turns=len(gaps), test="paired permutation", p=p, alpha=alpha)
    return Decided(judgement, OwnRecord(test, a=summary(metric, all_a), b=summary(metric, all_b)))
