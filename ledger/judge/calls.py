"""`raises`, `fails_on` and `warns`: what a call's exception or warnings say about the claim."""

from collections.abc import Sequence

from ledger.judge.combining import both_hold
from ledger.judge.obstacles import Weight, weight_of
from ledger.model.matchers import Matchers
from ledger.model.observation import Issued, Raised, Warnings
from ledger.model.outcome import Judgement, Outcome
from ledger.model.values import brief, plain_words

_CATCH_ALLS = ("Exception", "BaseException")
_DOUBTS = {
    "importing": "an import inside it issued {}; if that is the one you mean, add `message`",
    "caught": "{} was issued inside `catch_warnings`, and never reached the caller",
    "loading": "{} was issued on import, before the call; "
    "to claim that, import inside a `script` function and add `message`",
}


def judge_exception(raised: Raised, matchers: Matchers) -> Judgement:
    can_refute = not raised.cause or weight_of(raised.cause) < Weight.WITHHELD
    if can_refute and _is_named(raised, matchers.fails_on, catch_all=("subject", "own-import")):
        return Judgement(Outcome.FAIL, raised.reason)
    hinted = f"{raised.reason} {raised.hint}".strip()
    unchecked = Judgement(Outcome.ERROR, hinted, raised.cause, raised.advice)
    if raised.while_loading:
        return unchecked
    warned = None
    if raised.warnings and matchers.warns:
        warned = judge_warnings(raised.warnings, matchers)
    if _is_named(raised, matchers.raises):
        as_claimed = _judge_message(raised, matchers)
        return both_hold(warned, as_claimed) if warned else as_claimed
    if matchers.raises and (mistake := mistaken_for_raising(raised.warnings, matchers)):
        return mistake
    is_only_warning = not matchers.judges_value and not matchers.raises
    if is_only_warning and _is_named(raised, matchers.warns):
        # A filter of the code's own turned the warning into an exception.
        return _judge_message(raised, matchers)
    if raised.origin != "subject" or raised.in_script or raised.cause:
        return unchecked
    if is_only_warning and warned and warned.outcome is not Outcome.FAIL:
        remedy = "Add `raises` if that is expected."
        return Judgement(Outcome.INCONCLUSIVE, f"{warned.reason}; then {raised.reason} {remedy}")
    return Judgement(Outcome.FAIL, raised.reason)


def _judge_message(raised: Raised, matchers: Matchers) -> Judgement:
    if not (missing := _words_missing(raised.message, matchers)):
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
        wide = ("Error",) if "javascript.Error" in raised.classes else _CATCH_ALLS
        names = [name for name in names if name.rpartition(".")[2] not in wide]
    return any(_is_among(name, raised.classes) for name in names)


def _of_class(warnings: Warnings, names: Sequence[str]) -> list[Issued]:
    return [each for each in warnings.issued if any(_is_among(n, each.classes) for n in names)]


def judge_warnings(warnings: Warnings, matchers: Matchers) -> Judgement:
    call, named = warnings.call, _of_class(warnings, matchers.warns)
    fitting = [each for each in named if not _words_missing(each.message, matchers)]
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
    names = [n for n in matchers.raises if n.split(".")[-1] not in _CATCH_ALLS]
    for each in _of_class(warnings, names):
        if each.when != "loading":
            remedy = f"write `warns: {each.name}` in place of `raises`"
            reason = f"{warnings.call} issued {_quoted(each)} as a warning; {remedy}"
            return Judgement(Outcome.INCONCLUSIVE, reason)
    return None


def _quoted(warning: Issued) -> str:
    return f"{warning.name} {brief(warning.message)}"


def _is_among(name: str, classes: Sequence[str]) -> bool:
    """Classes are often defined in one module and known by the name of another."""
    package, _, short = name.rpartition(".")
    for cls in classes:
        same_package = not package or cls.split(".")[0].lstrip("_") == package.split(".")[0]
        if cls.rpartition(".")[2] == short and same_package:
            return True
    return False


def _words_missing(message: str, matchers: Matchers) -> list[str]:
    text = plain_words(message)
    return [words for words in matchers.message if plain_words(words) not in text]
