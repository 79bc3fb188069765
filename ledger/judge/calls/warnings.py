"""`warns`: whether a call issued a warning, as opposed to the imports around it."""

from collections.abc import Sequence

from ledger.judge.calls.classes import CATCH_ALLS, is_among, words_missing
from ledger.model.matchers import Matchers
from ledger.model.observation import Issued, Warnings
from ledger.model.outcome import Judgement, Outcome
from ledger.model.values import brief

_DOUBTS = {
    "importing": "an import inside it issued {}; if that is the one you mean, add `message`",
    "caught": "{} was issued inside `catch_warnings`, and never reached the caller",
    "loading": "{} was issued on import, before the call; "
    "to claim that, import inside a `script` function and add `message`",
}


def of_class(warnings: Warnings, names: Sequence[str]) -> list[Issued]:
    return [each for each in warnings.issued if any(is_among(n, each.classes) for n in names)]


def judge_warnings(warnings: Warnings, matchers: Matchers) -> Judgement:
    call, named = warnings.call, of_class(warnings, matchers.warns)
    fitting = [each for each in named if not words_missing(each.message, matchers)]
    for each in fitting:
        # Imports issue warnings about anything, so only its words can single one out.
        if each.when == "calling" or (each.when == "importing" and matchers.message):
            return Judgement(Outcome.PASS, f"{call} issued {_quoted(each)}")
    if fitting:
        doubt = _DOUBTS[fitting[0].when].format(_quoted(fitting[0]))
        return Judgement(Outcome.INCONCLUSIVE, f"{call} gave no such warning itself, but {doubt}")
    if not warnings.is_whole or any(each.is_cut for each in named):
        return Judgement(Outcome.INCONCLUSIVE, f"{call} issued more warnings than can be kept")
    wanted = " or ".join(matchers.warns)
    if matchers.message:
        wanted += f" that says {' and '.join(map(brief, matchers.message))}"
    others = [each for each in named or warnings.issued if each.when == "calling"]
    instead = f"; it issued {', '.join(map(_quoted, others[:3]))}" if others else ""
    return Judgement(Outcome.FAIL, f"{call} issued no {wanted}{instead}")


def mistaken_for_raising(warnings: Warnings | None, matchers: Matchers) -> Judgement | None:
    """People say "raises a DeprecationWarning" of a call that only issues one."""
    if not warnings or matchers.warns:
        return None
    names = [n for n in matchers.raises if n.split(".")[-1] not in CATCH_ALLS]
    for each in of_class(warnings, names):
        if each.when != "loading":
            remedy = f"write `warns: {each.name}` in place of `raises`"
            reason = f"{warnings.call} issued {_quoted(each)} as a warning; {remedy}"
            return Judgement(Outcome.INCONCLUSIVE, reason)
    return None


def _quoted(warning: Issued) -> str:
    return f"{warning.name} {brief(warning.message)}"
