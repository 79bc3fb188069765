"""Whether timed calls keep a bound. Only the whole interval on one side of it decides."""

from collections.abc import Sequence

from ledger.judge.timings.estimates import calls_needed, estimate
from ledger.model.matchers import Matchers
from ledger.model.outcome import Judgement, Outcome
from ledger.model.values import count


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
