"""Whether one system beats another on the same rows, and when that question means nothing."""

import math
from collections.abc import Mapping

from msgspec import Struct

from ledger.judge.rows.statistics import mcnemar, paired_permutation, rows_needed
from ledger.model.concealing import OwnRecord
from ledger.model.observation import Decided
from ledger.model.outcome import Judgement, Outcome
from ledger.model.probe_options import Rule
from ledger.model.values import count, fold
from ledger.readers.rows.reading import Unusable


class ScoredSide(Struct, frozen=True):
    # Each row's place and score, by its key.
    scores: Mapping[str, tuple[str, float]]
    remark: str = ""


def unfairness(a: Mapping[str, str], b: Mapping[str, str], rule: Rule) -> str | None:
    """The conditions that differ and may not. One that a side leaves unstated differs."""
    differing = [
        f"{name} (a: {a.get(name, 'not stated')}; b: {b.get(name, 'not stated')})"
        for name in sorted((a.keys() | b.keys()) - set(rule.varies))
        if _normal(a.get(name)) != _normal(b.get(name))
    ]
    if not differing:
        return None
    return f"the comparison is unfair: the sides differ in {', '.join(differing)}"


def _normal(condition: str | None) -> str | None:
    return condition and fold(condition).casefold()


def compare(a: ScoredSide, b: ScoredSide, rule: Rule) -> Decided:
    """Whether `a` beats `b`, by a paired test on the rows with the same key."""
    _require_pairs(a, b)
    pairs = [(a.scores[key][1], b.scores[key][1]) for key in a.scores]
    differences = [
        ours - theirs for ours, theirs in pairs if not math.isclose(ours, theirs, rel_tol=1e-13)
    ]
    rows, alpha = len(pairs), rule.alpha / rule.comparisons
    mean_a, mean_b = (math.fsum(side) / rows for side in zip(*pairs, strict=True))
    if {0.0, 1.0}.issuperset(value for pair in pairs for value in pair):
        test, p = "exact McNemar", mcnemar(differences.count(1), differences.count(-1))
        shown = [f"{round(mean * rows):,}/{rows:,} = {mean:.1%}" for mean in (mean_a, mean_b)]
        gap = f"{(mean_a - mean_b) * 100:+.1f} points"
    else:
        test, p = "paired permutation", paired_permutation(differences, alpha)
        shown, gap = [f"mean {mean_a:.6g}", f"mean {mean_b:.6g}"], f"{mean_a - mean_b:+.6g}"
    level = f"alpha {alpha:.3g}"
    if rule.comparisons > 1:
        level += f" for each of {rule.comparisons:g} comparisons"
    figures = f"a {shown[0]}{a.remark} against b {shown[1]}{b.remark}, {gap}"
    figures += f" ({test} p = {p:.2g}, {level})"
    if not p < alpha:
        judgement = _no_evidence(rows, len(differences), alpha, figures)
    elif (mean_a > mean_b) == (rule.better == "higher"):
        judgement = Judgement(Outcome.PASS, f"a is better on {count(rows, 'row')}: {figures}")
    else:
        judgement = Judgement(Outcome.FAIL, f"a is worse on {count(rows, 'row')}: {figures}")
    details = {"n": rows, "a": mean_a, "b": mean_b, "differing": len(differences)}
    return Decided(judgement, OwnRecord(details, test=test, p=p, alpha=alpha))


def _no_evidence(rows: int, differing: int, alpha: float, figures: str) -> Judgement:
    reason = f"no evidence of a difference on {count(rows, 'row')}"
    reason += f", which is not evidence of none: {figures}"
    if differing < (needed := rows_needed(alpha)):
        power = f"the sides differ on {count(differing, 'row')}, and it takes {needed}"
        reason = f"underpowered: {power}; {reason}"
    return Judgement(Outcome.INCONCLUSIVE, reason)


def _require_pairs(a: ScoredSide, b: ScoredSide) -> None:
    if not a.scores and not b.scores:
        raise Unusable("there is no row to compare")
    for name, side, other in (("a", a, b), ("b", b, a)):
        if alone := [key for key in side.scores if key not in other.scores]:
            more = f", nor have {len(alone) - 1:,} more" if len(alone) > 1 else ""
            place = side.scores[alone[0]][0]
            problem = f"it has no row on the other side{more}"
            raise Unusable(f'the key "{alone[0]}" on {place} of {name} is unpaired: {problem}')
