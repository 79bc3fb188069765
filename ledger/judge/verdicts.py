"""From one observation and its matchers to a judgement."""

from ledger.judge.arguments import judge_arguments
from ledger.judge.calls import judge_exception, judge_warnings, mistaken_for_raising
from ledger.judge.combining import all_hold, both_hold, merit
from ledger.judge.subclasses import judge_override, judge_subclass
from ledger.judge.values.matchers import apply_matchers, lacks
from ledger.model.matchers import Matchers
from ledger.model.observation import (
    Decided,
    Observation,
    Override,
    Passages,
    Presence,
    Raised,
    Receiver,
    Seen,
    Subclass,
    Undecided,
    Unshipped,
)
from ledger.model.outcome import Judgement, Outcome
from ledger.model.values import brief


def judge(observation: Observation, matchers: Matchers) -> Judgement:
    """Whether what a probe saw is what the claim expects."""
    match observation:
        case Decided():
            return observation.judgement
        case Undecided():
            cause, advice = observation.cause, observation.advice
            return Judgement(Outcome.INCONCLUSIVE, observation.reason, cause, advice)
        case Unshipped():
            return _judge_unshipped(observation, matchers)
        case Receiver():
            return judge_arguments(observation)
        case Override():
            return judge_override(observation)
        case Subclass():
            return judge_subclass(observation)
        case Raised():
            return judge_exception(observation, matchers)
        case Presence():
            return _judge_presence(observation, matchers)
        case Passages():
            return _judge_passages(observation, matchers)
        case Seen():
            return _judge_result(observation, matchers)


def _judge_result(seen: Seen, matchers: Matchers) -> Judgement:
    if matchers.raises and (mistake := mistaken_for_raising(seen.warnings, matchers)):
        return mistake
    if not (seen.warnings and matchers.warns):
        return _judge_value(seen, matchers)
    warned = judge_warnings(seen.warnings, matchers)
    if matchers.judges_value or matchers.raises:
        return both_hold(warned, _judge_value(seen, matchers))
    return warned


def _judge_value(seen: Seen, matchers: Matchers) -> Judgement:
    label, value = seen.label, seen.value
    if matchers.raises:
        wanted = " or ".join(matchers.raises)
        return Judgement(Outcome.FAIL, f"{label} is {brief(value)}; {wanted} was not raised")
    if path := matchers.path:
        from ledger.readers.paths import Missing, pick

        try:
            label, value = f"`{path}` in {label}", pick(path, value)
        except Missing as missing:
            return Judgement(Outcome.INCONCLUSIVE, f"{label} has no `{path}`: {missing}")
    judgements = list(apply_matchers(value, matchers))
    if not judgements:
        return Judgement(Outcome.INCONCLUSIVE, f"{label} is {brief(value)}; no matcher judges it")
    judgement = all_hold(label, judgements)
    return Judgement(judgement.outcome, judgement.reason + seen.remark)


def _judge_passages(passages: Passages, matchers: Matchers) -> Judgement:
    """One place must satisfy all the matchers, and `lacks` must hold in every place."""
    label, judgements = passages.label, []
    whole = "\n\n".join(passages.texts)
    if matchers.lacks:
        each = [lacks(text, matchers.lacks.literal) for text in passages.texts]
        refuting = [judgement for judgement in each if judgement.outcome is Outcome.FAIL]
        passing = [judgement for judgement in each if judgement.outcome is Outcome.PASS]
        judgements.append(all_hold(label, (refuting or passing or each)[:1]))
    others = matchers.without("lacks")
    if others.judges_value:
        each = [_judge_value(Seen(label, text), others) for text in passages.texts]
        best = max(each, key=merit)
        if best.outcome is Outcome.FAIL and len(each) > 1:
            overall = _judge_value(Seen(label, whole), others)
            best = overall if overall.outcome is Outcome.FAIL else best
        judgements.append(best)
    return min(reversed(judgements), key=merit)


def _judge_unshipped(module: Unshipped, matchers: Matchers) -> Judgement:
    """The name may be misspelt, as `pyyaml` for `yaml`, unless the claim says that it is meant."""
    if not module.is_meant:
        return Judgement(Outcome.INCONCLUSIVE, module.reason, module.cause)
    return _judge_presence(Presence(False, module.reason, cause=module.cause), matchers)


def _judge_presence(presence: Presence, matchers: Matchers) -> Judgement:
    if presence.exists != matchers.expects_presence:
        return Judgement(Outcome.FAIL, presence.reason, presence.cause)
    if not presence.exists or not matchers.judges_value:
        return Judgement(Outcome.PASS, presence.reason, presence.cause)
    if presence.value is None:
        return Judgement(Outcome.FAIL, presence.reason)
    return judge(presence.value, matchers)
