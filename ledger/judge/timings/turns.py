"""Whether one function is quicker than another, from turns that they took.

Calls in one process share its luck, such as its core and its memory layout, so they are not
independent. The test therefore counts turns, each of which is a fresh process.
"""

import math
from collections.abc import Sequence
from itertools import chain

from ledger.judge.rows.statistics import paired_permutation, rows_needed
from ledger.judge.timings.estimates import estimate, share_of, shown, summary, value_of
from ledger.model.concealing import OwnRecord
from ledger.model.observation import Decided
from ledger.model.outcome import Judgement, Outcome
from ledger.model.probe_options import Rule

# Beyond the fewest that could be significant, so that one disturbed turn does not hide a gap.
_SPARE_TURNS = 4
# A nanosecond, for a call that the clock did not notice.
_LEAST_MS = 1e-6

Turns = Sequence[Sequence[float]]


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
    share = share_of(metric)
    return 1 if share == 0.5 else math.ceil(round(1 / min(share, 1 - share), 6))


def compare_turns(metric: str, a: Turns, b: Turns, rule: Rule) -> Decided:
    def size(turn: Sequence[float]) -> float:
        return math.log(max(value_of(metric, turn), _LEAST_MS))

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
