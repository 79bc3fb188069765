"""From several judgements to one."""

from collections.abc import Sequence

from ledger.model.outcome import Judgement, Outcome

_WORST_FIRST = (Outcome.FAIL, Outcome.INCONCLUSIVE, Outcome.PARTIAL, Outcome.PASS)


def merit(judgement: Judgement) -> int:
    """Lowest for FAIL and highest for PASS."""
    return _WORST_FIRST.index(judgement.outcome)


def combine(judgements: Sequence[Judgement]) -> Judgement:
    """The outcome of a list of probes."""
    for outcome in (Outcome.ERROR, Outcome.SKIPPED, Outcome.INCONCLUSIVE):
        for judgement in judgements:
            if judgement.outcome is outcome:
                return judgement
    outcomes = {judgement.outcome for judgement in judgements}
    if len(outcomes) > 1:
        failing_first = sorted(judgements, key=merit)
        return Judgement(
            Outcome.PARTIAL, _joined([f"{j.outcome}: {j.reason}" for j in failing_first])
        )
    return Judgement(outcomes.pop(), _joined([judgement.reason for judgement in judgements]))


def _joined(reasons: list[str]) -> str:
    rest = f"; and {len(reasons) - 3} more" if len(reasons) > 3 else ""
    return "; ".join(reasons[:3]) + rest


def all_hold(label: str, judgements: Sequence[Judgement]) -> Judgement:
    worst = min(judgements, key=merit).outcome
    reasons = [judgement.reason for judgement in judgements if judgement.outcome is worst]
    return Judgement(worst, f"{label} {' and '.join(reasons)}")


def both_hold(first: Judgement, second: Judgement) -> Judgement:
    if first.outcome is second.outcome:
        return Judgement(first.outcome, f"{first.reason}; {second.reason}")
    return min(first, second, key=merit)
