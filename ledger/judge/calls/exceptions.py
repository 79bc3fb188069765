"""`raises` and `fails_on`: what an exception says about the claim, if anything."""

from collections.abc import Sequence

from ledger.judge.calls.classes import CATCH_ALLS, is_among, words_missing
from ledger.judge.calls.warnings import judge_warnings, mistaken_for_raising
from ledger.judge.combining import both_hold
from ledger.model.matchers import Matchers
from ledger.model.observation import Raised
from ledger.model.outcome import Judgement, Outcome
from ledger.model.values import brief


def judge_exception(raised: Raised, matchers: Matchers) -> Judgement:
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
        return both_hold(warned, as_claimed) if warned else as_claimed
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
        names = [name for name in names if name.rpartition(".")[2] not in CATCH_ALLS]
    return any(is_among(name, raised.classes) for name in names)
