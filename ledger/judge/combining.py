"""From several judgements to one."""

from collections.abc import Sequence

from ledger.model.outcome import Judgement, Outcome

_WORST_FIRST = (Outcome.FAIL, Outcome.INCONCLUSIVE, Outcome.PARTIAL, Outcome.PASS)


def merit(judgement: Judgement) -> int:
    """Lowest for FAIL and highest for PASS."""
    return _WORST_FIRST.index(judgement.outcome)


def combine(judgements: Sequence[Judgement]) -> Judgement:
    """The outcome of a list of probes."""
    if len(judgements) == 1:
        return judgements[0]
    for outcome in (Outcome.ERROR, Outcome.SKIPPED, Outcome.INCONCLUSIVE):
        for judgement in judgements:
            if judgement.outcome is outcome:
                return judgement
    outcomes = {judgement.outcome for judgement in judgements}
    if len(outcomes) > 1:
        outcome = Outcome.PARTIAL
        reasons = [f"{j.outcome}: {j.reason}" for j in sorted(judgements, key=merit)]
    else:
        outcome, reasons = outcomes.pop(), [judgement.reason for judgement in judgements]
    rest = f"; and {len(reasons) - 3} more" if len(reasons) > 3 else ""
    return Judgement(outcome, "; ".join(reasons[:3]) + rest)


def all_hold(label: str, judgements: Sequence[Judgement]) -> Judgement:
    """The worst outcome of several matchers, whose reasons read on from `label`."""
    worst = min(judgements, key=merit).outcome
    reasons = [judgement.reason for judgement in judgements if judgement.outcome is worst]
    return Judgement(worst, f"{label} {' and '.join(reasons)}")


def both_hold(first: Judgement, second: Judgement) -> Judgement:
    if first.outcome is second.outcome:
        return Judgement(first.outcome, f"{first.reason}; {second.reason}")
    return min(first, second, key=merit)
