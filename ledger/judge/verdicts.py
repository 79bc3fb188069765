"""From one observation to an outcome, and from several outcomes to one."""

from collections.abc import Sequence

from ledger.judge.matchers import MATCHERS, Options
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
    return any(name in options for name in MATCHERS)


def judge(observation: Observation, options: Options) -> Judgement:
    match observation:
        case Decided():
            return observation.judgement
        case Undecided():
            return Judgement(Outcome.INCONCLUSIVE, observation.reason)
        case Raised():
            return _judge_exception(observation, options)
        case Presence():
            return _judge_presence(observation, options)
        case Passages():
            return _judge_passages(observation, options)
        case Seen():
            return _judge_value(observation, options)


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


def _judge_value(seen: Seen, options: Options) -> Judgement:
    label, value = seen.label, seen.value
    if "raises" in options:
        wanted = " or ".join(options["raises"])
        return Judgement(Outcome.FAIL, f"{label} is {brief(value)}; {wanted} was not raised")
    if path := options.get("path"):
        from ledger.judge.paths import Missing, pick

        try:
            label, value = f"`{path}` in {label}", pick(path, value)
        except Missing as missing:
            return Judgement(Outcome.INCONCLUSIVE, f"{label} has no `{path}`: {missing}")
    judgements = [
        match(value, options[n], options) for n, match in MATCHERS.items() if n in options
    ]
    if not judgements:
        return Judgement(Outcome.INCONCLUSIVE, f"{label} is {brief(value)}; no matcher judges it")
    judgement = _all_hold(label, judgements)
    return Judgement(judgement.outcome, judgement.reason + seen.remark)


def _judge_passages(passages: Passages, options: Options) -> Judgement:
    """One place must satisfy all the matchers, and `lacks` must hold in every place."""
    label, judgements = passages.label, []
    whole = "\n\n".join(passages.texts)
    if "lacks" in options:
        each = [MATCHERS["lacks"](text, options["lacks"], options) for text in passages.texts]
        refuting = [judgement for judgement in each if judgement.outcome is Outcome.FAIL]
        passing = [judgement for judgement in each if judgement.outcome is Outcome.PASS]
        judgements.append(_all_hold(label, (refuting or passing or each)[:1]))
    others = {name: value for name, value in options.items() if name != "lacks"}
    if has_matcher(others):
        each = [_judge_value(Seen(label, text), others) for text in passages.texts]
        best = max(each, key=lambda judgement: _WORST_FIRST.index(judgement.outcome))
        if best.outcome is Outcome.FAIL and len(each) > 1:
            overall = _judge_value(Seen(label, whole), others)
            best = overall if overall.outcome is Outcome.FAIL else best
        judgements.append(best)
    return min(reversed(judgements), key=lambda judgement: _WORST_FIRST.index(judgement.outcome))


def _judge_presence(presence: Presence, options: Options) -> Judgement:
    if presence.exists != options.get("exists", True):
        return Judgement(Outcome.FAIL, presence.reason)
    if not presence.exists or not has_matcher(options):
        return Judgement(Outcome.PASS, presence.reason)
    if presence.value is None:
        return Judgement(Outcome.FAIL, presence.reason)
    return judge(presence.value, options)


def _judge_exception(raised: Raised, options: Options) -> Judgement:
    if _is_named(raised, options.get("fails_on", ())):
        return Judgement(Outcome.FAIL, raised.reason)
    if not raised.while_loading:
        if _is_named(raised, options.get("raises", ())):
            return Judgement(Outcome.PASS, raised.reason)
        if raised.origin == "subject":
            return Judgement(Outcome.FAIL, raised.reason)
    return Judgement(Outcome.ERROR, f"{raised.reason} {raised.hint}".strip())


def _is_named(raised: Raised, names: Sequence[str]) -> bool:
    # What the sandbox withheld says nothing about the vendor, whichever class it arrives as.
    if raised.origin == "sandbox":
        return False
    for name in names:
        package, _, short = name.rpartition(".")
        if short in _CATCH_ALLS and raised.origin not in ("subject", "script"):
            continue
        # Classes are often defined in one module and known by the name of another.
        for cls in raised.classes:
            same_package = not package or cls.split(".")[0].lstrip("_") == package.split(".")[0]
            if cls.rpartition(".")[2] == short and same_package:
                return True
    return False
