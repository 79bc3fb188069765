"""From one observation to an outcome, and from several outcomes to one."""

from collections.abc import Sequence
from dataclasses import replace

from ledger.judge.classes import is_among, words_missing
from ledger.judge.matchers import Options, apply_matchers, as_matchers, lacks
from ledger.judge.warned import judge_warnings, mistaken_for_raising
from ledger.model.matchers import Matchers
from ledger.model.observation import (
    Decided,
    Observation,
    Passages,
    Presence,
    Raised,
    Seen,
    Undecided,
)
from ledger.model.outcome import Judgement, Outcome
from ledger.model.values import brief

_WORST_FIRST = (Outcome.FAIL, Outcome.INCONCLUSIVE, Outcome.PARTIAL, Outcome.PASS)
_CATCH_ALLS = ("Exception", "BaseException")


def has_matcher(options: Options) -> bool:
    return Matchers.of(options).judges_value


def judge(observation: Observation, matchers: Matchers | Options) -> Judgement:
    matchers = as_matchers(matchers)
    match observation:
        case Decided():
            return observation.judgement
        case Undecided():
            return Judgement(Outcome.INCONCLUSIVE, observation.reason)
        case Raised():
            return _judge_exception(observation, matchers)
        case Presence():
            return _judge_presence(observation, matchers)
        case Passages():
            return _judge_passages(observation, matchers)
        case Seen():
            return _judge_result(observation, matchers)


def combine(judgements: Sequence[Judgement]) -> Judgement:
    """The outcome of a list of probes."""
    for outcome in (Outcome.ERROR, Outcome.SKIPPED, Outcome.INCONCLUSIVE):
        for judgement in judgements:
            if judgement.outcome is outcome:
                return judgement
    outcomes = {judgement.outcome for judgement in judgements}
    if len(outcomes) > 1:
        failing_first = sorted(judgements, key=lambda j: _WORST_FIRST.index(j.outcome))
        return Judgement(
            Outcome.PARTIAL, _joined([f"{j.outcome}: {j.reason}" for j in failing_first])
        )
    return Judgement(outcomes.pop(), _joined([judgement.reason for judgement in judgements]))


def _joined(reasons: list[str]) -> str:
    rest = f"; and {len(reasons) - 3} more" if len(reasons) > 3 else ""
    return "; ".join(reasons[:3]) + rest


def _all_hold(label: str, judgements: Sequence[Judgement]) -> Judgement:
    worst = min((judgement.outcome for judgement in judgements), key=_WORST_FIRST.index)
    reasons = [judgement.reason for judgement in judgements if judgement.outcome is worst]
    return Judgement(worst, f"{label} {' and '.join(reasons)}")


def _both_hold(first: Judgement, second: Judgement) -> Judgement:
    if first.outcome is second.outcome:
        return Judgement(first.outcome, f"{first.reason}; {second.reason}")
    return min(first, second, key=lambda judgement: _WORST_FIRST.index(judgement.outcome))


def _judge_result(seen: Seen, matchers: Matchers) -> Judgement:
    if matchers.raises and (mistake := mistaken_for_raising(seen.warnings, matchers)):
        return mistake
    if not (seen.warnings and matchers.warns):
        return _judge_value(seen, matchers)
    warned = judge_warnings(seen.warnings, matchers)
    if matchers.judges_value or matchers.raises:
        return _both_hold(warned, _judge_value(seen, matchers))
    return warned


def _judge_value(seen: Seen, matchers: Matchers) -> Judgement:
    label, value = seen.label, seen.value
    if matchers.raises:
        wanted = " or ".join(matchers.raises)
        return Judgement(Outcome.FAIL, f"{label} is {brief(value)}; {wanted} was not raised")
    if path := matchers.path:
        from ledger.judge.paths import Missing, pick

        try:
            label, value = f"`{path}` in {label}", pick(path, value)
        except Missing as missing:
            return Judgement(Outcome.INCONCLUSIVE, f"{label} has no `{path}`: {missing}")
    judgements = list(apply_matchers(value, matchers))
    if not judgements:
        return Judgement(Outcome.INCONCLUSIVE, f"{label} is {brief(value)}; no matcher judges it")
    judgement = _all_hold(label, judgements)
    return Judgement(judgement.outcome, judgement.reason + seen.remark)


def _judge_passages(passages: Passages, matchers: Matchers) -> Judgement:
    """One place must satisfy all the matchers, and `lacks` must hold in every place."""
    label, judgements = passages.label, []
    whole = "\n\n".join(passages.texts)
    if matchers.lacks:
        each = [lacks(text, matchers.lacks.literal) for text in passages.texts]
        refuting = [judgement for judgement in each if judgement.outcome is Outcome.FAIL]
        passing = [judgement for judgement in each if judgement.outcome is Outcome.PASS]
        judgements.append(_all_hold(label, (refuting or passing or each)[:1]))
    others = replace(matchers, lacks=None)
    if others.judges_value:
        each = [_judge_value(Seen(label, text), others) for text in passages.texts]
        best = max(each, key=lambda judgement: _WORST_FIRST.index(judgement.outcome))
        if best.outcome is Outcome.FAIL and len(each) > 1:
            overall = _judge_value(Seen(label, whole), others)
            best = overall if overall.outcome is Outcome.FAIL else best
        judgements.append(best)
    return min(reversed(judgements), key=lambda judgement: _WORST_FIRST.index(judgement.outcome))


def _judge_presence(presence: Presence, matchers: Matchers) -> Judgement:
    if presence.exists != matchers.expects_presence:
        return Judgement(Outcome.FAIL, presence.reason)
    if not presence.exists or not matchers.judges_value:
        return Judgement(Outcome.PASS, presence.reason)
    if presence.value is None:
        return Judgement(Outcome.FAIL, presence.reason)
    return judge(presence.value, matchers)


def _judge_exception(raised: Raised, matchers: Matchers) -> Judgement:
    if _is_named(raised, matchers.fails_on, catch_all=("subject", "own-import")):
        return Judgement(Outcome.FAIL, raised.reason)
    unchecked = Judgement(Outcome.ERROR, f"{raised.reason} {raised.hint}".strip())
    if raised.while_loading:
        return unchecked
    warned = None
    if raised.warnings and matchers.warns:
        warned = judge_warnings(raised.warnings, matchers)
    if _is_named(raised, matchers.raises):
        as_claimed = _judge_message(raised, matchers)
        return _both_hold(warned, as_claimed) if warned else as_claimed
    if matchers.raises and (mistake := mistaken_for_raising(raised.warnings, matchers)):
        return mistake
    is_only_warning = not matchers.judges_value and not matchers.raises
    if is_only_warning and _is_named(raised, matchers.warns):
        # A filter of the code's own turned the warning into an exception.
        return _judge_message(raised, matchers)
    if raised.origin != "subject" or raised.in_script:
        return unchecked
    if is_only_warning and warned and warned.outcome is not Outcome.FAIL:
        remedy = "Add `raises` if that is expected."
        return Judgement(Outcome.INCONCLUSIVE, f"{warned.reason}; then {raised.reason} {remedy}")
    return Judgement(Outcome.FAIL, raised.reason)


def _judge_message(raised: Raised, matchers: Matchers) -> Judgement:
    if not (missing := words_missing(raised.message, matchers)):
        return Judgement(Outcome.PASS, raised.reason)
    if raised.is_cut:
        return Judgement(Outcome.INCONCLUSIVE, f"{raised.reason} That is too long to search.")
    words = ", ".join(map(brief, missing))
    return Judgement(Outcome.FAIL, f"{raised.reason} Its message lacks {words}.")


def _is_named(
    raised: Raised, names: Sequence[str], catch_all: Sequence[str] = ("subject",)
) -> bool:
    """`catch_all` has the origins that a name as wide as `Exception` covers."""
    # What the sandbox withheld says nothing about the vendor, whichever class it arrives as.
    if raised.origin == "sandbox":
        return False
    if raised.origin not in catch_all:
        names = [name for name in names if name.rpartition(".")[2] not in _CATCH_ALLS]
    return any(is_among(name, raised.classes) for name in names)
