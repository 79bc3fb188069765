"""Whether a subclass fits a vendor's class: its overrides, and the abstract methods."""

from collections.abc import Iterator

from ledger.judge.arguments import as_python
from ledger.model.causes import Abstract, Incompatible
from ledger.model.observation import Arguments, Override, Signature, Subclass
from ledger.model.outcome import Judgement, Outcome
from ledger.model.values import clip


def judge_subclass(subclass: Subclass) -> Judgement:
    """FAIL if making an instance must raise TypeError, for want of a method."""
    if lacking := tuple(name for name in subclass.abstract if name not in subclass.defines):
        reason = f"{subclass.name} leaves {', '.join(lacking)} abstract, for a subclass to define"
        return Judgement(Outcome.FAIL, reason, Abstract(lacking))
    return Judgement(Outcome.PASS, f"{subclass.name} leaves no abstract method undefined")


def judge_override(override: Override) -> Judgement:
    """FAIL if the base takes a call that the override refuses, however its arguments are passed."""
    base, own = override.base, override.own
    method = f"{override.name}{clip(str(as_python(base)), 200)}"
    theirs = f"an override {clip(str(as_python(own)), 200)}"
    fullest, barest = (*base.positional, *base.keyword_only), base.required
    is_open = base.takes_any_positional or base.takes_any_keyword
    if not any(_takes(own, call, partial=is_open) for call in _calls(base, fullest)):
        reason = f"{theirs} cannot take the arguments of {method}"
        return Judgement(Outcome.FAIL, reason, Incompatible())
    if not any(_takes(own, call) for call in _calls(base, barest)):
        reason = f"{theirs} requires more than {method}, whose callers may always pass it"
    elif (base.takes_any_positional and not own.takes_any_positional) or (
        base.takes_any_keyword and not own.takes_any_keyword
    ):
        reason = f"{method} takes any arguments, and {theirs} does not"
    else:
        return Judgement(Outcome.PASS, f"{theirs} takes the arguments of {method}")
    return Judgement(Outcome.INCONCLUSIVE, reason, advice="a `script` probe can decide")


def _calls(base: Signature, names: tuple[str, ...]) -> Iterator[Arguments]:
    """Each way to pass these parameters: the first so many by position, and the rest by name."""
    positional = [name for name in base.positional if name in names]
    keywords = [name for name in base.keyword_only if name in names]
    for count in range(min(base.positional_only, len(positional)), len(positional) + 1):
        yield Arguments(count, (*positional[count:], *keywords))


def _takes(signature: Signature, call: Arguments, *, partial: bool = False) -> bool:
    parameters = as_python(signature)
    bind = parameters.bind_partial if partial else parameters.bind
    try:
        bind(*range(call.positional), **dict.fromkeys(call.keywords))
    except TypeError:
        return False
    return True
